{{- /* Another installer's CPI, reduced to its names, selectors and config. */ -}}
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{.Account}}, namespace: {{.Namespace}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "system:{{.Account}}"}
rules:
  - {apiGroups: [""], resources: [nodes, nodes/status, secrets], verbs: ["*"]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "system:{{.Account}}"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:{{.Account}}"}
subjects: [{kind: ServiceAccount, name: {{.Account}}, namespace: {{.Namespace}}}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: "servicecatalog.k8s.io:apiserver-authentication-reader", namespace: {{or .ReaderNamespace "kube-system"}}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader}
subjects: [{kind: ServiceAccount, name: {{.Account}}, namespace: {{.Namespace}}}]
{{- if .Secret}}
---
apiVersion: v1
kind: Secret
metadata: {name: {{.Secret}}, namespace: {{.Namespace}}}
stringData: {127.0.0.1.username: {{printf "%q" .User}}, 127.0.0.1.password: {{printf "%q" .Password}}}
{{- end}}
{{- if not .WithoutConfig}}
---
apiVersion: v1
kind: {{if .Secret}}ConfigMap{{else}}Secret{{end}}
metadata: {name: {{.Config}}, namespace: {{.Namespace}}}
{{if .Secret}}data{{else}}stringData{{end}}:
  {{.File}}: |
    global:
      port: {{.Port}}
      thumbprint: "{{.Thumbprint}}"
      {{- if .Secret}}
      secretName: {{.Secret}}
      secretNamespace: {{.Namespace}}
      {{- else}}
      user: {{printf "%q" .User}}
      password: {{printf "%q" .Password}}
      {{- end}}
    vcenter:
      primary: {server: 127.0.0.1, datacenters: [Lab Datacenter]}
    {{.More}}
{{- end}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: {{.Name}}, namespace: {{.Namespace}}}
spec:
  selector: {matchLabels: { {{.Selector}} }}
  template:
    metadata: {labels: { {{.Selector}} }}
    spec:
      serviceAccountName: {{.Account}}
      hostNetwork: true
      tolerations: [{operator: Exists}]
      affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]}]}}}
      containers:
        - name: manager
          image: registry.k8s.io/cloud-pv-vsphere/cloud-provider-vsphere:v{{.Version}}
          args: [--cloud-provider=vsphere, --cloud-config=/etc/cloud/{{.File}}]
          volumeMounts: [{name: config, mountPath: /etc/cloud}]
      volumes:
        - {name: config, {{if .Secret}}configMap: {name: {{.Config}}}{{else}}secret: {secretName: {{.Config}}}{{end}}}
