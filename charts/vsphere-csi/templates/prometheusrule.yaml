{{- if and (include "csi.enabled" .) (.Values.csi.prometheusRule).enabled }}
{{- $here := printf "namespace=%q" .Release.Namespace }}
{{- $fix := "For the cause, run vsphere-install doctor." }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: vsphere-csi-controller
  namespace: {{ quote .Release.Namespace }}
  labels: {{ merge (include "vsphere.labels" . | fromYaml) .Values.csi.prometheusRule.labels | toJson }}
spec:
  groups:
    - name: vsphere-csi
      rules:
        {{- /* The controller opens its port only once it has logged in to vCenter. */}}
        - alert: VSphereCSIControllerDown
          expr: absent(vsphere_csi_info{ {{- $here -}} })
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: No vSphere CSI controller is up, so no volume is provisioned or attached.
            description: It is not running, has not logged in to vCenter, or is not scraped. {{ $fix }}
        - alert: VSphereCSISyncerDown
          expr: absent(vsphere_syncer_info{ {{- $here -}} })
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: No vSphere CSI syncer is up, so new nodes cannot register the driver.
            description: It is not running, or is not scraped. {{ $fix }}
        {{- /* A sidecar retries at least every five minutes, so a fault that lasts keeps the count rising. */}}
        - alert: VSphereCSIOperationsFailing
          expr: >-
            sum by (namespace, optype)
            (increase(vsphere_csi_volume_ops_histogram_count{ {{- $here -}} , status="fail"}[10m])) > 0
          for: 20m
          labels: {severity: warning}
          annotations:
            summary: The vSphere CSI operation {{ "{{ $labels.optype }}" }} keeps failing.
            description: It has failed again and again for 20 minutes. {{ $fix }}
        - alert: VSphereCSIOperationsSlow
          expr: >-
            histogram_quantile(0.5, sum by (namespace, optype, le)
            (rate(vsphere_csi_volume_ops_histogram_bucket{ {{- $here -}} , status="pass"}[15m]))) > 60
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: The vSphere CSI operation {{ "{{ $labels.optype }}" }} mostly takes more than a minute.
            description: Look at the tasks in vCenter, and at the datastores' latency.
        {{- if semverCompare ">=2.5.0" .Profile.version }}
        {{- /* A full sync runs every 30 minutes. */}}
        - alert: VSphereCSIFullSyncFailing
          expr: >-
            sum by (namespace)
            (increase(vsphere_full_sync_ops_histogram_count{ {{- $here -}} , status="fail"}[40m])) > 0
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: The vSphere CSI syncer keeps failing to bring vCenter's records of the volumes up to date.
            description: Its full sync has failed several times in a row. {{ $fix }}
        {{- end }}
{{- end }}
