- id: in-tree-parameter
  driver:
    in-tree vSphere volume plugin parameter: 2.1-3.7
    "invalid parameter. key:": 2.1-3.7
  cause: The in-tree StorageClass has a parameter that the CSI driver does not take over.
  evidence: It has a diskformat other than thin, or a vSAN rule such as hostfailurestotolerate.
  fix: Use a StorageClass of csi.vsphere.vmware.com, with those rules in a storage policy.

- id: unknown-parameter
  driver:
    "invalid param:": 2.0-3.7
    "invalid parameters :": 2.1-3.7
    is not a valid Vanilla CSI parameter: 1.0-2.0
  others:
    fstype specified in parameters with both: csi-provisioner
    found unknown parameter key: csi-provisioner
  checks: [class-parameters]
  cause: The StorageClass has a parameter that the driver does not know, or has one twice.
  evidence: The error names it. The driver takes only datastoreurl, storagepolicyname and csi.storage.k8s.io/fstype.
  fix: Create the StorageClass again without that parameter. It is usually the in-tree plugin's datastore or diskformat.

- id: in-tree-datastore
  driver:
    failed to find datastoreURL for datastore name: 2.1-3.7
  cause: The in-tree StorageClass names a datastore that the driver does not find.
  evidence: No datastore of the configured datacenters has that name.
  fix: Create the StorageClass again with the datastore's present name, and without its folder.

- id: in-tree-without-provider
  others:
    Cloud provider not initialized properly: Kubernetes
  during: [provision, attach, mount]
  cause: Kubernetes serves this volume with its in-tree plugin, which cannot work beside an external cloud provider.
  evidence: The StorageClass's provisioner is kubernetes.io/vsphere-volume, and CSIMigrationvSphere is off.
  fix: For new volumes, use a StorageClass of csi.vsphere.vmware.com. For existing ones, turn migration on.

- id: class-secret
  others:
    "error getting secret ": the sidecars
    "failed to load secret \"": csi-attacher
  during: [provision, attach, expand]
  cause: The StorageClass names a Secret that the sidecar cannot read. The driver needs none there.
  evidence: It has parameters such as csi.storage.k8s.io/provisioner-secret-name.
  fix: Create the StorageClass again without them. For existing PVs, create the Secret and let the controller read it.

- id: shared-raw-block
  driver:
    block volume mode is not supported for ReadWriteMany or ReadOnlyMany: 3.0-3.7
  cause: The driver has no raw block volume that several nodes can share.
  evidence: The PVC has volumeMode Block, and ReadWriteMany or ReadOnlyMany.
  fix: Ask for ReadWriteOnce, or for volumeMode Filesystem.

- id: ntfs-in-capitals
  others:
    fstype NTFS not supported: the driver
  during: [provision, attach, mount]
  when: {since: "3.0", before: 3.0.2}
  cause: This driver accepts ntfs only in lower case. The in-tree plugin also accepted NTFS.
  evidence: The StorageClass or the PV has the filesystem type NTFS.
  fix: Upgrade the driver to 3.0.2 or later.

- id: filesystem-type
  driver:
    not supported for ReadWriteOnce volume creation: 2.1-3.7
    not supported for ReadWriteMany or ReadOnlyMany volume creation: 3.0-3.7
  during: [provision, attach, mount]
  cause: The filesystem type does not fit the access mode.
  evidence: A disk takes ext3, ext4, xfs or ntfs. ReadWriteMany and ReadOnlyMany are file volumes, and take nfs4.
  fix: Use one StorageClass for disks, and another with csi.storage.k8s.io/fstype nfs4 for file volumes.

- id: access-modes
  driver:
    access mode is not supported for: 2.1-3.7
    Volume capabilities not supported: 1.0-2.0
  during: [provision, attach, mount]
  cause: The driver does not offer these access modes on one volume.
  evidence: The PVC lists ReadWriteOnce together with ReadWriteMany or ReadOnlyMany. CSI 1.0 has only the first.
  fix: Create the PVC again with one access mode.

