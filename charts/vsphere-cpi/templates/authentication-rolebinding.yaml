{{- /* The CPI exits unless it may read the API server's authentication settings, which are in kube-system. */}}
{{- if include "cpi.enabled" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: vsphere-cpi:apiserver-authentication-reader
  namespace: kube-system
  labels: {{- include "vsphere.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: extension-apiserver-authentication-reader
subjects:
  - kind: ServiceAccount
    name: cloud-controller-manager
    namespace: {{ quote .Release.Namespace }}
{{- end }}
