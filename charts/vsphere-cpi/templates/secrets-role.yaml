{{- if and (include "cpi.enabled" .) (not (include "cpi.watchesAllSecrets" .)) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: vsphere-cpi:secrets
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
{{- end }}
