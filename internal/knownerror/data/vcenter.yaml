- id: no-space
  others:
    NoDiskSpace: vCenter
    InsufficientStorageSpace: vCenter
    Insufficient disk space: vCenter
    No space left on device: ESXi
  checks: [datastore-space]
  cause: The datastore does not have enough free space.
  evidence: Its free space in vCenter. On vSAN, a volume needs room for each copy that its policy asks for.
  fix: Free some space, or expand the datastore. "volumes --orphans" lists disks that nothing uses.

- id: disk-too-large
  others:
    FileTooLarge: vCenter
  during: [provision, expand]
  cause: The disk would be larger than the largest file that the datastore allows.
  evidence: The datastore's maximum virtual disk size in vCenter. On NFS, the server sets it.
  fix: Ask for a smaller volume, or use another datastore.

- id: vsan-fault-domains
  others:
    more usable fault domains: vCenter
  cause: The storage policy needs more hosts or fault domains than the vSAN cluster can use now.
  evidence: The error has both numbers. Hosts that are full, down or in maintenance mode do not count.
  fix: Bring those hosts back, or add some. A policy that needs fewer also protects the data less.

- id: datastore-down
  others:
    InaccessibleDatastore: vCenter
    DatastoreNotWritableOnHost: vCenter
    in maintenance mode: vCenter
  checks: [volume-disk, datastore-space]
  cause: A datastore or host that the operation needs is inaccessible, or in maintenance mode.
  evidence: Its state in vCenter.
  fix: In vCenter, make the datastore or host accessible again, or take it out of maintenance mode.

- id: host-disconnected
  driver:
    virtual devices list is empty for the vm: 3.1-3.7
  others:
    HostNotConnected: vCenter
    HostCommunication: vCenter
    Unable to communicate with the remote host: vCenter
    communicating with the remote host: vCenter
  cause: vCenter has lost its connection to the host.
  evidence: The host is disconnected or not responding in vCenter.
  fix: Bring the host back, or let HA restart its VMs elsewhere.

- id: disk-held
  others:
    The resource 'volume' is in use: vCenter
    ResourceInUse: vCenter
    since it is locked: vCenter
    FileLocked: vCenter
  checks: [attachments]
  cause: Another VM has the disk, or a snapshot of a VM includes it.
  evidence: The command volumes shows the VM that holds it. A backup proxy may, or a node that has left the cluster.
  fix: Once that VM no longer uses the disk, detach it there with govc disk.detach.

- id: vm-methods-disabled
  others:
    MethodDisabled: vCenter
    The method is disabled by: vCenter
  during: [attach, expand, snapshot, detach]
  cause: Another product has locked the VM against changes, as backup tools do while they run.
  evidence: The error or vCenter's task names the product.
  fix: Let its job end, and leave the nodes out of VM backups. If the lock stays, have that product release it.

- id: vm-busy
  others:
    fault.TaskInProgress: vCenter
    types.TaskInProgress: vCenter
    ConcurrentAccess: vCenter
  passing: true
  cause: Another task is changing the VM or the disk.
  evidence: vCenter's running tasks, such as a migration, a snapshot or a consolidation.
  fix: Let that task end. The driver tries again by itself.

- id: not-registered
  others:
    CnsNotRegisteredFault: vCenter
    is not registered as a CNS volume: vCenter
    is not a CNS volume: vCenter
  driver:
    not found in QueryVolume: 2.0-3.7
    CNS query volume failed to find the volume: 3.0-3.7
    cns query volume did not return the volume: 2.4-3.7
    failed to find volume by querying volumeID: 2.0-3.7
  checks: [cluster-id-unique, cluster-id, volume-disk]
  cause: vCenter does not have the disk among its registered volumes.
  evidence: >-
    Another cluster with the same ID has unregistered it, a second PV with its handle was deleted, the cluster ID is
    longer than 64 characters, or the VMs have moved to another vCenter.
  fix: Remove that cause. Then restart the controller, whose syncer registers the disks that still exist.
  run: restart-controller

- id: disk-not-found
  others:
    Failed to retrieve datastore for vol: vCenter
    .vmdk was not found: vCenter
    vim.fault.NotFound: vCenter
    types.NotFound: vCenter
    FileNotFound: vCenter
    The object or item referred to could not be found: vCenter
  driver:
    not found. Cannot expand volume: 2.0-3.7
  during: [attach, expand, snapshot, detach, delete]
  checks: [volume-disk]
  cause: vCenter does not find the disk where it has recorded it.
  evidence: The disk was deleted, alone or with a VM, or Storage vMotion has moved it along with a VM.
  fix: >-
    Look for its VMDK in the datastores. If it is there, have vCenter reconcile that datastore's disks with
    govc disk.ls -R. If not, restore the data from a backup.

- id: vm-deleted
  others:
    has already been deleted or has not been completely created: vCenter
    "ServerFaultCode: ManagedObjectNotFound": vCenter
  checks: [vsphere-version, node-vm]
  cause: The driver asks for an object that vCenter does not have, usually the VM of a node that was replaced.
  evidence: The error names the object. vCenter on Windows gives it for every volume.
  fix: Delete any node whose VM is gone, and restart the controller, which remembers VMs.
  run: restart-controller

