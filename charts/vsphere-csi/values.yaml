# A comment that starts with "--" documents the key below it; one that starts with a path documents a key
# that has no default. Either goes on in the indented lines below it. "make generate" builds values.schema.json
# and the references from them.
#
# Both charts take the same file, and each ignores the other's keys.

# formatVersion -- The version of this file's format. Optional; the only one is 1.

# -- The vCenters that hold the cluster's nodes. For the CSI driver, several need `topology` and CSI 3.0.
vcenters: []
# vcenters[].server -- Host name or IP address.
# vcenters[].port -- HTTPS port; 443 if not set.
# vcenters[].datacenters -- Every datacenter that holds a node. One inside a folder needs its path: `Folder/Name`.
# vcenters[].username -- The drivers' account, as `name@domain` or `DOMAIN\name`.
# vcenters[].password -- The password itself. Prefer one of the next two keys, or `existingSecret`.
# vcenters[].passwordEnv -- The environment variable that holds the password. Needs the installer.
# vcenters[].passwordFile -- The file that holds the password, relative to this file. Needs the installer.
# vcenters[].cpi -- A separate account for the CPI, with the four keys above. The read-only role is enough.
# vcenters[].csi -- A separate account for the CSI driver, with the same keys.
# vcenters[].ca -- vCenter's CA as PEM text. It survives a certificate renewal. With no CA, thumbprint or `insecure`,
#   the system's roots are used.
# vcenters[].caFile -- The file that holds the CA, relative to this file. Needs the installer.
# vcenters[].thumbprint -- The thumbprint of vCenter's certificate. SHA-1 works everywhere; SHA-256 needs CPI 1.30 and
#   CSI 3.3.
# vcenters[].insecure -- Send the password without verifying vCenter's certificate.

# proxy.https -- The proxy through which the drivers reach vCenter, such as `http://proxy.example.com:3128`, without a
#   login. A vCenter behind it needs a CA, not a thumbprint.
# proxy.noProxy -- Hosts, domains and subnets that the drivers reach directly. The API server is always among them.

# -- The lowest version among the vCenters, such as `7.0U3`. The installer asks vCenter if it is not set; plain Helm
#   needs it for the CSI driver.
vsphereVersion: ""
# -- The Kubernetes version, such as `"1.34"`, instead of asking the cluster.
kubeVersion: ""
# kubeContext -- The kubeconfig's context of this cluster, unless `--kube-context` is given. Plain Helm ignores it.
# -- The distribution, instead of detecting it. `helm install` can tell only RKE2, K3s and k0s, by their version, and
#   `helm template` may tell none.
distribution: ""
# controlPlaneOnly -- Whether the CPI and the CSI controller run only on control-plane nodes. On by default, except on
#   k0s and where the installer finds no such node.

# bootstrap.clusterName -- For `render --for capi` and `rancher`, the name of the Cluster object. By default it is
#   `clusterID`. Plain Helm ignores it.
# bootstrap.namespace -- The namespace of that Cluster. By default it is `default`, and `fleet-default` for Rancher.

# externalSecrets.store -- For `render --secrets external`, the name of the store, by default `vsphere`. Plain Helm
#   ignores it.
# externalSecrets.storeKind -- The kind of that store, by default `ClusterSecretStore`.
# externalSecrets.key -- The store's entry that holds the login, by default `vsphere`.
# externalSecrets.usernameProperty -- The entry's property with the user's name, by default `username`.
# externalSecrets.passwordProperty -- The entry's property with the password, by default `password`.

topology:
  # -- The tag category of regions. With `zone`, it makes the CPI label nodes. Any category turns on the CSI driver's
  #   topology.
  region: ""
  # -- The tag category of zones.
  zone: ""
  # -- Further tag categories for the CSI driver, up to five in all.
  categories: []
  # -- The CSI driver's node label for a category, if not `topology.csi.vmware.com/CATEGORY`. For keeping an old
  #   install's keys; needs one vCenter, `region`, `zone` and no further category.
  labels: {}

# -- Kustomize patches for the rendered objects. Need the installer.
patches: []
# patches[].patch -- A strategic merge patch or a JSON patch, as text.
# patches[].target -- The objects to patch, as in a kustomization. A patch that matches nothing is an error.
# patches[].target.group -- API group.
# patches[].target.version -- API version.
# patches[].target.kind -- Kind.
# patches[].target.name -- Name, as a regular expression.
# patches[].target.namespace -- Namespace, as a regular expression.
# patches[].target.labelSelector -- Label selector.
# patches[].target.annotationSelector -- Annotation selector.

