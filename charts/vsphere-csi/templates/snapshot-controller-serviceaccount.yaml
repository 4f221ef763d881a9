{{- if and (include "csi.enabled" .) .Profile.snapshotController }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: vsphere-snapshot-controller
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
{{- end }}