- id: datacenter-unknown
  others:
    "datacenter '": govmomi
  during: [start, provision, attach, expand, snapshot, detach, delete]
  when: {also: "' not found"}
  checks: [datacenters]
  cause: The driver does not find a datacenter that its config names.
  evidence: The name is wrong, lacks the path of its folder, or has a comma. Or the account may not read the datacenter.
  fix: Correct datacenters in the config, and let the account read each of them.

- id: node-vm-unknown
  driver:
    failed to find VirtualMachine for node: 1.0-3.7
    node wasn't found: 1.0-3.7
    virtual machine wasn't found: 1.0-3.7
  during: [start, provision, attach, expand, snapshot, detach, delete]
  checks: [attachments, node-vm, provider-id, node-initialized, datacenters]
  cause: The driver does not find the node's VM.
  evidence: The VM was deleted or replaced, its datacenter is not listed, or the account may not see it.
  fix: Delete a node whose VM is gone. Otherwise restart that node's plugin, and then the controller.

- id: no-permission
  others:
    NoPermission: vCenter
    Permission to perform this operation was denied: vCenter
  checks: [privileges, vm-readable]
  cause: The driver's account lacks a privilege.
  evidence: vCenter's log names it. A query needs Cns.Searchable on the root, and an attach needs CNS-VM on the VM.
  fix: Grant the roles at the top of the troubleshooting page.

- id: host-too-old
  others:
    vmodl.fault.NotSupported: vCenter
  checks: [esxi-version]
  cause: A host does not support the operation.
  evidence: Some host that mounts the datastore is older than 6.7U3, or than the feature needs.
  fix: Upgrade that host, or unmount the datastore from it.

- id: disk-catalog
  others:
    Failed to get vsan cluster partition status: vCenter
    "Failed to create disk.:Fault cause: vmodl.fault.SystemError": vCenter
  cause: The host could not use the datastore's catalog of disks.
  evidence: vCenter's task "Create a virtual disk object" has the host's reason. On vSAN, see its health.
  fix: Fix the datastore, and make sure that its folders catalog and fcd can be written.

- id: migration-off
  driver:
    volume-migration feature switch is disabled: 2.1-3.7
  checks: [in-tree]
  cause: Kubernetes hands an in-tree volume to the driver, which has migration turned off.
  evidence: Its feature state csi-migration is not true.
  fix: Turn it on.
  change:
    ours: Set csi-migration to true in csi.featureStates
    rancher: Set csiMigration.enabled to true
    upstream: Set csi-migration to "true" in the ConfigMap of feature states

- id: migration-with-vcenters
  driver:
    Migration is not supported on multi vCenter: 3.0-3.7
    volume-migration feature is not supported on Multi-vCenter: 3.0-3.7
  checks: [in-tree]
  cause: The driver serves in-tree volumes only if it has one vCenter.
  evidence: The config has several.
  fix: Use a StorageClass of csi.vsphere.vmware.com, and copy the data over while the config has one vCenter.

- id: volume-vcenter-unknown
  driver:
    failed to get vCenter for the volumeID: 3.0-3.7
    could not get volume manager for the vCenter: 3.0-3.7
  cause: The driver does not know which of its vCenters has the volume.
  evidence: The volume has no CNSVolumeInfo, or that names a vCenter which the config no longer has.
  fix: Give the vCenter its earlier name in the config, and restart the controller.
  run: restart-controller

- id: session-ended
  driver:
    listview is not ready within: 3.4-3.7
    listview not ready: 3.4-3.7
    failure to add task to listview: 3.2-3.7
    nil session obtained from session manager: 2.7-3.7
  others:
    The session is not authenticated: vCenter
    "ServerFaultCode: NotAuthenticated": vCenter
  during: [start, provision, attach, expand, snapshot, detach, delete]
  checks: [login, driver-logs]
  cause: The driver still uses a vCenter session that has ended.
  evidence: The password was changed, or vCenter was restarted.
  fix: Restart the controller.
  run: restart-controller

- id: login-rejected
  others:
    incorrect user name or password: vCenter
  during: [start, provision, attach, expand, snapshot, detach, delete]
  checks: [login, secret-current, config-syntax]
  cause: vCenter rejects the driver's login.
  evidence: The password in its Secret is wrong or has expired, or the account is locked.
  fix: Correct the password, wait until the account is unlocked, and restart the controller.

- id: certificate-untrusted
  others:
    "x509: ": Go
    thumbprint does not match: govmomi
  when: {also: /sdk}
  checks: [certificate, proxy]
  cause: The driver does not trust vCenter's certificate.
  evidence: The certificate was renewed or has expired, or a proxy presents its own.
  fix: Give the driver vCenter's present CA, and restart the controller.

- id: tag-service-down
  others:
    "/cis/session: 503": vCenter
  during: [start, provision]
  cause: vCenter's REST API is down, through which the driver reads tags.
  evidence: The service vmware-vapi-endpoint does not run.
  fix: Start it on the vCenter appliance.