- id: pvc-selector
  others:
    claim Selector is not supported: csi-provisioner
  cause: A PVC with a selector can only be bound to an existing PV, and none matches.
  evidence: The PVC has spec.selector.
  fix: Create the PVC again without spec.selector, or create a PV with the labels that it selects.

- id: clone
  others:
    CLONE_VOLUME capability is not reported: csi-provisioner
  cause: The driver cannot clone a PVC.
  evidence: The PVC's dataSource is another PVC.
  fix: Take a VolumeSnapshot of the source, and restore from that.

- id: attributes-class
  others:
    MODIFY_VOLUME capability is not reported: csi-provisioner
  cause: The driver does not support a VolumeAttributesClass.
  evidence: The PVC has volumeAttributesClassName.
  fix: Create the PVC again without volumeAttributesClassName.

- id: datastore-url
  driver:
    specified in the storage class is not found: 1.0-3.7
    is not accessible to all nodes: 1.0-3.7
  checks: [class-datastore, shared-datastore, privileges]
  cause: The StorageClass's datastoreurl is not the URL of a datastore that all nodes share and the account may use.
  evidence: The URL is compared as text, final slash included. The control plane's hosts count too.
  fix: Create the StorageClass again with the exact URL, or mount the datastore on the remaining hosts.

- id: datastore-privilege
  driver:
    CSI user doesn't have permission on the datastore: 2.2-3.1
    "auth service: no shared datastore found": 2.6-3.7
    auth service could not find datastore: 2.6-3.7
    authorization service filtered out all the compatible: 3.0-3.7
  checks: [privileges]
  cause: The driver's account may use none of the datastores that would fit.
  evidence: It lacks Datastore.FileManagement on them.
  fix: Grant the role CNS-DATASTORE on the datastore. The driver notices that within five minutes.

- id: datastore-suspended
  driver:
    after filtering suspended datastores: 3.0-3.7
    volume creation is suspended on Datastore: 2.5-2.7
  cause: Provisioning has been suspended on every datastore that would fit.
  evidence: They have a custom attribute with the value cns.vmware.com/datastoreSuspended, which CNS Manager sets.
  fix: Resume provisioning on one of them.

- id: policy-unknown
  others:
    no pbm profile found: govmomi
  driver:
    "not found in VC ": 3.0-3.7
  checks: [class-policy]
  cause: vCenter has no storage policy of the StorageClass's name.
  evidence: The name differs in case or spelling, or the policy exists in another vCenter only.
  fix: Create the policy, or create the StorageClass again with its exact name.

- id: policy-fits-nothing
  driver:
    none of compatible datastores for given storage policy: 3.0-3.7
    No compatible shared datastores found: 2.6-3.7
  others:
    No compatible datastore found for storagePolicy: vCenter
  checks: [class-policy, shared-datastore]
  cause: No datastore that the nodes share satisfies the StorageClass's storage policy.
  evidence: >-
    In vCenter, the policy's list of compatible datastores. With topology, from 3.1, every host in the zone must mount
    one of them, even a new host that runs no node.
  fix: Change the policy's rules or the datastore's tags, or name another policy.

- id: policy-service
  driver:
    failed to find datastore compatibility: 2.6-3.7
  vague: true
  checks: [privileges]
  cause: vCenter's storage policy service did not answer the driver.
  evidence: The error ends with vCenter's own.
  fix: Make sure that the service vmware-sps runs, and that the account has StorageProfile.View.

- id: topology-unconfigured
  driver:
    category names not specified in the vsphere config secret: 1.0-3.7
  checks: [topology-flags]
  cause: The request names a zone, but the driver's config has no topology.
  evidence: The StorageClass has allowedTopologies, or csi-provisioner has its Topology gate on.
  fix: Remove allowedTopologies and turn the gate off, or configure topology.

