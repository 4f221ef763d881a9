{{- if and (include "csi.enabled" .) (not .Values.csi.existingSecret) }}
apiVersion: v1
kind: Secret
{{ include "vsphere.metadata" (list . .Profile.secret) }}
  annotations:
    {{ include "csi.secretChecksum" . }}
type: Opaque
data:
  csi-vsphere.conf: {{ include "csi.config" (list . true) | b64enc | quote }}
{{- end }}
