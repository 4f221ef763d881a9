{{/*
Creates .Profile, which holds all that the templates derive from the values. Takes the root context.
Package profiles chooses the versions, in Go, and the charts only look its answers up.

A wrong value is noted with "vsphere.refuse" and replaced by a usable one, so that one run reports every problem.

It sets these keys, and each chart adds its own:

  table             the whole look-up, from _lookup.tpl
  problems          what "vsphere.refuse" has noted
  kubeVersion       the cluster's version, as three numbers
  minor             the look-up's row for that Kubernetes minor
  distribution      the look-up's row for the distribution
  vsphereVersion    the vSphere version as the user wrote it, or ""
  vsphere           the look-up's row for that version
  controlPlaneOnly  whether the pods that hold a password must run on the control plane
*/}}
{{- define "vsphere.resolveProfile" -}}
  {{- $table := include "vsphere.lookup" . | fromJson -}}
  {{- $_ := set . "Profile" (dict "table" $table "problems" list) -}}

  {{- $kubeVersion := .Values.kubeVersion | default .Capabilities.KubeVersion.Version -}}
  {{- include "vsphere.resolveKubernetes" (dict "root" . "kubeVersion" $kubeVersion) -}}
  {{- include "vsphere.resolveDistribution" (dict "root" . "kubeVersion" $kubeVersion) -}}
  {{- include "vsphere.resolveVSphere" . -}}
{{- end -}}

{{/* Sets .Profile.kubeVersion and .Profile.minor. Takes root and kubeVersion, the cluster's full version. */}}
{{- define "vsphere.resolveKubernetes" -}}
  {{- $profile := .root.Profile -}}
  {{- $version := include "vsphere.coreVersion" .kubeVersion -}}

  {{- $minor := include "vsphere.rowFor" (dict "rows" $profile.table.minors "version" $version) | fromJson -}}
  {{- if not $minor -}}
    {{- $minor = first $profile.table.minors -}}
    {{- include "vsphere.refuse" (dict "root" .root "key" "kubeVersion"
          "cause" (printf "Kubernetes %s is not supported" .kubeVersion)
          "fix" (printf "upgrade it to %s or later" $minor.name)) -}}
  {{- end -}}

  {{- $_ := set $profile "kubeVersion" $version -}}
  {{- $_ = set $profile "minor" $minor -}}
{{- end -}}

{{/*
Sets .Profile.distribution and .Profile.controlPlaneOnly.
Takes root and kubeVersion, whose suffix tells the distribution unless the values name one.
*/}}
{{- define "vsphere.resolveDistribution" -}}
  {{- $profile := .root.Profile -}}
  {{- $values := .root.Values -}}
  {{- $kubeVersion := .kubeVersion -}}

  {{- $detected := "unknown" -}}
  {{- range $name, $candidate := $profile.table.distributions -}}
    {{- $suffix := $candidate.versionSuffix | default "" -}}
    {{- if and $suffix (contains $suffix $kubeVersion) -}}
      {{- $detected = $name -}}
    {{- end -}}
  {{- end -}}

  {{- $distribution := get $profile.table.distributions ($values.distribution | default $detected) -}}
  {{- if $distribution.refusal -}}
    {{- include "vsphere.refuse" (dict "root" .root "key" "distribution"
          "cause" (printf "%s is not supported: %s" $distribution.title $distribution.refusal.cause)
          "fix" $distribution.refusal.fix) -}}
  {{- end -}}

  {{- $_ := set $profile "distribution" $distribution -}}
  {{- $_ = set $profile "controlPlaneOnly" (dig "controlPlaneOnly" $distribution.controlPlaneOnly $values.AsMap) -}}
{{- end -}}

{{/* Sets .Profile.vsphereVersion and .Profile.vsphere. Takes the root context. */}}
{{- define "vsphere.resolveVSphere" -}}
  {{- $typed := .Values.vsphereVersion | default "" | toString -}}
  {{- $version := include "vsphere.coreVersion" (replace "U" "." $typed) -}}

  {{- /* Every update of 6.7 shows itself as 6.7.0, so that means 6.7U3. */ -}}
  {{- if has $typed (list "6.7" "6.7.0") -}}
    {{- $version = "6.7.3" -}}
  {{- end -}}

  {{- $oldest := first .Profile.table.vsphere -}}
  {{- $row := include "vsphere.rowFor" (dict "rows" .Profile.table.vsphere "version" $version) | fromJson -}}
  {{- if and $typed (not $row) -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "vsphereVersion"
          "cause" (printf "vSphere %s is not supported" $typed)
          "fix" (printf "upgrade vCenter and its hosts to %s or later" $oldest.name)) -}}
  {{- end -}}

  {{- $_ := set .Profile "vsphereVersion" $typed -}}
  {{- $_ = set .Profile "vsphere" ($row | default $oldest) -}}
{{- end -}}