- id: tag-on-datastore
  driver:
    unrecognised entity type found: 3.1-3.7
  during: [start, provision]
  checks: [topology-tags]
  cause: A zone's or region's tag is on an object that has no hosts, such as a datastore, a pool or a VM.
  evidence: The error names the object. Before 3.1, the driver passed over such tags.
  fix: Detach the tag from it. Topology tags belong on datacenters, folders of hosts, clusters and hosts.

- id: auth-check-off
  driver:
    not found in topology to vCenter mapping: "3.0"
  others:
    GetFsEnabledClusterToDsMap: Go
    GetDatastoreMapForBlockVolumes: Go
  during: [start, provision]
  when: {since: "3.0", before: "3.2", "off": csi-auth-check}
  cause: This driver depends on the feature state csi-auth-check to make volumes, and has it off.
  evidence: The ConfigMap of feature states.
  fix: Turn on the feature state csi-auth-check.
  change:
    ours: Remove csi-auth-check from csi.featureStates
    rancher: Set csiAuthCheck.enabled to true
    upstream: Set csi-auth-check to "true" in the ConfigMap of feature states, and restart the controller

- id: topology-tag
  driver:
    not found in topology to vCenter mapping: "3.0"
    not found in tag to vCenter mapping: 3.1-3.7
    failed to find the vCenter associated with topology segments: 3.0-3.7
    belong to more than one vCenter: 3.0-3.7
    belonging to different vCenter: 3.0-3.7
    "failed to find tag ": 3.1-3.7
  checks: [topology-tags]
  cause: The requested zone is in no vCenter, or in more than one.
  evidence: The error names the zone. Compare it with the tags that are attached in each vCenter.
  fix: Correct the StorageClass's allowedTopologies, or give each zone a tag that only one vCenter has.

- id: node-topology-unready
  driver:
    not yet ready. Found CSINodeTopology instance: 2.7-3.7
    failed to find a CSINodeTopology instance with name: 2.4-3.7
  checks: [topology-tags, node-vm]
  cause: The driver has not worked out the zone of one node, which holds up all provisioning.
  evidence: The error names the node. Its CSINodeTopology does not have the status Success.
  fix: Tag that node's host. If the node is gone, delete its CSINodeTopology.

- id: selected-node-gone
  others:
    "failed to get target node: node ": csi-provisioner
  cause: The scheduler has chosen a node for the volume, and that node no longer exists.
  evidence: The PVC's annotation volume.kubernetes.io/selected-node names it.
  fix: Remove the annotation volume.kubernetes.io/selected-node from the PVC, so that the scheduler chooses again.

- id: selected-node-unregistered
  others:
    CSINode for selected node: csi-provisioner
    failed to get selected CSINode: csi-provisioner
  passing: true
  checks: [node-registration]
  cause: The node that the scheduler has chosen for the volume has no CSINode.
  evidence: The PVC's annotation volume.kubernetes.io/selected-node names it. It is gone, or its CSINode was deleted.
  fix: If the node is gone, remove that annotation. Otherwise restart its kubelet.

- id: node-outside-topology
  others:
    is not in allowed topologies: csi-provisioner
    is not in requisite: csi-provisioner
    does not match topology keys from CSINode: csi-provisioner
    were not found on any nodes: csi-provisioner
    no topology key found on CSINode: csi-provisioner
    no available topology found: csi-provisioner
    no topology key found for node: csi-provisioner
  checks: [topology-keys, topology-flags, node-registration]
  cause: The nodes' topology does not fit the request.
  evidence: Compare the node's labels with the keys in its CSINode, and with the StorageClass's allowedTopologies.
  fix: Correct allowedTopologies. If a node lacks the labels, restart its node plugin.

- id: no-node-vms
  driver:
    List of Node VMs returned: 1.0-3.7
  checks: [node-initialized, provider-id, node-vm]
  cause: The driver knows the VM of no node.
  evidence: The nodes have no providerID, or from CSI 2.5 no CSINode lists the driver.
  fix: Let the CPI initialize the nodes, and restart the CSI controller.
  run: restart-controller

