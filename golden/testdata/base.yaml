clusterID: prod-1
vcenters:
  - server: vc.example.com
    datacenters: [Lab Datacenter]
    username: k8s@vsphere.local
    password: example
    thumbprint: "00:11:22:33:44:55:66:77:88:99:AA:BB:CC:DD:EE:FF:00:11:22:33"
