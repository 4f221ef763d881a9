{{- if include "csi.enabled" . }}
apiVersion: v1
kind: ConfigMap
{{ include "vsphere.metadata" (list . "internal-feature-states.csi.vsphere.vmware.com") }}
data: {{ toJson .Profile.featureStates }}
{{- end }}
