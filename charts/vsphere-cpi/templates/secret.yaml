{{- if and (include "cpi.enabled" .) (not .Values.cpi.existingSecret) }}
apiVersion: v1
kind: Secret
{{ include "vsphere.metadata" (list . .Profile.secret) }}
  annotations:
    {{ include "cpi.secretChecksum" . }}
type: Opaque
{{- /* Any other key makes the CPI reject the whole Secret. */}}
data:
  {{- range $i, $vc := .Profile.vcenters }}
  {{- if contains ":" .server }}
  {{- /* A key cannot hold the colons of an IPv6 address. */}}
  server_{{ $i }}: {{ b64enc .server | quote }}
  username_{{ $i }}: {{ b64enc .username | quote }}
  password_{{ $i }}: {{ b64enc .password | quote }}
  {{- else }}
  {{ .server }}.username: {{ b64enc .username | quote }}
  {{ .server }}.password: {{ b64enc .password | quote }}
  {{- end }}
  {{- end }}
{{- end }}
