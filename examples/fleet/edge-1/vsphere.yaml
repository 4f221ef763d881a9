# A small site that gives its versions here, and needs only storage.
clusterID: edge-1
vsphereVersion: 8.0U3
kubeVersion: "1.31"
distribution: rke2
cpi: {enabled: false}
