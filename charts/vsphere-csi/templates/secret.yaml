{{- if and (include "csi.enabled" .) (not .Values.csi.existingSecret) }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Profile.secret }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
  annotations:
    vsphere-install/secret-checksum: {{ include "csi.secretChecksum" . | quote }}
type: Opaque
data:
  csi-vsphere.conf: {{ include "csi.config" (dict "root" . "withPasswords" true) | b64enc | quote }}
{{- end }}
