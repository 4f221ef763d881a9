# Distributions, in the order of detection: the first with a matching sign wins.
# A key that a row leaves out comes from "defaults".
defaults:
  cpiNamespace: kube-system
  csiNamespace: vmware-system-csi
  kubeletDir: /var/lib/kubelet
  nodeDeletion: true
  controlPlaneOnly: true
  # Only the key is matched, because the value is "" on some distributions and "true" on others.
  controlPlaneLabels:
    - node-role.kubernetes.io/control-plane
    - node-role.kubernetes.io/controlplane
    - node-role.kubernetes.io/master
  externalProvider: start the kubelet with --cloud-provider=external

distributions:
  - name: openshift
    title: OpenShift
    signs: {apiGroups: [config.openshift.io]}
    unsupported:
      cause: its operators install and reconcile both drivers
      fix: configure them through the cluster's Infrastructure and ClusterCSIDriver objects

  - name: rke2
    title: RKE2
    signs: {versionSuffix: +rke2, nodeAnnotation: rke2.io/node-args}
    csiNamespace: kube-system
    nodeDeletion: false
    pspClusterRole: system-unrestricted-psp-role
    snapshotControllerSince: "1.25"
    externalProvider: >-
      set "cloud-provider-name: external" on every node and "disable-cloud-controller: true" on servers

  - name: k3s
    title: K3s
    signs: {versionSuffix: +k3s, nodeAnnotation: k3s.io/node-args}
    nodeDeletion: false
    externalProvider: >-
      set "kubelet-arg: cloud-provider=external" on every node and "disable-cloud-controller: true" on servers

  - name: k0s
    title: k0s
    signs: {versionSuffix: +k0s, apiGroups: [k0s.k0sproject.io]}
    kubeletDir: /var/lib/k0s/kubelet
    # Controllers are not Nodes unless they run with --enable-worker.
    controlPlaneOnly: false
    externalProvider: start workers with --enable-cloud-provider

  - name: rke1
    title: RKE1
    signs: {nodeAnnotation: rke.cattle.io/internal-ip, configMap: full-cluster-state}
    kubeletDirByOS:
      Container Linux: /opt/rke/var/lib/kubelet
      Flatcar: /opt/rke/var/lib/kubelet
      RancherOS: /opt/rke/var/lib/kubelet
    externalProvider: 'set "cloud_provider: {name: external}" in cluster.yml'

  - name: talos
    title: Talos
    signs: {osImagePrefix: "Talos ("}
    externalProvider: 'set "cluster.externalCloudProvider.enabled: true" in the machine config, and run talos-vmtoolsd'

  - name: microk8s
    title: MicroK8s
    signs: {nodeLabel: microk8s.io/cluster}
    kubeletDir: /var/snap/microk8s/common/var/lib/kubelet
    controlPlaneLabels: [node.kubernetes.io/microk8s-controlplane]
    externalProvider: add --cloud-provider=external to /var/snap/microk8s/current/args/kubelet

  - name: tanzu
    title: Tanzu
    signs: {versionSuffix: +vmware., namespaces: [tkg-system, vmware-system-tkg, vmware-system-cloud-provider]}
    unsupported:
      cause: it installs and reconciles both drivers itself
      fix: configure them through its management cluster or Supervisor

  - name: kubeadm
    title: kubeadm
    signs: {configMap: kubeadm-config}

  - name: unknown
    title: an unknown distribution
