{{- if include "cpi.enabled" . }}
{{ include "vsphere.pspGrant" (list . "cloud-controller-manager") }}
{{- end }}
