{{- if and (include "csi.enabled" .) .Values.csi.serviceMonitor.enabled }}
{{- $monitor := .Values.csi.serviceMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: vsphere-csi-controller
  namespace: {{ quote .Release.Namespace }}
  labels: {{ merge (include "vsphere.labels" . | fromYaml) $monitor.labels | toJson }}
spec:
  selector:
    matchLabels:
      app: vsphere-csi-controller
  endpoints:
    - {port: ctlr, interval: {{ quote $monitor.interval }}}
    - {port: syncer, interval: {{ quote $monitor.interval }}}
{{- end }}
