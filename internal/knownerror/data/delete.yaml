- id: delete-with-snapshots
  driver:
    snapshots before deleting the volume: 2.4-3.7
  cause: A volume cannot be deleted while it has snapshots.
  evidence: The error lists them. Some may exist only in vCenter, as after a failed backup.
  fix: >-
    To keep the data, set the PV's reclaim policy to Retain. Otherwise delete its VolumeSnapshots, and any others with
    govc volume.snapshot.rm; the disk is then deleted for good.
  run: snapshots

- id: delete-attached
  others:
    is still attached to node: csi-provisioner
  passing: true
  checks: [attachments]
  cause: The volume is deleted only once it has been detached.
  evidence: A VolumeAttachment still names the PV.
  fix: See why it is not detached. A pod or a mount on that node may still hold it.

- id: delete-before-detach
  others:
    "Failed to delete disk:Fault cause: vim.fault.InvalidState": vCenter
  cause: vCenter was asked to delete the disk while a VM had it. Before 7.0U1, it then forgets the volume.
  evidence: A VM still has the disk. csi-provisioner before 2.0 does not wait for the detach.
  fix: If nothing uses the disk, detach it with govc disk.detach; it is then deleted. Upgrade the driver.

- id: delete-task-lost
  others:
    "'vim.Task:": vCenter
  when: {since: "2.3", before: "2.7", also: has already been deleted}
  cause: This driver keeps waiting for its earlier task, which vCenter has forgotten, as after a restart.
  evidence: The volume's CnsVolumeOperationRequest names that task as in progress.
  fix: Upgrade the driver. Or delete the CnsVolumeOperationRequest delete-VOLUMEID; the disk is then deleted for good.

- id: snapshot-in-use
  others:
    Snapshot is being used to restore a PVC: the snapshot controller
  passing: true
  cause: The snapshot stays until a PVC that is being restored from it has its volume.
  evidence: A pending PVC has it as its dataSource.
  fix: Fix or delete that PVC.

- id: snapshot-undeleted
  others:
    Failed to delete snapshot: csi-snapshotter
  vague: true
  cause: The driver could not delete the snapshot in vCenter.
  evidence: The event has no reason. The controller's log has vCenter's.
  fix: Read the CSI controller's log for vCenter's reason.
  run: controller-log
