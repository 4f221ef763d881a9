{{- if and (include "csi.enabled" .) .Profile.snapshotController }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: vsphere-snapshot-controller
  labels: {{- include "vsphere.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: vsphere-snapshot-controller
subjects:
  - kind: ServiceAccount
    name: vsphere-snapshot-controller
    namespace: {{ quote .Release.Namespace }}
{{- end }}
