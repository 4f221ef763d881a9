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
  # -- The CPI's image.
  cpi:
    # -- Replaces the profile's repository.
    repository: ""
    # -- Replaces the profile's tag. For `cpi` and `driver`, a tag that is a version also selects that version's
    #   settings.
    tag: ""
    # -- Pins the image: `sha256:…`.
    digest: ""

cpi:
  # -- Install the CPI. If this is off, the installer leaves one that runs as it is, but `helm upgrade` removes it.
  enabled: true
  # -- The CPI's namespace, instead of the profile's. With plain Helm it must equal `--namespace`.
  namespace: ""
  # -- The CPI's version, instead of the profile's.
  version: ""
  # -- Your own Secret in the CPI's namespace, with the keys `SERVER.username` and `SERVER.password` for each vCenter
  #   and no others.
  existingSecret: ""
  # cpi.nodeDeletion -- Delete a NotReady node whose VM is gone. On by default, except on RKE2 and K3s.
  # -- Address families for nodes, in order of preference: `ipv4`, `ipv6` or both. IPv4 if empty.
  ipFamilies: []
  nodes:
    # -- Subnets from which to take a node's InternalIP.
    internalSubnets: []
    # -- Subnets from which to take a node's ExternalIP.
    externalSubnets: []
    # -- Subnets never to use as InternalIP, such as a virtual IP's. Needs CPI 1.22.8.
    excludeInternalSubnets: []
    # -- Subnets never to use as ExternalIP. Needs CPI 1.22.8.
    excludeExternalSubnets: []
    # -- The VM network from which to take the InternalIP, if no subnet matches.
    internalNetwork: ""
    # -- The VM network from which to take the ExternalIP, if no subnet matches.
    externalNetwork: ""

  # -- Requests and limits of the driver's own containers.
  resources:
    requests: {cpu: 200m, memory: 64Mi}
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
  priorityClassName: system-node-critical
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
  logLevel: 2
