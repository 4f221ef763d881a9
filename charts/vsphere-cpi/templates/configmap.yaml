{{- if include "cpi.enabled" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: vsphere-cloud-config
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
data:
  vsphere.conf: {{ include "cpi.config" . | quote }}
  {{- range $i, $vcenter := .Profile.vcenters }}
  {{- if $vcenter.ca }}
  ca-{{ $i }}.pem: {{ quote $vcenter.ca }}
  {{- end }}
  {{- end }}
{{- end }}
