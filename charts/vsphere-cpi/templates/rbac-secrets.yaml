{{- if and (include "cpi.enabled" .) (semverCompare ">=1.32" .Profile.version) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "vsphere.metadata" (list . "vsphere-cpi:secrets") }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "vsphere.metadata" (list . "vsphere-cpi:secrets") }}
{{ include "vsphere.binds" (list . "Role" "vsphere-cpi:secrets" "cloud-controller-manager") }}
{{- end }}
