- id: registrar-path
  others:
    "csi.vsphere.vmware.com/csi.sock: connect: no such file or directory": the kubelet
    kubelet-registration-path is a required parameter: node-driver-registrar
  checks: [kubelet-dir]
  cause: The kubelet finds no socket at the path that the registrar gives it.
  evidence: The registrar's --kubelet-registration-path is not the socket's path on the node.
  fix: Make that path and the node plugin's hostPaths all begin with the kubelet's directory.

- id: socket-denied
  others:
    "csi.sock: connect: permission denied": the sidecars
    "csi.sock: bind: permission denied": Linux
  cause: The container may not open the driver's socket.
  evidence: The pod's containers run as different users, or SELinux logs a denial on the node.
  fix: Remove runAsUser from the pod's securityContext. Under SELinux, let the sidecars use the socket.
  change:
    ours: Remove runAsUser from podSecurityContext, or set csi.seLinux to true
    upstream: Give all containers of the pod one user, and under SELinux the type spc_t

- id: no-login
  driver:
    username is missing: 1.0-3.4, 3.7
    password is missing: 1.0-3.4, 3.7
    vcConfig.User is empty: 1.0-3.4, 3.7
    vcConfig.Password is empty: 1.0-3.4, 3.7
  checks: [config-values, config-syntax]
  cause: The driver's config has no user, or no password.
  evidence: user or password is empty under both [Global] and [VirtualCenter].
  fix: Put the login back into the config's Secret.

- id: config-key
  driver:
    "file not found), reading config params from env": 2.4-3.7
  others:
    "csi-vsphere.conf: no such file or directory": Linux
  checks: [config-present]
  cause: The driver finds no config file.
  evidence: The mounted Secret has no key csi-vsphere.conf, as when it was made from a file of another name.
  fix: Create the Secret again, with the key csi-vsphere.conf.

- id: unnamed-vcenter
  driver:
    does not have the VirtualCenter IP address specified: 1.0-3.7
  checks: [config-values]
  cause: A [VirtualCenter] section has no name.
  evidence: The section's header lacks the vCenter's name in quotes.
  fix: Write it as [VirtualCenter "vcenter.example.com"].

- id: no-vcenter
  driver:
    no Virtual Center hosts defined: 1.0-3.7
  checks: [config-present, config-syntax, config-values]
  cause: The driver finds no vCenter in its config.
  evidence: The config is empty, or has no section for a vCenter in a syntax that the driver reads.
  fix: Add one. The CSI driver reads only INI, as in [VirtualCenter "vcenter.example.com"]. The CPI also reads YAML.

- id: vcenter-as-url
  others:
    "https://[https://": Go
    "https://[http://": Go
    ":443]:443": Go
  cause: The vCenter's name in the config has a scheme or a port, and the driver adds its own.
  evidence: The error has the name in square brackets.
  fix: Write only the host name there, and any other port than 443 under the key port.

- id: other-flavor
  driver:
    unrecognized value set for CLUSTER_FLAVOR: 2.1-3.7
    no Supervisor Cluster endpoint defined in Guest Cluster config: 2.0-3.7
  cause: The container is set up for a cluster of vSphere with Tanzu, or for an unknown kind of cluster.
  evidence: Its variable CLUSTER_FLAVOR is set, and is not VANILLA.
  fix: Unless a Supervisor manages this cluster, use the driver's manifests for vanilla Kubernetes.

- id: bad-net-permission
  driver:
    invalid value for Permissions under NetPermission: 2.0-3.7
  checks: [config-values]
  cause: A [NetPermissions] section has an unknown permission.
  evidence: Its permissions is none of READ_WRITE, READ_ONLY and NO_ACCESS.
  fix: Set permissions to READ_WRITE, READ_ONLY or NO_ACCESS, in capitals.

- id: vcenters-without-topology
  driver:
    topology-categories to be specified for multi vCenter deployment: 3.0-3.7
    accessibility requirements cannot be nil for a multi-VC environment: 3.0-3.7
  during: [start, provision]
  checks: [topology-flags, config-values]
  cause: The config has several vCenters, which the driver serves only with topology.
  evidence: "[Labels] has no topology-categories, or csi-provisioner has its Topology gate off."
  fix: Turn topology on, or keep one vCenter.
  change:
    ours: Set topology
    rancher: Set vCenter.labels.topologyCategories and topology.enabled
    upstream: Set topology-categories under [Labels], and give csi-provisioner --feature-gates=Topology=true