- id: zone-host-without-datastore
  driver:
    failed to find accessible datastores for host: 3.2-3.7
  checks: [topology-tags]
  cause: A host in the zone has no datastore that the driver sees. It counts even if it runs no node.
  evidence: The error names the host. It may be new, or in maintenance mode.
  fix: Mount the zone's datastore on it and let the account read that, or move the host out from under the zone's tag.

- id: zone-hosts-share-nothing
  driver:
    No compatible datastores found for accessibility requirements: 3.0-3.7
  when: {since: "3.1"}
  checks: [shared-datastore, class-policy, privileges]
  cause: No datastore that fits the StorageClass is mounted on every host in the zone, or the zone has no node.
  evidence: >-
    From 3.1, all hosts under the zone's tags count, even those without nodes. Hosts in maintenance mode count too,
    except from 3.5.1, 3.6.2 and 3.7.1.
  fix: Mount a datastore of the storage policy on all those hosts, or move those without nodes out of the zone.

- id: empty-datacenter
  others:
    datastore '*' not found: govmomi
  during: [start, provision]
  cause: The driver has looked for datastores in a datacenter in which it sees none.
  evidence: The datacenter is empty, or the account may read none of its datastores. Before 2.2, unlisted ones count.
  fix: Let the account read the datastores. If there are none, hide that datacenter from it, or upgrade the driver.

- id: no-shared-datastore
  driver:
    no shared datastores found: 1.0-3.7
    No compatible datastores found for accessibility requirements: 3.0-3.7
  checks: [shared-datastore, privileges, topology-flags]
  cause: No datastore is mounted on the hosts of all nodes, or of all nodes in the zone.
  evidence: The hosts' datastores in vCenter. The control plane's hosts count too.
  fix: Mount one datastore on all those hosts, or divide the nodes into zones with topology.

- id: file-volume-topology
  driver:
    volume topology feature for file volumes is not supported: 2.4-3.7
  cause: This driver makes no file volumes in a cluster with topology.
  evidence: The PVC is ReadWriteMany or ReadOnlyMany, and the feature state topology-aware-file-volume is off.
  fix: Upgrade the driver, or ask for ReadWriteOnce.

- id: no-file-service
  driver:
    fileshare volume creation is not supported on vSAN 67u3: 2.0-3.7
    no datastores found to create file volume: 2.2-3.7
    No candidate datastores available for file volume: 3.2-3.7
    no file service enabled vsan datastore is present: 2.0-2.7
  checks: [file-service]
  cause: ReadWriteMany and ReadOnlyMany need vSAN File Service, and the driver finds none.
  evidence: File Service is off, vSphere is older than 7.0, or the account lacks Host.Config.Storage on the cluster.
  fix: Turn on vSAN File Service and grant CNS-HOST-CONFIG-STORAGE, or ask for ReadWriteOnce.

- id: file-volume-datastore
  driver:
    not found in candidate list for volume provisioning: 3.2-3.7
    specified in storage class is not in the allowed list: 2.0-2.7
  cause: The StorageClass's datastore cannot hold file volumes.
  evidence: Its datastoreurl is not that of a vSAN datastore with File Service.
  fix: Use a StorageClass with that datastore's URL, or with none.

- id: restore-size
  driver:
    size mismatch: 2.4-3.7
  others:
    for the source snapshot: csi-provisioner
  cause: A PVC that is restored from a snapshot must ask for exactly the snapshot's size.
  evidence: The error has both sizes.
  fix: Create the PVC again with the snapshot's size, and expand it afterwards.

- id: restore-feature-off
  others:
    volume content source missing: csi-provisioner
  when: {since: "2.4", before: "3.6", "off": block-volume-snapshot}
  cause: The driver has snapshots turned off, so it ignores the PVC's dataSource and makes an empty disk.
  evidence: Its feature state block-volume-snapshot is not true. csi-provisioner deletes that disk again.
  fix: Turn on the feature state block-volume-snapshot.
  change:
    ours: Set csi.snapshots.enabled to true
    rancher: Set blockVolumeSnapshot.enabled to true
    upstream: Set block-volume-snapshot to "true" in the ConfigMap of feature states

