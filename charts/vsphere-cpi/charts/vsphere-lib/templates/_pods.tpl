{{/* A container's image: (list $ key-under-images default-repository default-version). */}}
{{- define "vsphere.image" -}}
{{- $images := (index . 0).Values.images -}}
{{- $set := get $images (index . 1) -}}
{{- $repository := $set.repository | default (index . 2) -}}
{{- with $images.registry -}}
  {{- $parts := splitList "/" $repository -}}
  {{- /* As for a container runtime, the first part is a host only if it looks like one. */ -}}
  {{- if and (rest $parts) (regexMatch "[.:]|^localhost$" (first $parts)) }}{{ $parts = rest $parts }}{{ end -}}
  {{- $repository = prepend $parts (trimSuffix "/" .) | join "/" -}}
{{- end -}}
{{- $image := printf "%s:%s" $repository ($set.tag | default (print "v" (index . 3))) -}}
image: {{ compact (list $image $set.digest) | join "@" | quote }}
imagePullPolicy: {{ $images.pullPolicy }}
{{- end -}}

{{/* A pod's metadata. Takes root, pod (the workload's values), labels and checksum. Ours win over the user's. */}}
{{- define "vsphere.podMetadata" -}}
metadata:
  labels: {{- merge dict .labels (include "vsphere.labels" .root | fromYaml) .pod.podLabels | toYaml | nindent 4 }}
  annotations: {{- merge dict (dict "vsphere-install/config-checksum" .checksum) .pod.podAnnotations | toYaml | nindent 4 }}
{{- end -}}

{{/* The settings that every pod spec has. Takes root, pod, os, tolerations and, optionally, securityContext. */}}
{{- define "vsphere.podSettings" -}}
dnsPolicy: {{ .pod.dnsPolicy }}
nodeSelector: {{- merge dict (dict "kubernetes.io/os" .os) .pod.nodeSelector | toYaml | nindent 2 }}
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

{{/* Tolerations for every taint that a known distribution puts on its control plane, as a JSON list. */}}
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
The node affinity of pods that hold vCenter's password: (list $ pod). The control plane is required,
unless it may have no Node or the user has chosen nodes.
*/}}
{{- define "vsphere.controlPlaneAffinity" -}}
{{- $profile := (index . 0).Profile -}}
nodeAffinity:
{{- if and $profile.controlPlaneOnly (not (index . 1).nodeSelector) }}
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

{{/* A container's env: (list ours users), each a list. The user's variable replaces ours of that name. */}}
{{- define "vsphere.env" -}}
{{- $set := dict -}}
{{- range index . 1 }}{{ $_ := set $set .name true }}{{ end -}}
{{- $env := list -}}
{{- range index . 0 }}{{ if not (hasKey $set .name) }}{{ $env = append $env . }}{{ end }}{{ end -}}
env: {{ concat $env (index . 1) | default list | toYaml | nindent 2 }}
{{- end -}}

{{/* List items for the user's arguments. */}}
{{- define "vsphere.args" -}}
{{- range . }}
- {{ quote . }}
{{- end }}
{{- end -}}

{{/* Quantities are quoted, so that 1 and "1" render alike. Helm would print a large number with an exponent. */}}
{{- define "vsphere.resources" -}}
resources:
{{- range $kind, $amounts := . }}
  {{ $kind }}:
  {{- range $name, $amount := $amounts }}
    {{ quote $name }}: {{ quote (ternary (toJson $amount) $amount (kindIs "float64" $amount)) }}
  {{- else }} {}
  {{- end }}
{{- else }} {}
{{- end }}
{{- end -}}
