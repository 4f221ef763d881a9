{{- if and (include "cpi.enabled" .) (not .Values.cpi.existingSecret) }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Profile.secret }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
  annotations:
    vsphere-install/secret-checksum: {{ include "cpi.secretChecksum" . | quote }}
type: Opaque
{{- /* Any other key makes the CPI reject the whole Secret. */}}
data:
  {{- range $i, $vcenter := .Profile.vcenters }}
  {{- if contains ":" $vcenter.server }}
  {{- /* A key cannot hold the colons of an IPv6 address. */}}
  server_{{ $i }}: {{ b64enc $vcenter.server | quote }}
  username_{{ $i }}: {{ b64enc $vcenter.username | quote }}
  password_{{ $i }}: {{ b64enc $vcenter.password | quote }}
  {{- else }}
  {{ $vcenter.server }}.username: {{ b64enc $vcenter.username | quote }}
  {{ $vcenter.server }}.password: {{ b64enc $vcenter.password | quote }}
  {{- end }}
  {{- end }}
{{- end }}
