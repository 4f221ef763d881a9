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
