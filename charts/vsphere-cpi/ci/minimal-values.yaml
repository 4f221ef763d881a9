vsphereVersion: 7.0U3
clusterID: lint
vcenters:
  - {server: vc.example.com, datacenters: [DC], username: k8s@vsphere.local, password: example}
