# Values for both charts, with plain Helm 3 or 4. docs/charts.md has the commands.

# The lowest version among your vCenters. A chart cannot ask vCenter.
vsphereVersion: "8.0U3"
# One of kubeadm, rke2, k3s, k0s, rke1, talos and microk8s.
distribution: kubeadm
# Names this cluster's volumes in vCenter. It must be unique there. Never change it.
clusterID: prod-1

vcenters:
  - server: vc.example.com
    # Every datacenter that holds a node.
    datacenters: [DC1]
    username: k8s@vsphere.local
    # In single quotes, only the quote itself needs care: write it twice. Do not commit the real password.
    password: 'replace me'
    # The SHA-1 thumbprint of vCenter's certificate. A CA survives a renewal; docs/charts.md shows how to pass one.
    thumbprint: "00:11:22:33:44:55:66:77:88:99:AA:BB:CC:DD:EE:FF:00:11:22:33"

csi:
  controller:
    # One for each control-plane node, up to three.
    replicas: 1
  builtinClass:
    # Set this to false if the cluster has a default StorageClass already.
    default: true