- id: too-many-vcenters
  driver:
    max 5 vCenters are supported: 3.0-3.7
  checks: [config-values]
  cause: The driver serves five vCenters at most.
  evidence: The config has more [VirtualCenter] sections.
  fix: Remove the vCenters that have no nodes.

- id: bad-topology-config
  driver:
    zone and region parameters should be skipped when topologyCategories: 2.4-3.7
    maximum limit of topology categories exceeded: 2.4-3.7
    unrecognised topology label: 2.4-3.7
    missing zone or region information in vSphere CSI config: 2.4-3.7
  checks: [config-values]
  cause: The driver refuses the topology in its config.
  evidence: >-
    [Labels] mixes topology-categories with zone or region, has only one of zone and region, or has more than five
    categories; or a [TopologyCategory] has a label outside Kubernetes' and the driver's domains.
  fix: Correct the section. Keep the kind of key that the existing PVs were made with.

- id: vcenter-too-old
  driver:
    the minimum supported vCenter is: 1.0-3.7
  checks: [vsphere-version]
  cause: vCenter is older than 6.7U3.
  evidence: vCenter's version.
  fix: Upgrade vCenter.

- id: vcenter-without-file-service
  driver:
    vSAN file service is not supported in one or more vCenter: 3.2-3.7
  checks: [vsphere-version]
  cause: From 3.2 the driver does not start with a vCenter 6.7, even if no file volume is wanted.
  evidence: One of its vCenters is older than 7.0. Whether vSAN File Service is turned on plays no part.
  fix: Upgrade that vCenter, or use a driver before 3.2.

- id: ca-unreadable
  driver:
    failed to load CA file: 1.0-3.7
  checks: [certificate]
  cause: The driver cannot read the file that ca-file names.
  evidence: The file is not mounted in both the driver's and the syncer's container, or is not PEM.
  fix: Mount the CA, as PEM, in both vsphere-csi-controller and vsphere-syncer.

- id: certificate-login
  driver:
    failed to load X509 key pair: 1.0-3.7
    failed to issue SAML token: 1.0-3.7
  cause: The config's user and password hold a certificate and its key, with which the driver cannot log in.
  evidence: The pair is not PEM or does not match, or single sign-on does not know the certificate.
  fix: Renew the pair, or use a user name and a password.

- id: cluster-id-unwritten
  driver:
    Failed to create the immutable ConfigMap: 3.0-3.7
  checks: [rbac]
  cause: The driver has generated a cluster ID, and cannot store it in its ConfigMap.
  evidence: The config has no cluster-id. The line says that the ConfigMap exists, or that this is forbidden.
  fix: >-
    If the ConfigMap exists, another replica created it first, so restart the pod. Otherwise let the controller create
    ConfigMaps.

- id: feature-states-missing
  driver:
    failed to fetch configmap: 2.1-3.7
    This is a system resource, kindly restore it: 2.3-3.7
  checks: [versions, rbac]
  cause: The container cannot read the ConfigMap of feature states.
  evidence: The line ends with the API server's answer, or with the reason why there was none.
  fix: >-
    If the ConfigMap is not found, apply it again where --fss-name and --fss-namespace point. If the API server does
    not answer, fix the pod network on that node.

- id: no-token
  others:
    "/serviceaccount/token: no such file or directory": client-go
  cause: The pod has no token for the API server.
  evidence: The pod or its ServiceAccount has automountServiceAccountToken false, as hardened clusters often do.
  fix: Set automountServiceAccountToken to true in the pod's spec.

- id: crd-api-removed
  others:
    "CRD with err: the server could not find the requested resource": Kubernetes
  when: {before: "2.4"}
  checks: [versions, kubernetes-version]
  cause: Before 2.4, the driver creates its CRDs through an API that Kubernetes 1.22 has removed.
  evidence: The API server does not serve apiextensions.k8s.io/v1beta1.
  fix: Upgrade the driver.

- id: sidecar-api-removed
  others:
    "*v1beta1.VolumeAttachment: the server could not find": csi-attacher
    "*v1beta1.CSINode: the server could not find": the sidecars
  checks: [versions, kubernetes-version]
  cause: The sidecar uses an API that Kubernetes 1.22 has removed, and so does no work.
  evidence: csi-attacher is older than 3.0, or csi-provisioner is older than 2.0.
  fix: Upgrade the driver together with its sidecars and its roles.

