{{- /* The Lease stays in kube-system wherever the CPI runs, so that an old and a new CPI exclude each other. */}}
{{- if include "cpi.enabled" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: vsphere-cpi:leader-election
  namespace: kube-system
  labels: {{- include "vsphere.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cloud-controller-manager]
    verbs: [get, update]
{{- end }}
