{{- if and (include "csi.enabled" .) .Profile.snapshotController }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: vsphere-snapshot-controller
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
{{- end }}