- id: other-namespace
  others:
    in the namespace "vmware-system-csi": Kubernetes
  during: [start, provision, attach, expand, snapshot, detach, delete]
  when: {also: "system:serviceaccount:kube-system:"}
  cause: The driver runs in kube-system, and still looks for its own objects in vmware-system-csi.
  evidence: From 2.3 that namespace is the default of --fss-namespace, --supervisor-fss-namespace and CSI_NAMESPACE.
  fix: >-
    Set --fss-namespace, --supervisor-fss-namespace and CSI_NAMESPACE to the driver's own namespace, in every container
    that has them. Add the right that the error names to its roles. Before 2.4.3, 2.5.3 and 2.6.1, the driver keeps its
    CnsVolumeOperationRequests in vmware-system-csi regardless.

- id: namespace-missing
  others:
    namespaces "vmware-system-csi" not found: Kubernetes
  during: [start, provision, attach, expand, snapshot, detach, delete]
  cause: The driver keeps its own objects in vmware-system-csi, which does not exist.
  evidence: It runs elsewhere, and lacks CSI_NAMESPACE or, in 2.3 and 2.4, --supervisor-fss-namespace.
  fix: >-
    Set CSI_NAMESPACE (in 2.3 and 2.4, --supervisor-fss-namespace) to the driver's own namespace, for both the driver
    and the syncer. Before 2.4.3, 2.5.3 and 2.6.1, the driver keeps its CnsVolumeOperationRequests in vmware-system-csi
    regardless, so upgrade it or create that namespace.

- id: rbac-denied
  others:
    "is forbidden: User \"system:serviceaccount:": Kubernetes
  during: [start, provision, attach, expand, snapshot, detach, delete]
  checks: [rbac, authentication-reader]
  cause: The driver's ServiceAccount lacks a right that its version needs.
  evidence: The error names the verb and the resource. The roles are older than the images, or bind another namespace.
  fix: >-
    Add the verb and the resource that the error names to the driver's ClusterRole, or apply the roles of the driver's
    own version.

- id: file-service-query
  driver:
    failed to query if file service is enabled: 2.0-3.1
  during: [start, provision]
  cause: The driver has failed while it looked for vSAN File Service, as early releases do on a site without vSAN.
  evidence: The line ends with the reason. "object references is empty" means that it found no vSAN cluster to ask.
  fix: Upgrade the driver. If you need file volumes, grant CNS-HOST-CONFIG-STORAGE on the vSAN cluster.

- id: no-compute-cluster
  others:
    cluster '*' not found: govmomi
  during: [start, provision]
  cause: The driver has looked for vSAN clusters in a datacenter in which it sees no cluster at all.
  evidence: The datacenter has only standalone hosts, or the account may not read its clusters.
  fix: Upgrade the driver, or let the account read the clusters.

- id: share-datastore-config
  driver:
    non vSAN datastore specified for: 2.0-3.1
    file service is not enabled on datastore: 2.0-3.1
  cause: targetvSANFileShareDatastoreURLs names a datastore that cannot hold file volumes.
  evidence: That datastore is not vSAN, or its cluster has no File Service.
  fix: Remove the key from the config, unless you use file volumes.

- id: no-endpoint
  driver:
    CSI endpoint cannot be empty: 2.3-3.7
    expecting 'node' or 'controller': 2.3-3.7
    ENV NODE_NAME is not set: 1.0-3.7
  checks: [versions]
  cause: The driver's container lacks a variable that it needs.
  evidence: CSI_ENDPOINT, X_CSI_MODE or NODE_NAME is missing from the pod's spec.
  fix: Use the manifest of the image's own version.

- id: endpoint-syntax
  driver:
    endpoint must be a unix socket: 2.6-3.7
    failed to parse the endpoint: 2.3-2.5
  cause: The driver cannot make a socket's path of CSI_ENDPOINT.
  evidence: The value does not begin with unix://. Before 2.6.2, a Windows path with a drive letter fails too.
  fix: Use the value from the manifest of the image's own version. For Windows nodes, upgrade the driver.

- id: wrong-mode
  others:
    unknown service csi.v1.Controller: gRPC
  during: [start, provision, attach, expand, snapshot, detach, delete]
  cause: The controller's sidecar talks to a driver that runs as a node plugin.
  evidence: The controller's X_CSI_MODE is node, or its socket is in a hostPath that the node plugin uses too.
  fix: Set X_CSI_MODE to controller, and keep the controller's socket in an emptyDir.

