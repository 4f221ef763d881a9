- id: expand-file-volume
  driver:
    volume expansion is only supported for block volume type: 2.0-3.7
  cause: File volumes cannot be expanded.
  evidence: The PV's volumeHandle begins with "file:".
  fix: Copy the data to a larger PVC.

- id: expand-with-snapshots
  driver:
    snapshots before expanding the volume: 2.4-3.7
  cause: A volume cannot be expanded while it has snapshots.
  evidence: The error lists them. Some may exist only in vCenter, as after a failed backup.
  fix: Delete its snapshots, once you no longer need them.
  run: snapshots

- id: expand-attached
  driver:
    Online volume expansion is not supported: 2.2-3.7
    Only offline volume expansion is supported: 2.0-2.1
  others:
    only supports offline expansion and volume is currently in-use: csi-resizer
  cause: This driver expands a volume only while it is detached.
  evidence: Online expansion needs CSI 2.2, vSphere 7.0U2, and before CSI 3.2 the feature state online-volume-extend.
  fix: Stop the pods that use it until it shows FileSystemResizePending. Or turn online expansion on.
  change:
    ours: Remove online-volume-extend from csi.featureStates
    rancher: Set onlineVolumeExtend.enabled to true
    upstream: Set the feature state online-volume-extend, and give csi-resizer --handle-volume-inuse-error=false

- id: expand-old-vcenter
  driver:
    volume Expansion is not supported in this vSphere release: 2.2-2.3
  cause: This driver does not expand volumes on vSphere 6.7.
  evidence: vCenter's version.
  fix: Upgrade vSphere. Or upgrade the driver to 2.4.1 or later, which expands a detached volume there.

- id: expand-old-host
  others:
    "Failed to lock the file: api = DiskLib_Grow": ESXi
  checks: [esxi-version]
  cause: The host cannot expand a disk that a running VM has.
  evidence: It is older than ESXi 7.0U2, although vCenter is not.
  fix: Upgrade the hosts, or stop the pod while the volume expands.

- id: expand-in-tree
  driver:
    cannot expand migrated vSphere volume: 2.1-3.0
  cause: Before 3.1, the driver does not expand in-tree volumes.
  evidence: The PV has spec.vsphereVolume.
  fix: Upgrade the driver, or copy the data to a new PVC.

- id: old-size-on-node
  driver:
    but got volume with size: 2.0-3.7
    error rescanning block device: 2.2-3.7
  during: [expand, mount]
  cause: The disk has expanded, and the node still sees its old size.
  evidence: On the node, lsblk shows the old size. The node plugin needs /sys/block and /sys/devices for a rescan.
  fix: Stop the pod until the volume is detached, and start it again.

- id: expand-raw-block
  driver:
    error when resizing filesystem on volume: 2.0-3.7
  during: [expand, mount]
  when: {before: "3.0", also: /volumeDevices/}
  cause: Before 3.0, the node plugin tries to expand a filesystem on a raw block volume if the kubelet calls it.
  evidence: The PVC has volumeMode Block. The kubelet makes that call from Kubernetes 1.25.
  fix: Upgrade the driver.

- id: expand-damaged
  others:
    Permission denied to resize filesystem: resize2fs
  during: [expand, mount]
  cause: The kernel refuses to expand the mounted filesystem, usually because it has recorded errors in it.
  evidence: The node's kernel log says "There are errors in the filesystem, so online resizing is not allowed".
  fix: Take a snapshot or a copy of the disk. Then run e2fsck -f on it from the node, while it is unmounted.

- id: filesystem-expansion
  driver:
    error when resizing filesystem on volume: 2.0-3.7
  during: [expand, mount]
  vague: true
  cause: The disk has expanded, but resize2fs or xfs_growfs has failed on it.
  evidence: The error ends with that program's output. The filesystem may be damaged, or read-only.
  fix: Take a snapshot or a copy, and check the filesystem while it is not mounted.
