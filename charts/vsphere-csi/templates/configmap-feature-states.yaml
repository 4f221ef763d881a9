{{- if include "csi.enabled" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: internal-feature-states.csi.vsphere.vmware.com
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
data: {{ merge dict .Profile.featureStates .Profile.alwaysOnFeatures | toJson }}
{{- end }}
