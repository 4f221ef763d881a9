{{- /* This Role stands in where the distribution has no ClusterRole for its privileged PodSecurityPolicy. */}}
{{- if and (include "csi.enabled" .) (include "vsphere.hasPodSecurityPolicies" .) }}
{{- if not .Profile.distribution.pspClusterRole }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Chart.Name }}-psp
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
rules:
  - apiGroups: [policy]
    resources: [podsecuritypolicies]
    verbs: [use]
{{- end }}
{{- end }}
