# Helm 3 and Helm 4 both load this format. Helm 3 refuses a file with an apiVersion.
name: vsphere
version: 0.1.0
usage: install the vSphere cloud provider and storage driver
description: Installs the vSphere cloud provider (CPI) and storage driver (CSI) from one file
platformCommand:
  - command: ${HELM_PLUGIN_DIR}/bin/vsphere-install
  - os: windows
    command: ${HELM_PLUGIN_DIR}/bin/vsphere-install.exe
# A checkout is built with Go. The release archives hold the program, and end before this line.
platformHooks:
  install:
    - {command: go, args: [build, -C, "${HELM_PLUGIN_DIR}", -o, bin/, ./cmd/vsphere-install]}
  update:
    - {command: go, args: [build, -C, "${HELM_PLUGIN_DIR}", -o, bin/, ./cmd/vsphere-install]}
