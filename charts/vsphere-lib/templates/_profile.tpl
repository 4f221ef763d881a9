{{/*
Sets .Profile from the cluster's version, vsphereVersion and distribution. The choices themselves are
made in Go (package profiles) and only looked up here.

A wrong value is noted with "vsphere.refuse" and replaced by a usable one, so that one run reports
every problem.
*/}}
{{- define "vsphere.profile" -}}
  {{- $table := include "vsphere.lookup" . | fromJson -}}
  {{- $_ := set . "Profile" (dict "table" $table "problems" list) -}}

  {{- $kubeVersion := .Values.kubeVersion | default .Capabilities.KubeVersion.Version -}}
  {{- $kube := include "vsphere.core" $kubeVersion -}}
  {{- $minor := dict "rows" $table.minors "version" $kube -}}
  {{- if not (include "vsphere.pick" $minor) -}}
    {{- include "vsphere.refuse" (list . "kubeVersion" (printf "Kubernetes %s is not supported; upgrade it to %s or later" $kubeVersion $minor.row.name)) -}}
  {{- end -}}

  {{- $name := .Values.distribution -}}
  {{- if not $name -}}
    {{- $name = "unknown" -}}
    {{- range $candidate, $d := $table.distributions -}}
      {{- if and $d.versionSuffix (contains ($d.versionSuffix | default "") $kubeVersion) }}{{ $name = $candidate }}{{ end -}}
    {{- end -}}
  {{- end -}}
  {{- $distribution := get $table.distributions $name -}}
  {{- with $distribution.refusal -}}
    {{- include "vsphere.refuse" (list $ "distribution" (printf "%s is not supported: %s" $distribution.title .)) -}}
  {{- end -}}

  {{- $typed := .Values.vsphereVersion | default "" | toString -}}
  {{- $release := dict "rows" $table.releases "version" (ternary "6.7.3" (include "vsphere.core" (replace "U" "." $typed)) (has $typed (list "6.7" "6.7.0"))) -}}
  {{- if and (not (include "vsphere.pick" $release)) $typed -}}
    {{- include "vsphere.refuse" (list . "vsphereVersion" (printf "vSphere %s is not supported; upgrade vCenter and its hosts to %s or later" $typed $release.row.name)) -}}
  {{- end -}}

  {{- $_ = set .Profile "kube" $kube -}}
  {{- $_ = set .Profile "minor" $minor.row -}}
  {{- $_ = set .Profile "distribution" $distribution -}}
  {{- $_ = set .Profile "vsphere" $typed -}}
  {{- $_ = set .Profile "release" $release.row -}}
  {{- $_ = set .Profile "controlPlaneOnly" (dig "controlPlaneOnly" $distribution.controlPlaneOnly .Values.AsMap) -}}
{{- end -}}

{{/* The three numbers of a version: "v1.28.14+rke2r1" gives 1.28.14, "7" gives 7.0.0. */}}
{{- define "vsphere.core" -}}
  {{- $parts := concat (regexFind "[0-9]+(\\.[0-9]+){0,2}" . | default "0" | splitList ".") (list "0" "0") -}}
  {{- slice $parts 0 3 | join "." -}}
{{- end -}}

{{/*
Takes a dict with "rows" (oldest first) and "version", and sets its "row" to the last one that applies.
If none does, it sets the first and prints nothing.
*/}}
{{- define "vsphere.pick" -}}
  {{- $_ := set . "row" (first .rows) -}}
  {{- $version := semver .version -}}
  {{- range .rows -}}
    {{- if ge ($version.Compare (semver .since)) 0 }}{{ $_ = set $ "row" . }}found{{ end -}}
  {{- end -}}
{{- end -}}

{{/* Notes a problem: (list $ key message). The installer turns the key into a file and a line. */}}
{{- define "vsphere.refuse" -}}
  {{- $profile := (index . 0).Profile -}}
  {{- $_ := set $profile "problems" (append $profile.problems (printf "- %s: %s" (index . 1) (index . 2))) -}}
{{- end -}}

{{- define "vsphere.failOnProblems" -}}
  {{- with .Profile.problems }}{{ fail (printf "these values cannot work:\n%s" (join "\n" .)) }}{{ end -}}
{{- end -}}

{{/* A driver's version: (list set-version image-values default). A tag that is a version counts as set. */}}
{{- define "vsphere.driverVersion" -}}
  {{- $tag := regexFind "^v?[0-9]+\\.[0-9]+\\.[0-9]+" (index . 1).tag -}}
  {{- include "vsphere.core" (coalesce (index . 0) $tag (index . 2)) -}}
{{- end -}}
