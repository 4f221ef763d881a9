{{- if include "csi.enabled" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: vsphere-csi-controller-binding
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: vsphere-csi-controller-role
subjects:
  - kind: ServiceAccount
    name: vsphere-csi-controller
    namespace: {{ quote .Release.Namespace }}
{{- end }}
