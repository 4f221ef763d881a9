{{- if and (include "csi.enabled" .) (include "vsphere.hasPodSecurityPolicies" .) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Chart.Name }}-psp
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  {{- if .Profile.distribution.pspClusterRole }}
  kind: ClusterRole
  name: {{ .Profile.distribution.pspClusterRole }}
  {{- else }}
  kind: Role
  name: {{ .Chart.Name }}-psp
  {{- end }}
subjects:
  - kind: ServiceAccount
    name: vsphere-csi-controller
    namespace: {{ quote .Release.Namespace }}
  - kind: ServiceAccount
    name: vsphere-csi-node
    namespace: {{ quote .Release.Namespace }}
  {{- if .Profile.snapshotController }}
  - kind: ServiceAccount
    name: vsphere-snapshot-controller
    namespace: {{ quote .Release.Namespace }}
  {{- end }}
{{- end }}