- id: restore-api
  others:
    could not find the requested resource (get volumesnapshots: Kubernetes
  checks: [snapshots, versions]
  cause: The API server does not serve VolumeSnapshots in the version that csi-provisioner asks for.
  evidence: The snapshot CRDs are missing, or csi-provisioner is of another age than they are.
  fix: Install the snapshot CRDs, and use the sidecars of the driver's own version.

- id: restore-datastore
  driver:
    does not match the snapshot datastore URL: 3.0-3.7
    datastore for create volume from snapshot: 2.4-3.7
  cause: A snapshot can be restored only onto its own datastore, which this StorageClass or zone leaves out.
  evidence: The source volume's datastore, which the command volumes shows.
  fix: Restore with the source volume's StorageClass, and in its zone.

- id: restore-handle
  driver:
    unexpected format in csiSnapshotID: 2.4-3.7
    not found for volume-id: 2.5-3.7
  during: [provision, snapshot, delete]
  cause: The VolumeSnapshotContent's snapshotHandle names no snapshot.
  evidence: A handle is the volume's ID, a plus sign and the snapshot's ID. govc volume.snapshot.ls lists them.
  fix: Create the VolumeSnapshotContent again with the right handle.

- id: restore-mode
  others:
    modifies the mode of the source volume: csi-provisioner
  cause: The PVC has another volumeMode than the snapshot's source.
  evidence: The VolumeSnapshotContent's sourceVolumeMode.
  fix: Ask for the same mode, or annotate the content with snapshot.storage.kubernetes.io/allow-volume-mode-change.

- id: restore-unready
  others:
    error getting handle for DataSource Type: csi-provisioner
  passing: true
  vague: true
  cause: The snapshot to restore from is missing, is not ready, or is being deleted.
  evidence: The error ends with which. The VolumeSnapshot must be in the PVC's namespace.
  fix: Fix the VolumeSnapshot, or name another.

- id: no-cluster-id
  others:
    VolumeMetadata has invalid cluster Id: vCenter
  checks: [cluster-id]
  cause: vCenter refuses the cluster ID that the driver sends.
  evidence: cluster-id is missing from the config, or is longer than 64 characters.
  fix: Set a short cluster-id that no other cluster has, unless the ConfigMap vsphere-csi-cluster-id exists.

- id: encryption-key
  others:
    Key locator error: ESXi
  during: [provision, attach]
  cause: The host cannot get the key for an encrypted disk.
  evidence: The storage policy encrypts. Users have met this with vSphere's Native Key Provider.
  fix: Check the key provider in vCenter, or use a policy without encryption.

- id: operation-store
  driver:
    error occurred while getting CreateVolume task details: 3.0-3.7
  checks: [rbac]
  cause: The driver cannot read its own record of the operation.
  evidence: The CRD CnsVolumeOperationRequest was deleted, or the driver may not use it.
  fix: Restart the controller, which creates the CRD again.
  run: restart-controller

- id: pv-lost
  others:
    Bound claim has lost its: Kubernetes
    Two claims are bound to the same volume: Kubernetes
  cause: The PVC's PV was deleted, or is bound to another PVC.
  evidence: The PVC's phase is Lost.
  fix: Look for the disk with "volumes --orphans". "volumes --as-pv" brings it back.

- id: pv-mismatch
  others:
    Cannot bind to requested volume: Kubernetes
    already bound to a different claim: Kubernetes
  cause: The PV that the PVC names does not fit it, or is reserved for another PVC.
  evidence: Compare their StorageClass, size, access modes and volumeMode, and the PV's claimRef.
  fix: >-
    Give the PVC and the PV the same StorageClass, size, access modes and volumeMode. Remove a claimRef only from a PV
    whose phase is Released, and whose data is yours.
