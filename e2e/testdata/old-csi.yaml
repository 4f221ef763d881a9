{{- /* Another installer's CSI driver, reduced to its names, selectors and config. */ -}}
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: csi.vsphere.vmware.com}
spec: {attachRequired: true, podInfoOnMount: false}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: vsphere-csi-controller, namespace: {{.Namespace}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: vsphere-csi-controller-binding}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: vsphere-csi-controller, namespace: {{.Namespace}}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: internal-feature-states.csi.vsphere.vmware.com, namespace: {{.Namespace}}}
data: {multi-vcenter-csi-topology: "true", retired-feature: "true"}
---
apiVersion: v1
kind: Secret
metadata: {name: {{.Config}}, namespace: {{.Namespace}}}
stringData:
  csi-vsphere.conf: {{if .Folded}}>{{else}}|{{end}}
    [Global]
    {{- if .ClusterID}}
    cluster-id = "{{.ClusterID}}"
    {{- end}}
    thumbprint = "{{.Thumbprint}}"
    [VirtualCenter "127.0.0.1"]
    port = "{{.Port}}"
    user = {{printf "%q" .User}}
    password = {{printf "%q" .Password}}
    datacenters = "Lab Datacenter"
    {{.More}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: vsphere-csi-sc, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: csi.vsphere.vmware.com
parameters: {storagepolicyname: Gold}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: vsphere-csi-controller, namespace: {{.Namespace}}}
spec:
  replicas: {{or .Replicas 1}}
  strategy: {rollingUpdate: {maxUnavailable: 1, maxSurge: 0}}
  selector: {matchLabels: { {{.Selector}} }}
  template:
    metadata: {labels: { {{.Selector}} }}
    spec:
      serviceAccountName: vsphere-csi-controller
      tolerations: [{operator: Exists}]
      affinity:
        nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]}]}}
        podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: { {{.Selector}} }}}]}
      containers:
        - {name: csi-attacher, image: "registry.k8s.io/sig-storage/csi-attacher:v4.3.0"}
        - {name: csi-resizer, image: "registry.k8s.io/sig-storage/csi-resizer:v1.8.0"}
        - name: vsphere-csi-controller
          image: registry.k8s.io/csi-vsphere/driver:v{{.Version}}
          args: [--fss-name=internal-feature-states.csi.vsphere.vmware.com, --fss-namespace=$(CSI_NAMESPACE)]
          env: [{name: X_CSI_MODE, value: controller}, {name: VSPHERE_CSI_CONFIG, value: /etc/cloud/csi-vsphere.conf}, {name: LEFT_OVER, value: "1"}]
          volumeMounts: [{name: config, mountPath: /etc/cloud}]
        - {name: csi-provisioner, image: "registry.k8s.io/sig-storage/csi-provisioner:v3.5.0"}
      volumes: [{name: config, secret: {secretName: {{.Config}}}}]
{{- range .NodePlugins}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: {{.Name}}, namespace: {{$.Namespace}}}
spec:
  selector: {matchLabels: { {{.Selector}} }}
  template:
    metadata: {labels: { {{.Selector}} }}
    spec:
      serviceAccountName: vsphere-csi-controller
      hostNetwork: true
      nodeSelector: {kubernetes.io/os: {{.OS}}}
      tolerations: [{operator: Exists}]
      containers:
        - name: vsphere-csi-node
          image: registry.k8s.io/csi-vsphere/driver:v{{$.Version}}
          env: [{name: X_CSI_MODE, value: node}]
          ports: [{containerPort: 9808}]
{{- end}}
