{{- if and (include "csi.enabled" .) .Profile.ca }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: vsphere-csi-ca
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
data:
  ca.pem: {{ print .Profile.ca "\n" | quote }}
{{- end }}
