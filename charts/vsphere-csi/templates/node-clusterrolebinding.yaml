{{- if include "csi.enabled" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: vsphere-csi-node-cluster-role-binding
  labels: {{- include "vsphere.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: vsphere-csi-node-cluster-role
subjects:
  - kind: ServiceAccount
    name: vsphere-csi-node
    namespace: {{ quote .Release.Namespace }}
{{- end }}
