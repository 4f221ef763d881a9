- id: disk-invisible
  driver:
    not attached to node: 1.0-3.7
    error trying to read attached disks: 1.0-3.7
  checks: [disk-uuid]
  cause: The node plugin finds no disk of that UUID under /dev/disk/by-id.
  evidence: The VM lacks disk.EnableUUID, or does not have the disk.
  fix: Set disk.EnableUUID to TRUE, and power the VM off and on.
  otherwise:
    cause: The node plugin finds no disk of that UUID under /dev/disk/by-id, although disk.EnableUUID is set.
    fix: >-
      Power the VM off and on if the setting is newer than its last start. Otherwise check that the
      node's kernel has the module vmw_pvscsi, and that udev runs.

- id: windows-disk-invisible
  driver:
    no matching disks found: 2.4-3.7
  checks: [disk-uuid]
  cause: Windows shows no disk with the volume's UUID.
  evidence: The VM lacks disk.EnableUUID, or does not have the disk. Get-Disk then shows no such serial number.
  fix: Set disk.EnableUUID to TRUE, and power the VM off and on.

- id: windows-volume-kind
  driver:
    volume can not be mounted on windows node: 3.0-3.7
    currently not supported for windows node: 2.4-3.7
    currently not supported by windows: 2.4-3.7
  cause: Windows nodes take neither file volumes nor raw block volumes.
  evidence: The PVC is ReadWriteMany or ReadOnlyMany, or has volumeMode Block.
  fix: Use a PVC with ReadWriteOnce and volumeMode Filesystem, or run the pod on Linux.

- id: windows-stale-mount
  driver:
    Could not determine if staging path is already mounted: 2.4-3.7
  others:
    "globalmount: Cannot create a file when that file already exists": the kubelet
  vague: true
  cause: The volume's link on the Windows node cannot be followed, usually since the node restarted without a drain.
  evidence: The link globalmount in the kubelet's directory is still there. From 3.3 the driver allows for that.
  fix: Move the pod to another node, and upgrade the driver. Do not delete the link recursively, which deletes the data.

- id: volume-mode
  others:
    but is specified in volumeMounts: the kubelet
    but is specified in volumeDevices: the kubelet
  cause: The pod uses the volume in a way that does not fit its volumeMode.
  evidence: A Block volume belongs under the container's volumeDevices, and a Filesystem under volumeMounts.
  fix: Correct the pod's spec.

- id: selinux-conflict
  others:
    conflicting SELinux labels of volume: the kubelet
  cause: Another pod on the node has the volume mounted with another SELinux label.
  evidence: The error has both labels.
  fix: Give the pods the same seLinuxOptions, or set seLinuxChangePolicy to Recursive in all of them.

- id: wrong-kubelet-dir
  driver:
    not pre-created: 1.0-3.7
  checks: [kubelet-dir]
  cause: The node plugin does not see the directory that the kubelet has made for the volume.
  evidence: The path in the error is outside the directory that the node plugin mounts.
  fix: Give the node plugin the kubelet's real directory. A symbolic link is not enough.
  change:
    ours: Set csi.kubeletDir
    rancher: Set csiNode.prefixPath to what comes before /var/lib/kubelet
    upstream: Replace /var/lib/kubelet everywhere in the DaemonSet

- id: filesystem-damaged
  others:
    can't read superblock: mount
    Structure needs cleaning: mount
  during: [mount, expand]
  cause: The filesystem is damaged, as after an outage of the datastore.
  evidence: The error follows the volume to another node, and that node's kernel log has I/O or filesystem errors.
  fix: Take a snapshot or a copy of the disk. Then run fsck or xfs_repair on it from the node, while it is unmounted.

- id: multipath
  others:
    apparently in use by the system: mkfs
    already mounted or mount point busy: mount
  cause: Something on the node holds the disk, usually multipathd.
  evidence: On the node, lsblk shows an mpath device under the disk.
  fix: Blacklist VMware's virtual disks in /etc/multipath.conf, and restart multipathd.

- id: nfs-denied
  others:
    access denied by server: mount.nfs
    "reason given by server: No such file or directory": mount.nfs
  cause: The file share does not admit this node, or no longer exists.
  evidence: In vCenter, the share's net access control does not cover the node's address.
  fix: >-
    In vCenter, add the node's address to the share's net access control. The driver's NetPermissions apply only when a
    volume is created.

