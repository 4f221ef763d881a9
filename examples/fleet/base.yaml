# What all clusters share. From the repository's root:
#   vsphere-install render -f examples/fleet/base.yaml --fleet examples/fleet
vcenters:
  - server: vc.example.com
    datacenters: [Main]
    username: k8s@vsphere.local
    passwordEnv: VSPHERE_PASSWORD
    thumbprint: "00:11:22:33:44:55:66:77:88:99:AA:BB:CC:DD:EE:FF:00:11:22:33"
storageClasses:
  - {name: gold, default: true, storagePolicy: Gold}
