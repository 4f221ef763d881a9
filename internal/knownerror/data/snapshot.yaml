- id: snapshot-limit
  driver:
    reaches the configured maximum: 2.4-3.7
  cause: The volume has as many snapshots as the driver allows, which is three by default.
  evidence: The error has the limit. Snapshots that exist only in vCenter count too.
  fix: Delete one of its snapshots, or raise the limit.
  run: snapshots
  change:
    ours: Set csi.snapshots.maxPerVolume
    rancher: Add global-max-snapshots-per-block-volume under [Snapshot] to vCenter.configSecret.configTemplate
    upstream: Set global-max-snapshots-per-block-volume under [Snapshot] in csi-vsphere.conf

- id: snapshot-vsphere
  driver:
    does not support snapshot operations: 2.5-3.7
  during: [snapshot, provision, delete]
  checks: [snapshots]
  cause: Snapshots need vSphere 7.0U3.
  evidence: vCenter's version.
  fix: Upgrade vCenter and the hosts.

- id: snapshot-feature-off
  others:
    "code = Unimplemented desc = createSnapshot": gRPC
    "code = Unimplemented desc = deleteSnapshot": gRPC
  during: [snapshot, delete]
  cause: The driver has snapshots turned off.
  evidence: Its feature state block-volume-snapshot is not true.
  fix: Turn on the feature state block-volume-snapshot.
  change:
    ours: Set csi.snapshots.enabled to true
    rancher: Set blockVolumeSnapshot.enabled to true
    upstream: Set block-volume-snapshot to "true" in the ConfigMap of feature states

- id: snapshot-in-tree
  driver:
    cannot snapshot migrated vSphere volume: 2.4-3.7
  others:
    cannot find CSI PersistentVolumeSource for volume: the snapshot controller
  cause: In-tree volumes have no snapshots, even after their migration.
  evidence: The PV has spec.vsphereVolume.
  fix: Copy the data to a PVC of the CSI driver, or back up its files.

- id: snapshot-file-volume
  driver:
    queried volume doesn't have the expected volume type: 2.4-3.7
    ListSnapshot for file volume: 2.4-3.7
  cause: File volumes have no snapshots.
  evidence: The PV's volumeHandle begins with "file:".
  fix: Back up its files instead.

- id: snapshot-half-made
  driver:
    but post-processing failed: 3.2-3.7
  cause: vCenter has taken the snapshot, but could not finish recording it.
  evidence: The error has the snapshot's ID.
  fix: Delete that snapshot with govc volume.snapshot.rm, and create a new VolumeSnapshot.

- id: snapshot-class
  others:
    cannot find default snapshot class: the snapshot controller
    default snapshot classes were found: the snapshot controller
    Failed to get snapshot class with error: the snapshot controller
  cause: The VolumeSnapshotClass does not exist, or the driver does not have exactly one default.
  evidence: The VolumeSnapshotClasses of csi.vsphere.vmware.com.
  fix: Create the VolumeSnapshot again, with an existing volumeSnapshotClassName.

- id: snapshot-source
  others:
    will not attempt to take a snapshot: the snapshot controller
    failed to retrieve PVC: the snapshot controller
  passing: true
  cause: The PVC to take a snapshot of is not bound, or does not exist.
  evidence: The PVC must be in the VolumeSnapshot's namespace.
  fix: Fix the PVC first.

- id: snapshot-content-missing
  others:
    VolumeSnapshotContent is missing: the snapshot controller
  passing: true
  cause: The VolumeSnapshotContent that the VolumeSnapshot names does not exist.
  evidence: It was deleted, or a backup tool has restored the VolumeSnapshot without it.
  fix: If govc volume.snapshot.ls still lists the snapshot, create both objects again with its snapshotHandle.

- id: snapshot-misbound
  others:
    is bound to a different snapshot: the snapshot controller
    is not bound to the VolumeSnapshot correctly: the snapshot controller
    is dynamically provisioned while expecting a pre-provisioned one: the snapshot controller
    is pre-provisioned while expecting a dynamically provisioned one: the snapshot controller
  cause: The VolumeSnapshot and its VolumeSnapshotContent do not belong together, as after a restore of these objects.
  evidence: Compare the content's volumeSnapshotRef, its UID included, and the source of both.
  fix: >-
    Set the content's deletionPolicy to Retain, or the snapshot is lost. Then create both again, with snapshotHandle as
    the content's source and no UID in its volumeSnapshotRef.

- id: snapshot-write-conflict
  others:
    the object has been modified; please apply your changes: the snapshot controller
  passing: true
  cause: Two controllers keep making conflicting updates to the snapshot's objects.
  evidence: That is normal for a moment. If it lasts, two snapshot controllers may run, in different namespaces.
  fix: Keep one snapshot controller, of the same version as csi-snapshotter.
