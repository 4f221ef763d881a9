{{- if include "csi.enabled" . }}
{{ include "vsphere.pspGrant" (list . "vsphere-csi-controller" "vsphere-csi-node") }}
{{- end }}