- id: nfs-name
  others:
    Failed to resolve server: mount.nfs
  cause: The node plugin cannot resolve the name of the file server.
  evidence: The name in the error has no record in the DNS that the node plugin uses.
  fix: Add the names of all File Service addresses to your DNS, and let the cluster's DNS forward to it.

- id: nfs-unreachable
  others:
    "mount.nfs4: Connection timed out": mount.nfs
    "mount.nfs: Connection timed out": mount.nfs
    "mount.nfs4: No route to host": mount.nfs
    "mount.nfs4: Connection refused": mount.nfs
    "mount.nfs4: Network is unreachable": mount.nfs
  cause: The node cannot reach the file server.
  evidence: TCP port 2049 of some File Service address does not answer from the node.
  fix: Open TCP port 2049 from the nodes to every File Service address, since the first may refer a client to any other.

- id: nfs-module
  others:
    "mount.nfs4: No such device": mount.nfs
    "mount.nfs: No such device": mount.nfs
  cause: The node's kernel has no NFS client.
  evidence: /proc/filesystems lacks nfs4. The module is blacklisted, or is not installed for the running kernel.
  fix: Load the module nfsv4 on the node.

- id: nfs-options
  others:
    an incorrect mount option was specified: mount.nfs
    "mount.nfs4: Protocol not supported": mount.nfs
    "mount.nfs: Protocol not supported": mount.nfs
  cause: The node or the file server refuses a mount option, or the version of NFS.
  evidence: The error has the options. Those of the StorageClass were copied to the PV. The share serves NFS 4.1.
  fix: Remove the options for other filesystems or other NFS versions from the PV's mountOptions.

- id: no-xfs-tools
  others:
    wrong fs type, bad option, bad superblock: mount
  when: {before: "2.3", also: xfs}
  cause: Before 2.3, the driver's image cannot make an XFS filesystem.
  evidence: The disk has no filesystem at all.
  fix: Upgrade the driver, or use ext4.

- id: xfs-copy
  others:
    wrong fs type, bad option, bad superblock: mount
  when: {since: "2.3", before: "2.4", also: xfs}
  cause: An XFS volume does not mount beside the one that it was copied from, since both have the same UUID.
  evidence: The node's kernel log says "duplicate UUID". From 2.4 the driver allows for that.
  fix: Add nouuid to the PV's mountOptions, or upgrade the driver.

- id: other-filesystem
  others:
    ; already contains: the driver's mount library
  cause: The disk has another filesystem than the PV's fsType.
  evidence: The error names both.
  fix: Set the PV's reclaim policy to Retain. Then create the PV and the PVC again, with the disk's own fsType.

- id: filesystem-refused
  others:
    wrong fs type, bad option, bad superblock: mount
    unknown filesystem type: mount
  cause: The node's kernel refuses the filesystem or a mount option, or the new disk could not be formatted.
  evidence: >-
    The node's dmesg has the reason: a wrong mountOption, a filesystem too new for the kernel, or an XFS copy with the
    UUID of a mounted one. A failed mkfs.ext4, as under multipathd, shows only in the node plugin's log.
  fix: Correct the PV's mountOptions, or upgrade the kernel. If lsblk shows an mpath device, blacklist VMware's disks.

- id: format-failed
  driver:
    format of disk: 3.4-3.7
  vague: true
  cause: The node plugin could not make an XFS filesystem on the disk.
  evidence: The error ends with the output of mkfs. XFS needs at least 300 MB.
  fix: Fix what mkfs reports at the end of the error. XFS needs at least 300 MB.

- id: filesystem-of-other-os
  driver:
    unsupported fsType: 3.0-3.7
  cause: The node's operating system does not mount this filesystem type.
  evidence: Linux takes ext3, ext4 and xfs, and Windows takes ntfs.
  fix: Give the pod a nodeSelector for kubernetes.io/os, or use a StorageClass with another fstype.

- id: inline-path-with-space
  driver:
    device already in use and mounted elsewhere: 1.0-3.7
  when: {before: 2.4.2, also: .vmdk}
  cause: This driver does not recognize its own mount of an inline in-tree volume, whose path has a space.
  evidence: The pod has a vsphereVolume of its own, and no PVC.
  fix: Upgrade the driver to 2.2.4, 2.3.2, or 2.4.2 or later.

