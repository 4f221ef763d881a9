# Where each driver version's images live, oldest first. A row holds until the next one.
# Upstream's gcr.io project is deleted, and registry.k8s.io has only the newer versions,
# so the older ones come from Rancher's mirror of the same images.
cpi:
  - {since: 1.20.0, repository: docker.io/rancher/mirrored-cloud-provider-vsphere-cpi-release-manager}
  - {since: 1.28.0, repository: registry.k8s.io/cloud-pv-vsphere/cloud-provider-vsphere}

# The prefix takes "driver" or "syncer". Sidecar versions are those of upstream's manifest for the line.
sidecarPrefix: registry.k8s.io/sig-storage/
csi:
  - since: 2.4.0
    prefix: &rancher docker.io/rancher/mirrored-cloud-provider-vsphere-csi-release-
    sidecars: {attacher: 3.3.0, provisioner: 3.0.0, resizer: 1.3.0,
               registrar: 2.3.0, livenessProbe: 2.4.0}
  - since: 2.5.0
    prefix: *rancher
    sidecars: {attacher: 3.4.0, provisioner: 3.1.0, resizer: 1.4.0, snapshotter: 5.0.1,
               registrar: 2.5.0, livenessProbe: 2.6.0}
  - since: 2.6.0
    prefix: *rancher
    sidecars: {attacher: 3.4.0, provisioner: 3.2.1, resizer: 1.4.0, snapshotter: 5.0.1,
               registrar: 2.5.1, livenessProbe: 2.7.0}
  - since: 2.7.0
    prefix: *rancher
    sidecars: {attacher: 3.5.0, provisioner: 3.3.0, resizer: 1.6.0, snapshotter: 6.0.1,
               registrar: 2.6.2, livenessProbe: 2.8.0}
  - since: 3.0.0
    prefix: *rancher
    sidecars: {attacher: 4.2.0, provisioner: 3.4.0, resizer: 1.7.0, snapshotter: 6.2.1,
               registrar: 2.7.0, livenessProbe: 2.9.0}
  - since: 3.1.0
    prefix: *rancher
    sidecars: {attacher: 4.3.0, provisioner: 3.5.0, resizer: 1.8.0, snapshotter: 6.2.2,
               registrar: 2.8.0, livenessProbe: 2.10.0}
  - since: 3.1.2
    prefix: &upstream registry.k8s.io/csi-vsphere/
    sidecars: {attacher: 4.3.0, provisioner: 3.5.0, resizer: 1.8.0, snapshotter: 6.2.2,
               registrar: 2.8.0, livenessProbe: 2.10.0}
  - since: 3.2.0
    prefix: *upstream
    sidecars: {attacher: 4.5.0, provisioner: 4.0.0, resizer: 1.10.0, snapshotter: 7.0.1,
               registrar: 2.10.0, livenessProbe: 2.12.0}
  - since: 3.3.0
    prefix: *upstream
    sidecars: {attacher: 4.5.1, provisioner: 4.0.1, resizer: 1.10.1, snapshotter: 7.0.2,
               registrar: 2.10.1, livenessProbe: 2.12.0}
  - since: 3.4.0
    prefix: *upstream
    sidecars: {attacher: 4.7.0, provisioner: 4.0.1, resizer: 1.12.0, snapshotter: 8.2.0,
               registrar: 2.12.0, livenessProbe: 2.14.0}
  - since: 3.5.0
    prefix: *upstream
    sidecars: {attacher: 4.8.1, provisioner: 4.0.1, resizer: 1.12.0, snapshotter: 8.2.0,
               registrar: 2.13.0, livenessProbe: 2.15.0}
  - since: 3.6.0
    prefix: *upstream
    sidecars: {attacher: 4.9.0, provisioner: 4.0.1, resizer: 1.12.0, snapshotter: 8.2.0,
               registrar: 2.13.0, livenessProbe: 2.15.0}
  - since: 3.7.0
    prefix: *upstream
    sidecars: {attacher: 4.9.0, provisioner: 4.0.1, resizer: 1.12.0, snapshotter: 8.2.0,
               registrar: 2.13.0, livenessProbe: 2.15.0}
  - since: 3.8.0
    prefix: *upstream
    sidecars: {attacher: 4.10.0, provisioner: 4.0.1, resizer: 2.0.0, snapshotter: 8.4.0,
               registrar: 2.14.0, livenessProbe: 2.17.0}

# The Kubernetes minors that upstream supports for each line of the CSI driver, oldest first. "newest" is the last
# version of the line that has an image and that the chart can install.
csiRanges:
  - {line: "1.0", from: "1.14", to: "1.16"}
  - {line: "2.0", from: "1.17", to: "1.19"}
  - {line: "2.1", from: "1.17", to: "1.19"}
  - {line: "2.2", from: "1.18", to: "1.20"}
  - {line: "2.3", from: "1.19", to: "1.21"}
  - {line: "2.4", from: "1.20", to: "1.22", newest: 2.4.3}
  - {line: "2.5", from: "1.21", to: "1.23", newest: 2.5.4}
  - {line: "2.6", from: "1.22", to: "1.24", newest: 2.6.3}
  - {line: "2.7", from: "1.23", to: "1.25", newest: 2.7.2}
  - {line: "3.0", from: "1.25", to: "1.27", newest: 3.0.2}
  - {line: "3.1", from: "1.26", to: "1.28", newest: 3.1.2}
  - {line: "3.2", from: "1.27", to: "1.29", newest: 3.2.0}
  - {line: "3.3", from: "1.27", to: "1.30", newest: 3.3.1}
  - {line: "3.4", from: "1.30", to: "1.32", newest: 3.4.0}
  - {line: "3.5", from: "1.31", to: "1.33", newest: 3.5.1}
  - {line: "3.6", from: "1.32", to: "1.34", newest: 3.6.3}
  - {line: "3.7", from: "1.33", to: "1.35", newest: 3.7.3}
  - {line: "3.8", from: "1.34", to: "1.36"}

# Released versions that neither registry holds. Nodes may still run one from their cache.
cpiWithoutImage: [1.21.1, 1.21.2, 1.22.0, 1.22.1, 1.22.2, 1.22.3, 1.22.4, 1.22.9, 1.23.2, 1.23.5, 1.29.1, 1.29.2]
csiWithoutImage: [2.4.0, 2.6.4, 2.7.3, 3.0.0, 3.0.3]

# From 3.6.0 the syncer imports crypto/tls/fipsonly. From Go 1.25, which builds 3.6.1 and later, that refuses
# TLS 1.2 without Extended Master Secret. vCenter 7.0 does not offer the extension.
#
# vsphere      the first version that is assumed to offer it, unless its handshake shows otherwise
# csi          the newest driver that connects without it
# testedFrom,
# testedUpTo   the Kubernetes minors that upstream tests that driver on
extendedMasterSecret: {vsphere: "8.0", csi: 3.6.0, testedFrom: "1.32", testedUpTo: "1.34"}
