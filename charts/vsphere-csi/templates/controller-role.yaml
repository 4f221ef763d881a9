{{- /* Upstream grants these rights in every namespace, but the driver uses them only in its own. */}}
{{- if include "csi.enabled" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: vsphere-csi-controller-role
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, delete]
  {{- if semverCompare ">=3.0" .Profile.version }}
  # The driver keeps a generated cluster ID in a ConfigMap.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  {{- end }}
{{- end }}
