{{- if include "csi.enabled" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: vsphere-csi-node-cluster-role
  labels: {{- include "vsphere.labels" . | nindent 4 }}
rules:
  - apiGroups: [cns.vmware.com]
    resources: [csinodetopologies]
    verbs: [create, watch{{ if semverCompare ">=2.5" .Profile.version }}, get, patch{{ end }}]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get]
{{- end }}