- id: vcenter-service-down
  others:
    "/vsanHealth\": 503": vCenter
    "/sdk\": 503": vCenter
    "/pbm\": 503": vCenter
    Failed to initialize FcdService: vCenter
  checks: [driver-logs]
  cause: A service of vCenter is down.
  evidence: The error tells which. /vsanHealth is vmware-vsan-health, and /pbm and FcdService are vmware-sps.
  fix: Start it on the vCenter appliance. The driver needs both, even without vSAN.

- id: proxy-refuses
  others:
    "/sdk\": proxyconnect": Go
    "/sdk: proxyconnect": Go
    "/sdk\": Proxy Authentication Required": Go
    "/sdk\": Forbidden": Go
    "/sdk\": Service Unavailable": Go
    "/sdk\": Bad Gateway": Go
  during: [start, provision, attach, expand, snapshot, detach, delete]
  checks: [proxy]
  cause: The driver calls vCenter through a proxy, which is down or does not let it through.
  evidence: The container has HTTPS_PROXY, and NO_PROXY does not cover the vCenter's name as the config has it.
  fix: Add that name to NO_PROXY.

- id: handshake-hangs
  others:
    "/sdk\": net/http: TLS handshake timeout": Go
    "/sdk: net/http: TLS handshake timeout": Go
  during: [start, provision, attach, expand, snapshot, detach, delete]
  checks: [pod-network, proxy]
  cause: The pod connects to vCenter, and the TLS handshake does not end.
  evidence: The pod network's MTU is too large for the path, a firewall drops the session, or vCenter is overloaded.
  fix: Run "verify", which tries the connection from a pod. If only pods fail, lower the pod network's MTU.

- id: vcenter-name-unresolved
  others:
    "/sdk\": dial tcp: lookup": Go
    "/sdk: dial tcp: lookup": Go
    "/vsanHealth\": dial tcp: lookup": Go
  during: [start, provision, attach, expand, snapshot, detach, delete]
  checks: [pod-network, proxy]
  cause: The pod cannot resolve vCenter's name.
  evidence: The name is wrong, only the nodes' /etc/hosts has it, or the DNS server in the error is down or lacks it.
  fix: Make sure that the cluster's DNS runs and forwards to a server that knows the name, or give the pod hostAliases.

- id: vcenter-unreachable
  others:
    "/sdk\": dial tcp": Go
    "/sdk: dial tcp": Go
    "/vsanHealth\": dial tcp": Go
  during: [start, provision, attach, expand, snapshot, detach, delete]
  checks: [pod-network, proxy]
  cause: The controller's pod cannot reach vCenter.
  evidence: vCenter is down, or the pod's DNS, a network policy or a firewall is in the way.
  fix: Run "verify", which tries the connection from a pod like the controller's.

- id: webhook-down
  others:
    failed calling webhook: Kubernetes
  checks: [webhook]
  cause: An admission webhook does not answer, so the API server refuses to change the volume's objects.
  evidence: The error names it. Its pod is down, its certificate has expired, or it was removed but is still registered.
  fix: Fix that webhook. If its program has been uninstalled, delete its webhook configuration too.

- id: disk-unusable
  others:
    retrieveVStorageObject: vCenter
    Failed to add disk: ESXi
  vague: true
  checks: [volume-disk]
  cause: The host cannot open the disk. Users have found it moved to another datastore, or attached to another VM.
  evidence: The command volumes shows its datastore, and the VM that holds it.
  fix: Have vCenter reconcile the datastore's disks with govc disk.ls -R, or take the disk off the other VM.

- id: driver-ended
  others:
    "error reading from server: EOF": gRPC
    transport is closing: gRPC
  passing: true
  vague: true
  cause: The driver's container has ended in the middle of the call.
  evidence: It has restarted, and the log of its previous run says why.
  fix: Fix that crash.
  run: controller-log

- id: volume-locked
  others:
    code = Aborted desc = pending: the driver's CSI library
  passing: true
  vague: true
  cause: An earlier call for this volume still runs in the driver.
  evidence: Its task is in vCenter's list. Without X_CSI_SERIAL_VOL_ACCESS_TIMEOUT, the next call does not wait for it.
  fix: Look at vCenter's running tasks. If the driver is older than 2.1.1, upgrade it.
  run: controller-log

- id: task-timeout
  driver:
    before response from CNS: 3.0-3.7
  others:
    context deadline exceeded: the sidecars
  passing: true
  vague: true
  cause: The call has outlasted the sidecar's time limit.
  evidence: A task for the volume is stuck in vCenter, or the controller's pod cannot reach vCenter.
  fix: >-
    Look at vCenter's running tasks. Restarting its service vmware-sps has freed stuck ones. The controller's log may
    say more.
  run: controller-log

- id: disk-task-failed
  others:
    VSLM task failed: vCenter
  during: [provision, expand, snapshot, detach, delete]
  vague: true
  checks: [vm-snapshots]
  cause: A task on the disk has failed in vCenter, which does not pass its reason on.
  evidence: vCenter's list of recent tasks has it, in the task for a virtual disk object at the same time.
  fix: Read that task's error. Users have found snapshots of the VM, encryption and lack of space there.
