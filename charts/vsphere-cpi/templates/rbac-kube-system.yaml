{{- /*
What the CPI needs in kube-system, wherever it runs. It exits unless it may read the API server's
authentication settings. Its lease stays there too, so that an old and a new CPI exclude each other.
*/}}
{{- if include "cpi.enabled" . }}
{{- $system := dict "Chart" .Chart "Release" (dict "Namespace" "kube-system") }}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "vsphere.metadata" (list $system "vsphere-cpi:apiserver-authentication-reader") }}
{{ include "vsphere.binds" (list . "Role" "extension-apiserver-authentication-reader" "cloud-controller-manager") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "vsphere.metadata" (list $system "vsphere-cpi:leader-election") }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cloud-controller-manager]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "vsphere.metadata" (list $system "vsphere-cpi:leader-election") }}
{{ include "vsphere.binds" (list . "Role" "vsphere-cpi:leader-election" "cloud-controller-manager") }}
{{- end }}
