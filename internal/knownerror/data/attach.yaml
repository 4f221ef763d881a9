- id: multi-attach
  others:
    Multi-Attach error: Kubernetes
    Volume is already exclusively attached to one node: Kubernetes
    Volume is already used by: Kubernetes
  passing: true
  checks: [attachments]
  cause: The disk is still attached to another node, and can be on only one.
  evidence: A VolumeAttachment for the PV names that node.
  fix: Stop the pod there. Give a Deployment with such a volume one replica, and the strategy Recreate.

- id: one-pod-only
  others:
    with the same name and ReadWriteOncePod access mode: the scheduler
  passing: true
  cause: The PVC is ReadWriteOncePod, and another pod uses it.
  evidence: kubectl describe pvc lists the pods.
  fix: Stop the other pod. Give a Deployment with such a volume one replica, and the strategy Recreate.

- id: volume-zone
  others:
    volume node affinity conflict: the scheduler
    match PersistentVolume's node affinity: the scheduler
    no available volume zone: the scheduler
  passing: true
  cause: The pod's volume is bound to a zone, and no node there can take the pod.
  evidence: Compare the PV's nodeAffinity with the nodes' labels. A pod with volumes in two zones fits nowhere.
  fix: Make room on a node in that zone. For new volumes, use volumeBindingMode WaitForFirstConsumer.

- id: volume-count
  others:
    exceed max volume count: the scheduler
  passing: true
  checks: [disk-slots]
  cause: The nodes that could take the pod have as many volumes as the driver allows.
  evidence: Count their VolumeAttachments, and compare with the limit in their CSINodes.
  fix: Add a node.

- id: no-disk-slot
  others:
    missing SCSI controller: vCenter
    TooManyDevices: vCenter
    CnsMissingControllerFault: vCenter
  checks: [disk-slots]
  cause: The VM has no free slot on a paravirtual SCSI controller.
  evidence: It has four controllers of 15 disks at most, and those of another kind do not count.
  fix: Move pods to other nodes. From CSI 2.4, MAX_VOLUMES_PER_NODE keeps the scheduler from overfilling one.

- id: hardware-version
  others:
    DeviceUnsupportedForVmVersion: vCenter
  checks: [vm-hardware]
  cause: The VM's hardware version is below 15.
  evidence: The VM's compatibility in vCenter.
  fix: Power the VM off, and upgrade it.

- id: no-share-address
  driver:
    failed to get NFSv4 access point for volume: 2.0-3.7
  cause: The file share has no NFS 4.1 address.
  evidence: The share's protocol, and the health of vSAN File Service.
  fix: Turn NFS 4.1 on for the share.

- id: in-tree-path
  driver:
    failed to extract datastore name from in-tree volume path: 2.1-3.7
  during: [attach, expand, detach, delete]
  checks: [in-tree-pvs]
  cause: The volume's path names no datastore, which the driver needs for an in-tree volume.
  evidence: The PV's volumePath does not begin with a datastore's name in square brackets.
  fix: Set the PV's reclaim policy to Retain. Then create the PV and the PVC again, with [datastore] folder/disk.vmdk.

- id: in-tree-path-too-long
  others:
    "exceeds size limit: VolumeId": the driver's CSI library
  during: [attach, mount, detach, delete]
  cause: The in-tree volume's path is longer than the 128 bytes that this driver allows for an ID.
  evidence: The driver's container lacks X_CSI_SPEC_DISABLE_LEN_CHECK, which the manifests have from 2.3.
  fix: Set X_CSI_SPEC_DISABLE_LEN_CHECK to "true" in the controller and the node plugin, or upgrade the driver.

- id: migration-vcenter-too-old
  driver:
    The minimum version for CSI migration is: 2.3-3.7
  during: [start, provision, attach, expand, detach, delete]
  cause: In-tree volumes need vCenter 6.7U3l or later.
  evidence: vCenter's build is below 17137327.
  fix: Upgrade vCenter.

- id: unregistered-in-tree
  driver:
    failed to get VolumeID from volumeMigrationService: 2.1-3.7
    failed to set keepAfterDeleteVm control flag: 2.2-3.7
  during: [attach, expand, detach, delete]
  vague: true
  checks: [in-tree-pvs]
  cause: The driver could not register the in-tree volume's VMDK with vCenter.
  evidence: The PV has no CnsVSphereVolumeMigration. The controller's log has vCenter's reason.
  fix: Make sure that the volumePath begins with [datastore], and that this datastore and the file still exist.
  run: controller-log

- id: pv-terminating
  others:
    is marked for deletion: csi-attacher
  cause: The PV has been deleted, and only its finalizers keep it. Such a PV is never attached again.
  evidence: The PV is Terminating.
  fix: Set its reclaim policy to Retain. Then create the PV and the PVC again, with the same volumeHandle.

- id: node-unregistered
  others:
    does not contain driver csi.vsphere.vmware.com: csi-attacher
    has no NodeID annotation: csi-attacher
    not found in the list of registered CSI drivers: the kubelet
  during: [attach, mount, detach]
  passing: true
  checks: [parts, kubelet-dir, node-registration]
  cause: The node plugin is not registered with the node's kubelet.
  evidence: The node's CSINode does not list the driver.
  fix: Make sure that the node plugin runs there, tolerates the node's taints, and uses the kubelet's directory.
  run: plugin-pod

- id: attacher-silent
  others:
    timed out waiting for external-attacher: Kubernetes
    attachment timeout for volume: Kubernetes
  vague: true
  cause: csi-attacher has neither attached the volume nor reported an error.
  evidence: It is down or does not hold its Lease, or vCenter's task has not ended.
  fix: Read the controller's log, and look at vCenter's running tasks.
  run: controller-log

- id: disk-change-tracking
  others:
    "AttachDisk:Fault cause: vim.fault.InvalidState": vCenter
    VSLM task failed: vCenter
    The operation is not allowed in the current state: vCenter
  vague: true
  checks: [change-tracking]
  cause: vCenter gives no reason. Most often the disk has change tracking on, as after a backup, and the VM has it off.
  evidence: vCenter's task "Attach a virtual disk" has the reason. Compare ctkEnabled on the VM and on the disk.
  fix: If that is it, turn ctkEnabled on for all node VMs, or off for the disk.
