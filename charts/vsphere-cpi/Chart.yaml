apiVersion: v2
name: vsphere-cpi
description: The vSphere cloud provider (CPI), with the image that fits the cluster
type: application
version: 0.1.0
keywords: [vsphere, cpi]
annotations:
  # Other charts have this name too. The installer tells ours by this mark.
  vsphere-install/chart: cpi
dependencies:
  # A copy of ../vsphere-lib that "make generate" keeps current, so the chart works from a checkout.
  - name: vsphere-lib
    version: 0.1.0