- id: mounted-elsewhere
  driver:
    device already in use and mounted elsewhere: 1.0-3.7
    block volume already mounted in more than one place: 1.0-3.7
  cause: The disk is mounted at another place on the node.
  evidence: findmnt shows it there. A mount was left behind, or two PVs have the same volumeHandle.
  fix: Unmount it there, or drain and reboot the node.

- id: mounted-read-only
  driver:
    access mode conflicts with existing mount: 1.0-3.7
    volume previously published with different options: 1.0-3.7
  others:
    requested read-only file system: the kubelet
    is write-protected: mount
  during: [mount, expand]
  cause: The volume is mounted read-only where writing is needed, or the other way round.
  evidence: findmnt shows the mount's options. The kernel makes a filesystem read-only after an I/O error.
  fix: Stop every pod that uses it on that node, so that it is mounted anew.

- id: staging-lost
  driver:
    does not appear staged to: 1.0-3.7
    is not mounted at the path: 2.0-3.7
  during: [mount, expand]
  checks: [kubelet-dir]
  cause: The kubelet believes that the volume is mounted on the node, but the node plugin finds no such mount.
  evidence: findmnt does not show the path. The disk was away for a moment, or the mount was removed.
  fix: Move the pod to another node, or restart the kubelet.

- id: raw-block-devtmpfs
  others:
    "lstat devtmpfs: no such file or directory": Linux
  during: [mount, expand, detach]
  when: {before: "2.2"}
  cause: Before 2.2, the driver cannot find a raw block volume's device on a node whose /dev is named devtmpfs.
  evidence: The PVC has volumeMode Block, and the node runs a system such as RHCOS.
  fix: Upgrade the driver. Until then, unmount the volume's path on the node by hand.

- id: device-gone
  driver:
    error getting block device for volume: 1.0-3.7
  during: [mount, expand, detach]
  cause: The disk's device has gone from the node, or the node plugin cannot tell which it is.
  evidence: The error names the path. The disk was detached while mounted, or it is raw block under CSI 2.1 or older.
  fix: Unmount the volume's paths on the node, or drain and reboot it.

- id: raw-block-read-only
  driver:
    read only not supported for Block Volume: 1.0-3.7
  cause: The driver has no read-only raw block volumes.
  evidence: The PVC has volumeMode Block, and the pod asks for readOnly.
  fix: Remove readOnly.

- id: attach-skipped
  driver:
    nfs v4 accesspoint not set in publish context: 2.4-3.7
    required in publish context: 1.0-3.7
  cause: The node plugin needs details from the attach step, and did not get those for this kind of volume.
  evidence: The CSIDriver has attachRequired false, or a PV's access mode does not fit its volumeHandle.
  fix: Set attachRequired to true. Give a disk ReadWriteOnce, and a file share ReadWriteMany.

- id: plugin-down
  others:
    "csi.sock: connect: ": the kubelet
  during: [mount, expand]
  passing: true
  checks: [kubelet-dir]
  cause: The kubelet cannot reach the node plugin.
  evidence: Its pod on that node is not running.
  fix: Find out why that pod is down.
  run: plugin-pod

- id: ownership-slow
  others:
    Setting volume ownership for: the kubelet
  passing: true
  cause: The kubelet is giving every file to the pod's fsGroup, which takes long on a volume with many files.
  evidence: The volume is attached and mounted, and the pod sets fsGroup.
  fix: Set the pod's fsGroupChangePolicy to OnRootMismatch.

- id: ownership-failed
  others:
    applyFSGroup failed for vol: the kubelet
  vague: true
  cause: The volume is mounted, and the kubelet could not give its files to the pod's fsGroup.
  evidence: The error ends with the file and the reason. A share may squash root, and a disk may have I/O errors.
  fix: On a share, allow root or remove fsGroup. On a disk, read the node's kernel log.

- id: mount-hangs
  driver:
    An operation with the given Volume ID: 3.3-3.7
  others:
    context deadline exceeded: the kubelet
    timed out waiting for the condition: the kubelet
  passing: true
  vague: true
  checks: [disk-uuid]
  cause: The volume is attached, and its mount has not ended.
  evidence: On the node, a mkfs or an NFS mount still runs. Or the kubelet is applying fsGroup to many files.
  fix: >-
    For a file volume, open TCP port 2049 to the file servers. For a pod with fsGroup, set fsGroupChangePolicy to
    OnRootMismatch. Otherwise read the node plugin's log.
  run: plugin-pod
