{{- if include "csi.enabled" . }}
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: csi.vsphere.vmware.com
  labels: {{- include "vsphere.labels" . | nindent 4 }}
  annotations: {{- include "vsphere.neverPrune" . | nindent 4 }}
spec:
  attachRequired: true
  podInfoOnMount: false
  {{- with .Values.csi.fsGroupPolicy }}
  fsGroupPolicy: {{ . }}
  {{- end }}
{{- end }}
