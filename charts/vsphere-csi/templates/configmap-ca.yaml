{{- if and (include "csi.enabled" .) .Profile.ca }}
apiVersion: v1
kind: ConfigMap
{{ include "vsphere.metadata" (list . "vsphere-csi-ca") }}
data:
  ca.pem: {{ print .Profile.ca "\n" | quote }}
{{- end }}
