apiVersion: v2
name: vsphere-csi
description: The vSphere storage driver (CSI), with the images and sidecars that fit the cluster and vSphere
type: application
version: 0.1.0
keywords: [vsphere, csi]
annotations:
  # Other charts have this name too. The installer tells ours by this mark.
  vsphere-install/chart: csi
dependencies:
  # A copy of ../vsphere-lib that "make generate" keeps current, so the chart works from a checkout.
  - name: vsphere-lib
    version: 0.1.0
  # Helm installs what is under crds/ first, and never deletes it or rolls it back. Only a subchart's can be turned off.
  # The first condition that is set decides.
  - name: vsphere-snapshot-crds
    version: 0.1.0
    condition: csi.snapshots.controller.crds,csi.snapshots.controller.enabled,vsphere-snapshot-crds.enabled
