{{- if include "cpi.enabled" . }}
apiVersion: v1
kind: ServiceAccount
{{ include "vsphere.metadata" (list . "cloud-controller-manager") }}
{{- end }}
