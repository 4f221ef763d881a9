{{- if include "csi.enabled" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: vsphere-csi-node
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
{{- end }}
