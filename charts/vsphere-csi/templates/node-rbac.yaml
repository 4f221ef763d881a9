{{- if include "csi.enabled" . }}
apiVersion: v1
kind: ServiceAccount
{{ include "vsphere.metadata" (list . "vsphere-csi-node") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "vsphere.clusterMetadata" (list . "vsphere-csi-node-cluster-role") }}
rules:
  - apiGroups: [cns.vmware.com]
    resources: [csinodetopologies]
    verbs: [create, watch{{ if semverCompare ">=2.5" .Profile.version }}, get, patch{{ end }}]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "vsphere.clusterMetadata" (list . "vsphere-csi-node-cluster-role-binding") }}
{{ include "vsphere.binds" (list . "ClusterRole" "vsphere-csi-node-cluster-role" "vsphere-csi-node") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "vsphere.metadata" (list . "vsphere-csi-node-role") }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "vsphere.metadata" (list . "vsphere-csi-node-binding") }}
{{ include "vsphere.binds" (list . "Role" "vsphere-csi-node-role" "vsphere-csi-node") }}
{{- end }}
