{{- if include "cpi.enabled" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: vsphere-cpi:leader-election
  namespace: kube-system
  labels: {{- include "vsphere.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: vsphere-cpi:leader-election
subjects:
  - kind: ServiceAccount
    name: cloud-controller-manager
    namespace: {{ quote .Release.Namespace }}
{{- end }}