images:
  # -- A registry, with an optional path, that replaces the host of every image.
  registry: ""
  # -- Names of pull Secrets in the driver's namespace.
  pullSecrets: []
  # -- The pull policy of every container.
  pullPolicy: IfNotPresent
  # -- The CSI driver's image.
  driver:
    # -- Replaces the profile's repository.
    repository: ""
    # -- Replaces the profile's tag. For `cpi` and `driver`, a tag that is a version also selects that version's
    #   settings.
    tag: ""
    # -- Pins the image: `sha256:…`.
    digest: ""
  # -- The syncer's image.
  syncer: {repository: "", tag: "", digest: ""}
  # -- The image of csi-provisioner.
  provisioner: {repository: "", tag: "", digest: ""}
  # -- The image of csi-attacher.
  attacher: {repository: "", tag: "", digest: ""}
  # -- The image of csi-resizer.
  resizer: {repository: "", tag: "", digest: ""}
  # -- The image of csi-snapshotter.
  snapshotter: {repository: "", tag: "", digest: ""}
  # images.snapshotController -- The image of the snapshot controller.
  # -- The image of node-driver-registrar.
  registrar: {repository: "", tag: "", digest: ""}
  # -- The image of liveness-probe.
  livenessProbe: {repository: "", tag: "", digest: ""}

# -- Names this cluster's volumes in vCenter. Required for the CSI driver; at most 64 bytes, unique per vCenter, and
#   never to be changed.
clusterID: ""

# -- The StorageClasses. With none, there is `csi.builtinClass`.
storageClasses: []
# storageClasses[].name -- The StorageClass's name.
# storageClasses[].default -- Make it the cluster's default StorageClass.
# storageClasses[].storagePolicy -- The name of a vSphere storage policy.
# storageClasses[].datastoreURL -- A datastore's URL, not its name: `ds:///vmfs/volumes/…/`, with the final slash.
# storageClasses[].fsType -- The filesystem; ext4 for block volumes if not set.
# storageClasses[].reclaimPolicy -- What happens to a disk when its PVC is deleted; `Delete` if not set.
# storageClasses[].volumeBindingMode -- If not set, `WaitForFirstConsumer` with topology and `Immediate` without.
# storageClasses[].allowVolumeExpansion -- If not set, on wherever the resizer runs.
# storageClasses[].allowedTopologies -- As in a StorageClass. The keys must be the driver's topology labels.
# storageClasses[].mountOptions -- Mount options for its volumes.
# storageClasses[].annotations -- Annotations for the StorageClass.

