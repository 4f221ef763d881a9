# Every feature that all supported versions have on vSphere 7.0, to lay over a minimal file.
topology: {region: k8s-region, zone: k8s-zone, categories: [rack]}
storageClasses:
  - name: gold
    default: true
    storagePolicy: Gold
    fsType: xfs
    reclaimPolicy: Retain
    mountOptions: [noatime]
    annotations: {example.com/tier: gold}
    allowedTopologies: [{matchLabelExpressions: [{key: topology.csi.vmware.com/k8s-zone, values: [a, b]}]}]
  - {name: local, datastoreURL: "ds:///vmfs/volumes/local/", volumeBindingMode: Immediate, allowVolumeExpansion: false}
images:
  registry: mirror.example.com/k8s
  pullSecrets: [mirror]
  attacher: {digest: "sha256:0000000000000000000000000000000000000000000000000000000000000000"}
x-pod: &pod
  resources: {limits: {cpu: 1, memory: 512Mi}}
  tolerations: [{key: dedicated, operator: Equal, value: infra, effect: NoSchedule}]
  podLabels: {team: storage}
  podAnnotations: {example.com/note: "{{ .Release.Name }} stays text"}
  env: [{name: HTTPS_PROXY, value: "http://proxy.example.com:3128"}]
  hostAliases: [{ip: 192.0.2.5, hostnames: [vc.example.com]}]
  podSecurityContext: {seccompProfile: {type: RuntimeDefault}}
  logLevel: 5
cpi:
  <<: *pod
  nodeDeletion: false
  ipFamilies: [ipv6, ipv4]
  nodes: {internalSubnets: [192.0.2.0/24], externalNetwork: VM Network}
  extraArgs: [--node-status-update-frequency=1m]
csi:
  seLinux: true
  featureStates: {trigger-csi-fullsync: true}
  serviceMonitor: {enabled: true, labels: {release: prometheus}}
  prometheusRule: {enabled: true, labels: {release: prometheus}}
  controller:
    <<: *pod
    replicas: 2
    sidecarArgs: {provisioner: [--worker-threads=20]}
  node:
    <<: *pod
    maxUnavailable: 10%