- id: port-taken
  others:
    ":9808: bind: address already in use": Linux
    ":9809: bind: address already in use": Linux
  cause: Another program on the node has the port of the container's health check.
  evidence: The pod is on the host's network. The node plugins of many other CSI drivers use port 9808 too.
  fix: >-
    Move the health check or the other program to another port. For the health check, change both the sidecar's flags
    and the probe.

- id: inotify-limit
  others:
    "fsnotify watcher. err=too many open files": Linux
  cause: The node has no inotify instance left, with which the driver would watch its config.
  evidence: The node's processes have used up fs.inotify.max_user_instances, which is 128 by default.
  fix: Raise the sysctl fs.inotify.max_user_instances on the node.

- id: other-architecture
  others:
    exec format error: Linux
  cause: The image is for another processor than the node has, or its layers are damaged on that node.
  evidence: Compare the image's architecture with the node's. A mirror that was filled from an ARM machine does this.
  fix: Copy the image to the mirror with all its platforms, and remove it from the node so that it is pulled again.

- id: windows-off
  driver:
    started on windows node without enabling feature switch: 2.4-3.7
  cause: The node plugin does not run on Windows while the feature state csi-windows-support is off.
  evidence: The ConfigMap of feature states.
  fix: Turn on the feature state csi-windows-support.
  change:
    ours: Set csi-windows-support to true in csi.featureStates
    rancher: Set csiWindowsSupport.enabled to true
    upstream: Set csi-windows-support to "true" in the ConfigMap of feature states

- id: csi-proxy-missing
  others:
    "csi-proxy-filesystem-v1: The system cannot find": Windows
    "csi-proxy-disk-v1: The system cannot find": Windows
    "csi-proxy-volume-v1: The system cannot find": Windows
    "csi-proxy-system-v1alpha1: The system cannot find": Windows
  during: [start, mount]
  cause: CSI Proxy does not run on the Windows node, and the node plugin needs it before 3.5.
  evidence: The node has no named pipe of the name in the error.
  fix: Install CSI Proxy 1.x on the node as a service, and restart the node plugin.

- id: windows-node-id
  others:
    "node:\"VMware-42 ": the driver
    "nodeVM \"VMware-42 ": the syncer
  during: [start, attach, detach]
  when: {since: 2.5.1, before: 2.6.2}
  cause: This driver gives a Windows node its serial number as its ID, and then finds no VM of that UUID.
  evidence: The nodeID in the node's CSINode begins with VMware-.
  fix: Upgrade the driver to 2.5.4, or to 2.6.2 or later.

- id: webhook-unneeded
  driver:
    no features are enabled which requires webhook: 2.1-3.7
  cause: The driver's webhook exits, since none of the feature states that it serves is on.
  evidence: csi-migration and block-volume-snapshot are off in the ConfigMap of feature states.
  fix: Turn on the feature that you want. Or delete the webhook's ValidatingWebhookConfiguration, then its Deployment.

- id: webhook-certificate
  driver:
    "failed to load key pair. certFile": 2.1-3.7
  cause: The driver's webhook cannot read its certificate or its key.
  evidence: The Secret vsphere-webhook-certs lacks a file that the line names, or the two do not match.
  fix: Create that Secret again, and put its CA into the ValidatingWebhookConfiguration.

- id: not-a-vm
  driver:
    failed to get system uuid for node VM: 1.0-3.7
  checks: [node-vm]
  cause: The node plugin cannot read a vSphere VM's UUID from the machine's serial number.
  evidence: On the node, /sys/class/dmi/id/product_serial does not begin with VMware-, or cannot be read.
  fix: Keep the node plugin off machines that are no vSphere VM, and remove any override of the VM's serial number.
  change:
    ours: Set csi.node.affinity
    rancher: Set csiNode.nodeSelector
    upstream: Give the DaemonSet a nodeSelector

- id: node-ends-controller
  driver:
    "csiNodeAdd: failed for node": "3.7"
    "csiNodeUpdate: failed for node": "3.7"
  when: {since: 3.7.1, also: "virtual machine wasn't found"}
  checks: [node-vm, datacenters]
  cause: From 3.7.1 the controller exits if it does not find the VM of even one node.
  evidence: The line names the node. Its VM is gone, its datacenter is not listed, or the account may not see it.
  fix: Delete the node if its VM is gone. Otherwise list its datacenter, and let the account read the VM.

