{{- if and (include "cpi.enabled" .) (not (include "cpi.watchesAllSecrets" .)) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: vsphere-cpi:secrets
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: vsphere-cpi:secrets
subjects:
  - kind: ServiceAccount
    name: cloud-controller-manager
    namespace: {{ quote .Release.Namespace }}
{{- end }}
