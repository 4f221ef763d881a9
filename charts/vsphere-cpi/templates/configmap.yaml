{{- if include "cpi.enabled" . }}
apiVersion: v1
kind: ConfigMap
{{ include "vsphere.metadata" (list . "vsphere-cloud-config") }}
data:
  vsphere.conf: {{ include "cpi.config" . | quote }}
  {{- range $i, $vc := .Profile.vcenters }}
  {{- with .ca }}
  ca-{{ $i }}.pem: {{ quote . }}
  {{- end }}
  {{- end }}
{{- end }}
