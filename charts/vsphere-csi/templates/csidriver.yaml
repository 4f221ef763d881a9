{{- if include "csi.enabled" . }}
apiVersion: storage.k8s.io/v1
kind: CSIDriver
{{ include "vsphere.clusterMetadata" (list . "csi.vsphere.vmware.com") }}
  annotations: {{- include "vsphere.neverPrune" . | nindent 4 }}
spec:
  attachRequired: true
  podInfoOnMount: false
  {{- with .Values.csi.fsGroupPolicy }}
  fsGroupPolicy: {{ . }}
  {{- end }}
{{- end }}
