# Unit tests for promtool. Each lists all the alerts that fire, so any other one fails it.
rule_files: [rules.yaml]
evaluation_interval: 1m

tests:
  - name: a healthy driver, with one failure that passes
    interval: 1m
    input_series:
      - &controller
        series: 'vsphere_csi_info{namespace="vmware-system-csi", version="v3.7.3"}'
        values: 1x180
      - &syncer
        series: 'vsphere_syncer_info{namespace="vmware-system-csi", version="v3.7.3"}'
        values: 1x180
      - series: 'vsphere_csi_volume_ops_histogram_count{namespace="vmware-system-csi", voltype="block", optype="attach-volume", status="fail", faulttype="vim.fault.NotFound"}'
        values: _x10 1 2 3x168
      - series: 'vsphere_csi_volume_ops_histogram_bucket{namespace="vmware-system-csi", voltype="block", optype="attach-volume", status="pass", le="60"}'
        values: 0+9x180
      - series: 'vsphere_csi_volume_ops_histogram_bucket{namespace="vmware-system-csi", voltype="block", optype="attach-volume", status="pass", le="+Inf"}'
        values: 0+10x180
      - series: 'vsphere_full_sync_ops_histogram_count{namespace="vmware-system-csi", status="fail"}'
        values: 1x29 2x150
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[3h])
        eval_time: 3h
        exp_samples: []

  - name: the controller is gone, and one of another namespace runs
    interval: 1m
    input_series:
      - *syncer
      - series: 'vsphere_csi_info{namespace="vmware-system-csi"}'
        values: 1x5 stale
      - series: 'vsphere_csi_info{namespace="tenant"}'
        values: 1x60
    promql_expr_test:
      - expr: count by (alertname, optype) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: []
      - expr: count by (alertname, optype) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="VSphereCSIControllerDown"}', value: 1}

  - name: the syncer is gone
    interval: 1m
    input_series:
      - *controller
    promql_expr_test:
      - expr: count by (alertname, optype) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="VSphereCSISyncerDown"}', value: 1}

  - name: an attach fails every five minutes, and then works
    interval: 1m
    input_series:
      - *controller
      - *syncer
      - series: 'vsphere_csi_volume_ops_histogram_count{namespace="vmware-system-csi", voltype="block", optype="attach-volume", status="fail", faulttype="vim.fault.NotFound"}'
        values: 1x4 2x4 3x4 4x4 5x4 6x4 7x4 8x60
    promql_expr_test:
      - expr: count by (alertname, optype) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: []
      - expr: count by (alertname, optype) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="VSphereCSIOperationsFailing", optype="attach-volume"}', value: 1}
      - expr: count by (alertname, optype) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples: []

  - name: attaching takes two minutes
    interval: 1m
    input_series:
      - *controller
      - *syncer
      - series: 'vsphere_csi_volume_ops_histogram_bucket{namespace="vmware-system-csi", voltype="block", optype="attach-volume", status="pass", le="60"}'
        values: 0x60
      - series: 'vsphere_csi_volume_ops_histogram_bucket{namespace="vmware-system-csi", voltype="block", optype="attach-volume", status="pass", le="120"}'
        values: 0+1x60
      - series: 'vsphere_csi_volume_ops_histogram_bucket{namespace="vmware-system-csi", voltype="block", optype="attach-volume", status="pass", le="+Inf"}'
        values: 0+1x60
    promql_expr_test:
      - expr: count by (alertname, optype) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="VSphereCSIOperationsSlow", optype="attach-volume"}', value: 1}

  - name: every full sync fails
    interval: 1m
    input_series:
      - *controller
      - *syncer
      - series: 'vsphere_full_sync_ops_histogram_count{namespace="vmware-system-csi", status="fail"}'
        values: 1x29 2x29 3x29 4x29 5x29
    promql_expr_test:
      - expr: count by (alertname, optype) (ALERTS{alertstate="firing"})
        eval_time: 100m
        exp_samples:
          - {labels: '{alertname="VSphereCSIFullSyncFailing"}', value: 1}