- id: bad-volume-limit
  driver:
    MAX_VOLUMES_PER_NODE set in env variable: 2.3-3.6
  cause: The node plugin refuses its limit of volumes.
  evidence: MAX_VOLUMES_PER_NODE is no number, or is above the limit in the line.
  fix: Set MAX_VOLUMES_PER_NODE to 59 or less.

- id: topology-label-collision
  others:
    detected topology value collision: the kubelet
  cause: The node has a topology label of another zone than its VM is in now.
  evidence: The line has both values. The VM was moved, or its host was tagged anew.
  fix: Move the VM back. Or drain the node, and remove the label.

- id: topology-label-invalid
  others:
    a valid label must be an empty string: Kubernetes
    name part must consist of alphanumeric characters: Kubernetes
  when: {also: error updating Node object with CSI driver node info}
  cause: The name of a topology tag or category cannot be a label of the node.
  evidence: The line has the name. A label takes only letters, digits, dashes, dots and underscores.
  fix: Rename it in vCenter and in the config. Then delete the node's CSINodeTopology, and restart its node plugin.

- id: node-untagged
  driver:
    does not have labels for the following categories: 2.4-3.7
  checks: [topology-tags]
  cause: A topology category has no tag on the node's host, or on the cluster, folder or datacenter above it.
  evidence: The line names the categories. Tags on the VM, its folder or its pool do not count.
  fix: Attach a tag of each to the host, its cluster or its datacenter, and let the account read that object.

- id: node-tagged-twice
  driver:
    duplicate values detected for category: 2.4-3.7
  when: {before: "3.3"}
  checks: [topology-tags]
  cause: The node's host has two tags of one topology category, on itself or above it. Before 3.3 that is an error.
  evidence: The line names the category and both tags, which may be the same tag on two levels.
  fix: Detach one of them. Keep the one that the existing PVs have in their nodeAffinity.

- id: category-unknown
  driver:
    failed to fetch tags for category: 3.1-3.7
  during: [start, provision]
  checks: [topology-tags]
  cause: The driver cannot read a tag category that its config names.
  evidence: The error names it. Every vCenter of the config must have it, and show it to the account.
  fix: Create the category there, or correct its name under [Labels].

- id: node-topology-crd
  others:
    no matches for kind "CSINodeTopology": Kubernetes
  driver:
    timed out while waiting for topology labels to be updated in: 2.4-3.7
  vague: true
  cause: The node plugin waits for an answer from the controller's syncer, which is not working yet.
  evidence: The container vsphere-syncer of the controller is not running, or has not logged in to vCenter.
  fix: Fix the controller. The node plugins then recover by themselves.
  run: controller-log

- id: snapshot-crds-missing
  others:
    failure to ensure CRDs exist during startup: the snapshot controller
  checks: [snapshots]
  cause: The snapshot CRDs are not installed.
  evidence: The API server does not serve snapshot.storage.k8s.io/v1.
  fix: Install the CRDs of the controller's version.

- id: snapshotter-unneeded
  others:
    does not support ControllerCreateSnapshot: csi-snapshotter
    CREATE_DELETE_SNAPSHOT capability is not reported: csi-provisioner
  during: [start, provision]
  checks: [snapshots, versions]
  cause: This driver does not offer snapshots.
  evidence: It is older than 2.4. Or it is 2.4, with block-volume-snapshot off or a vCenter before 7.0U3.
  fix: Upgrade the driver and turn snapshots on, or remove the container csi-snapshotter.

- id: unknown-flag
  others:
    flag provided but not defined: Go
    "unknown flag: ": Go
    unrecognized feature gate: Kubernetes
  checks: [versions]
  cause: The container has a flag or a feature gate that its image does not know.
  evidence: The line names it.
  fix: Remove the flag or the feature gate, or use the image that it was meant for.

- id: port-as-vcenter
  others:
    "lookup 443": Go
  cause: The driver takes the variable VSPHERE_VCENTER_PORT for the name of another vCenter.
  evidence: It is configured by variables, and reads each one that begins with VSPHERE_VCENTER_ as a vCenter.
  fix: Remove that variable, or use a config file.