csi:
  # -- Install the CSI driver. If this is off, the installer leaves one that runs as it is, but `helm upgrade` removes
  #   it.
  enabled: true
  # -- The driver's namespace, instead of the profile's. With plain Helm it must equal `--namespace`.
  namespace: ""
  # -- The driver's version, instead of the profile's. It also selects that line's flags and sidecars.
  version: ""
  # -- Your own Secret in the driver's namespace, with the whole config under the key `csi-vsphere.conf`.
  existingSecret: ""
  # -- Leave `clusterID` out of the driver's config, because the ConfigMap `vsphere-csi-cluster-id` holds it. The
  #   installer detects this.
  generatedClusterID: false
  # -- The kubelet's root directory on Linux nodes, instead of the distribution's. Without it, the installer keeps a
  #   live node plugin's.
  kubeletDir: ""
  # -- Give the node sidecars the SELinux type `spc_t`, so that they may open the driver's socket. The installer detects
  #   this on RKE2 and K3s.
  seLinux: false
  # -- The CSIDriver's `fsGroupPolicy`. `File` applies a pod's `fsGroup` to every volume, also to ReadWriteOncePod ones.
  fsGroupPolicy: ""
  # csi.maxVolumesPerNode -- The most volumes on one node; 59 if not set. More needs vSphere 8.0. CSI 3.7.1 and later
  #   have no such setting.
  # -- Overrides for the driver's feature states, such as `trigger-csi-fullsync: true`.
  featureStates: {}

  builtinClass:
    # -- Create one plain StorageClass when `storageClasses` is empty.
    enabled: true
    # -- Its name.
    name: vsphere-csi
    # -- Make it the default StorageClass. The installer does so if the cluster has no other.
    default: false

  resizer: {}
  # csi.resizer.enabled -- Run csi-resizer. If not set, on from vSphere 7.0.

  snapshots:
    # csi.snapshots.enabled -- If not set, csi-snapshotter runs wherever it can (vSphere 7.0U3, CSI 2.5). `true` also
    #   creates the VolumeSnapshotClass below, and the installer adds the snapshot CRDs and controller if it finds
    #   neither.
    # csi.snapshots.maxPerVolume -- The most snapshots of one volume; the driver's default is 3.
    # csi.snapshots.maxPerVSANVolume -- The same for volumes on vSAN.
    # csi.snapshots.maxPerVVolVolume -- The same for volumes on vVols.
    # csi.snapshots.controller.enabled -- Install the snapshot controller and its CRDs. It is refused beside another
    #   controller. Once it runs, the installer keeps it until this is `false`. It takes its nodes, tolerations and pod
    #   settings from `csi.controller`.
    # csi.snapshots.controller.crds -- Install the CRDs. If not set, they come with the controller, unless the installer
    #   finds someone else's. They are never deleted.
    # csi.snapshots.controller.bundledIsDisabled -- Confirms that RKE2's own snapshot controller is turned off. The
    #   installer detects it.
    class:
      # -- Create a VolumeSnapshotClass when `csi.snapshots.enabled` or `csi.snapshots.controller.enabled` is `true`.
      enabled: true
      # -- Its name.
      name: vsphere-csi
      # -- Make it the default VolumeSnapshotClass.
      default: false
      # -- What happens to a snapshot in vSphere when its object is deleted.
      deletionPolicy: Delete
      # csi.snapshots.class.labels -- Its labels. Velero looks for `velero.io/csi-volumesnapshot-class: "true"`.

  fileVolumes:
    # -- Who may mount ReadWriteMany volumes, which need vSphere 7.0 and vSAN File Service. If empty, anyone may.
    netPermissions: []
    # csi.fileVolumes.netPermissions[].ips -- An address, a range, a subnet or `*`. Overlapping rules must agree.
    # csi.fileVolumes.netPermissions[].permissions -- The access; `READ_WRITE` if not set.
    # csi.fileVolumes.netPermissions[].rootSquash -- Treat root as an anonymous user.

  # csi.migration.datastoreURL -- Where an in-tree StorageClass without `datastore` puts new volumes. Needs CSI 3.0.
  migration: {}

  serviceMonitor:
    # -- Create a ServiceMonitor for the controller's metrics. Needs the Prometheus operator's CRD.
    enabled: false
    # -- How often to scrape.
    interval: 30s
    # -- Labels by which your Prometheus selects it.
    labels: {}

  prometheusRule:
    # -- Create a PrometheusRule with alerts on the controller's metrics. Needs the Prometheus operator's CRD, and
    #   `serviceMonitor` or a scrape of your own that sets the label `namespace`.
    enabled: false
    # -- Labels by which your Prometheus selects it.
    labels: {}

  controller:
    # -- Controller pods. The installer uses one for each control-plane node, up to three.
    replicas: 1
    # -- Requests and limits of each sidecar.
    sidecarResources:
      requests: {cpu: 10m, memory: 32Mi}
    sidecarArgs:
      # -- More arguments for vsphere-syncer.
      syncer: []
      # -- More arguments for csi-provisioner.
      provisioner: []
      # -- More arguments for csi-attacher.
      attacher: []
      # -- More arguments for csi-resizer.
      resizer: []
      # -- More arguments for csi-snapshotter.
      snapshotter: []
    # -- Requests and limits of the driver's own containers.
    resources:
      requests: {cpu: 20m, memory: 64Mi}
    # -- Labels that a node must have. For the CPI and the controller, it lifts the need for a control-plane node.
    nodeSelector: {}
    # -- Replaces the built-in affinity.
    affinity: {}
    # -- Added to the built-in tolerations.
    tolerations: []
    # -- Labels for the pods.
    podLabels: {}
    # -- Annotations for the pods.
    podAnnotations: {}
    # -- The pods' PriorityClass.
    priorityClassName: system-cluster-critical
    # -- Environment of the driver's own containers. An `HTTPS_PROXY` here replaces `proxy.https`, for a login from a
    #   Secret.
    env: []
    # -- More arguments for the driver's container.
    extraArgs: []
    # -- The pods' DNS policy. `Default` is the node's resolver, which works before the cluster's DNS does.
    dnsPolicy: Default
    # -- Entries for the pods' `/etc/hosts`.
    hostAliases: []
    # -- Merged over the pods' built-in security context.
    podSecurityContext: {}
    # -- Merged over the built-in security context of the driver's own containers.
    securityContext: {}
    # -- Log verbosity. From 5, the CSI driver logs at debug level.
    logLevel: 4

  # The keys without a comment are those of the controller.
  node:
    # -- How many node pods, or what percentage, an upgrade replaces at once.
    maxUnavailable: 1
    sidecarResources:
      requests: {cpu: 5m, memory: 16Mi}
    resources:
      requests: {cpu: 10m, memory: 48Mi}
    nodeSelector: {}
    affinity: {}
    tolerations: []
    podLabels: {}
    podAnnotations: {}
    priorityClassName: system-node-critical
    env: []
    extraArgs: []
    dnsPolicy: ClusterFirstWithHostNet
    hostAliases: []
    podSecurityContext: {}
    securityContext: {}
    logLevel: 4

  windows:
    # -- Run the driver on Windows nodes, as HostProcess containers. Needs CSI 3.5.
    enabled: false
    # -- The kubelet's root directory on Windows nodes.
    kubeletDir: 'C:\var\lib\kubelet'
    maxUnavailable: 1
    sidecarResources:
      requests: {cpu: 5m, memory: 16Mi}
    resources:
      requests: {cpu: 10m, memory: 48Mi}
    nodeSelector: {}
    affinity: {}
    tolerations: []
    podLabels: {}
    podAnnotations: {}
    priorityClassName: system-node-critical
    env: []
    extraArgs: []
    dnsPolicy: ClusterFirstWithHostNet
    hostAliases: []
    podSecurityContext: {}
    securityContext: {}
    logLevel: 4
