apiVersion: v2
name: vsphere-lib
description: What the vsphere-cpi and vsphere-csi charts share
type: library
version: 0.1.0