- id: lease-lost
  others:
    stopped leading: the sidecars and the syncer
  cause: The container could not renew its Lease in time, and has exited.
  evidence: The API server or etcd was slow or unreachable at that time.
  fix: Look at etcd's disk latency and the control plane's load. Longer --leader-election times also help.

- id: api-unreachable
  others:
    "/configmaps/internal-feature-states.csi.vsphere.vmware.com\": dial tcp": Go
    "dial tcp 10.96.0.1:443: i/o timeout": Go
    "dial tcp 10.43.0.1:443: i/o timeout": Go
    "dial tcp 10.233.0.1:443: i/o timeout": Go
    "dial tcp 172.30.0.1:443: i/o timeout": Go
  checks: [proxy]
  cause: The pod cannot reach the API server.
  evidence: Other pods on that node cannot reach the address in the line either.
  fix: Fix the pod network or kube-proxy on that node.

- id: panic-in-tree-pv
  others:
    syncer.csiPVUpdated: Go
  when: {since: "2.2", before: 2.2.2, also: nil pointer dereference}
  cause: This syncer crashes when an in-tree PV changes while migration is on.
  evidence: The cluster has PVs with spec.vsphereVolume.
  fix: Upgrade the driver to 2.2.2 or later.

- id: panic-static-in-tree
  others:
    syncer.podAdded: Go
  when: {since: "2.7", before: "3.0", also: nil pointer dereference}
  cause: This syncer crashes when it fails to register the disk of an in-tree PV that was made by hand.
  evidence: Just above the trace, the log names the PV and has vCenter's reason.
  fix: Fix what vCenter's reason names, such as a wrong volumePath in the PV. Or upgrade the driver to 3.0 or later.

- id: panic-in-tree-pvc
  others:
    syncer.csiPVCUpdated: Go
  when: {since: "3.0", before: 3.0.2, also: nil pointer dereference}
  cause: This syncer crashes when the PVC of a migrated in-tree volume changes.
  evidence: The cluster has PVs with spec.vsphereVolume.
  fix: Upgrade the driver to 3.0.2 or later.

- id: panic-full-sync
  others:
    syncer.fullSyncDeleteVolumes: Go
  when: {since: "3.0", before: 3.0.1, also: nil pointer dereference}
  cause: This syncer crashes when it unregisters a volume that has no PV, if migration is on and no PV is in-tree.
  evidence: The crash comes during a full sync.
  fix: Upgrade the driver to 3.0.1 or later.

- id: panic-disk-mapping
  others:
    syncer.csiGetPVtoBackingDiskObjectIdMapping: Go
  when: {since: "3.0", before: 3.0.2, also: nil pointer dereference}
  cause: This syncer crashes if the feature state pv-to-backingdiskobjectid-mapping is on.
  evidence: The ConfigMap of feature states has both it and multi-vcenter-csi-topology on.
  fix: Turn pv-to-backingdiskobjectid-mapping off, or upgrade the driver to 3.0.2 or later.

- id: panic-unknown-fault
  others:
    volume.ExtractFaultTypeFromVolumeResponseResult: Go
  when: {since: "2.4", before: "3.0", also: nil pointer dereference}
  checks: [volume-disk]
  cause: This driver crashes when vCenter answers with a kind of fault that it does not know.
  evidence: vCenter's recent tasks have the fault. A volume that is not registered there is one such case.
  fix: Upgrade the driver to 3.0 or later, which reports the fault. Then fix that.

- id: panic-no-session
  others:
    volume.setupConnection: Go
  when: {before: "2.7", also: nil pointer dereference}
  cause: This driver crashes if its vCenter session ends just before a call.
  evidence: vCenter was restarted or has ended the session at that time.
  fix: Upgrade the driver to 2.7 or later.

- id: panic-deleted-node
  others:
    cache.DeletedFinalStateUnknown, not *unstructured.Unstructured: Go
  when: {since: "2.4", before: "3.5"}
  cause: This driver crashes if a node was deleted while its watch on the API server was broken.
  evidence: The trace has topoCRDeleted.
  fix: It recovers at its next start. Upgrade the driver to 3.5 or later to avoid that.

- id: driver-panic
  driver:
    Observed a panic and a restart was invoked: 3.1-3.7
  others:
    "panic: runtime error": Go
  vague: true
  cause: The program has crashed on a bug of its own.
  evidence: The log of its previous run has the stack trace, and often an error just above it.
  fix: Fix any error above the trace. Otherwise upgrade to the newest patch release, or report it.
