{{/*
Prints a pod's metadata. Our labels and annotations win over the user's.

  root      the chart's root context
  pod       the workload's values
  labels    the workload's own labels
  checksum  a hash of what the pod reads, so that a change restarts it
*/}}
{{- define "vsphere.podMetadata" -}}
{{- $labels := merge dict .labels (include "vsphere.labels" .root | fromYaml) .pod.podLabels -}}
{{- $annotations := merge (dict "vsphere-install/config-checksum" .checksum) .pod.podAnnotations -}}
metadata:
  labels: {{- toYaml $labels | nindent 4 }}
  annotations: {{- toYaml $annotations | nindent 4 }}
{{- end -}}

{{/*
Prints the settings that every pod spec has.

  root             the chart's root context
  pod              the workload's values
  os               "linux" or "windows"
  tolerations      the built-in tolerations
  securityContext  the built-in security context of the pod, if it has one
*/}}
{{- define "vsphere.podSettings" -}}
dnsPolicy: {{ .pod.dnsPolicy }}
nodeSelector: {{- merge (dict "kubernetes.io/os" .os) .pod.nodeSelector | toYaml | nindent 2 }}
tolerations: {{- concat .tolerations .pod.tolerations | toYaml | nindent 2 }}
priorityClassName: {{ .pod.priorityClassName | quote }}
{{- with .pod.hostAliases }}
hostAliases: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with mergeOverwrite (.securityContext | default dict) (.pod.podSecurityContext | default dict) }}
securityContext: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .root.Values.images.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end -}}

{{/* Prints tolerations for every taint that a known distribution puts on its control plane, as a JSON list. */}}
{{- define "vsphere.controlPlaneTolerations" -}}
[
  {"key": "node-role.kubernetes.io/control-plane", "operator": "Exists"},
  {"key": "node-role.kubernetes.io/controlplane", "operator": "Exists"},
  {"key": "node-role.kubernetes.io/master", "operator": "Exists"},
  {"key": "node-role.kubernetes.io/etcd", "operator": "Exists"},
  {"key": "CriticalAddonsOnly", "operator": "Exists"}
]
{{- end -}}

{{/*
Prints the node affinity of pods that hold vCenter's password. Takes root and pod (the workload's values).
The control plane is required, unless it may have no Node or the user has chosen nodes.
*/}}
{{- define "vsphere.controlPlaneAffinity" -}}
{{- $profile := .root.Profile -}}
nodeAffinity:
  {{- if and $profile.controlPlaneOnly (not .pod.nodeSelector) }}
  requiredDuringSchedulingIgnoredDuringExecution:
    nodeSelectorTerms:
      {{- range $profile.distribution.controlPlaneLabels }}
      - matchExpressions: [{key: {{ . }}, operator: Exists}]
      {{- end }}
  {{- else }}
  preferredDuringSchedulingIgnoredDuringExecution:
    {{- range $profile.distribution.controlPlaneLabels }}
    - weight: 100
      preference: {matchExpressions: [{key: {{ . }}, operator: Exists}]}
    {{- end }}
  {{- end }}
{{- end -}}
