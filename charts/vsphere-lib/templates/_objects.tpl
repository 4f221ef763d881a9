{{/*
Prints the labels of every object. Takes the root context.
None changes with a version, so an upgrade's diff stays small.
*/}}
{{- define "vsphere.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/part-of: vsphere-install
{{- end -}}

{{/* Prints the annotations of objects that volumes depend on, which Argo CD and Flux must never prune. */}}
{{- define "vsphere.neverPrune" -}}
argocd.argoproj.io/sync-options: Prune=false,Delete=false
kustomize.toolkit.fluxcd.io/prune: disabled
{{- end -}}

{{/*
Prints "true" if the cluster has PodSecurityPolicies, so that the drivers need the right to use a privileged one.
Takes the root context.

The charts ship no policy. Helm cannot upgrade a release that holds one once Kubernetes 1.25 has removed the kind,
and a cluster that enforces policies has a privileged one for its network plugin.
*/}}
{{- define "vsphere.hasPodSecurityPolicies" -}}
  {{- if semverCompare "<1.25" .Profile.kubeVersion -}}
    true
  {{- end -}}
{{- end -}}
