{{- if include "cpi.enabled" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "vsphere.clusterMetadata" (list . "system:cloud-controller-manager") }}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, update, patch, delete]
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch, update]
  {{- if semverCompare "<1.32" .Profile.version }}
  {{- /* These versions watch Secrets in every namespace. */}}
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "vsphere.clusterMetadata" (list . "system:cloud-controller-manager") }}
{{ include "vsphere.binds" (list . "ClusterRole" "system:cloud-controller-manager" "cloud-controller-manager") }}
{{- end }}
