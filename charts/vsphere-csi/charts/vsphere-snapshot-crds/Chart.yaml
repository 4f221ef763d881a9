apiVersion: v2
name: vsphere-snapshot-crds
description: The three CRDs of Kubernetes' volume snapshots
type: application
version: 0.1.0
