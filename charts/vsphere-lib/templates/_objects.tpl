{{/* The labels of every object. None changes with a version, so an upgrade's diff stays small. */}}
{{- define "vsphere.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/part-of: vsphere-install
{{- end -}}

{{/* The metadata of a namespaced object: (list $ name). */}}
{{- define "vsphere.metadata" -}}
metadata:
  name: {{ index . 1 }}
  namespace: {{ (index . 0).Release.Namespace | quote }}
  labels: {{- include "vsphere.labels" (index . 0) | nindent 4 }}
{{- end -}}

{{/* The metadata of a cluster-wide object: (list $ name). */}}
{{- define "vsphere.clusterMetadata" -}}
metadata:
  name: {{ index . 1 }}
  labels: {{- include "vsphere.labels" (index . 0) | nindent 4 }}
{{- end -}}

{{/* Annotations for objects that volumes depend on, which Argo CD and Flux must never prune. */}}
{{- define "vsphere.neverPrune" -}}
argocd.argoproj.io/sync-options: Prune=false,Delete=false
kustomize.toolkit.fluxcd.io/prune: disabled
{{- end -}}

{{/* The rest of a binding: (list $ role-kind role-name service-account...). */}}
{{- define "vsphere.binds" -}}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ index . 1 }}
  name: {{ index . 2 }}
subjects:
{{- range slice . 3 }}
  - kind: ServiceAccount
    name: {{ . }}
    namespace: {{ (index $ 0).Release.Namespace | quote }}
{{- end }}
{{- end -}}

{{/*
Lets service accounts use a privileged PodSecurityPolicy: (list $ service-account...).
We ship no policy: a release that holds one cannot be upgraded by Helm once 1.25 has removed the kind,
and a cluster that enforces them has a privileged one for its network plugin.
*/}}
{{- define "vsphere.pspGrant" -}}
{{- $root := first . -}}
{{- if semverCompare "<1.25" $root.Profile.kube -}}
{{- $name := print $root.Chart.Name "-psp" -}}
{{- $role := list $root "Role" $name -}}
{{- with $root.Profile.distribution.pspClusterRole -}}
{{- $role = list $root "ClusterRole" . -}}
{{- else -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "vsphere.metadata" (list $root $name) }}
rules:
  - apiGroups: [policy]
    resources: [podsecuritypolicies]
    verbs: [use]
---
{{ end -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "vsphere.metadata" (list $root $name) }}
{{ include "vsphere.binds" (concat $role (rest .)) }}
{{- end -}}
{{- end -}}
