{{/*
Prints "true" unless the CSI driver is left out. Takes the root context.
Every template starts with it, and the first call resolves and checks the values into .Profile.
*/}}
{{- define "csi.enabled" -}}
  {{- if .Values.csi.enabled -}}
    {{- if not .Profile -}}
      {{- include "csi.resolve" . -}}
    {{- end -}}
    true
  {{- end -}}
{{- end -}}

{{/* Fills .Profile, and fails if the values cannot work. Like every helper below, it takes the root context. */}}
{{- define "csi.resolve" -}}
  {{- include "vsphere.resolveProfile" . -}}
  {{- include "csi.requireVSphereVersion" . -}}
  {{- include "csi.resolveVersion" . -}}

  {{- $kubeletDir := .Values.csi.kubeletDir | default .Profile.distribution.kubeletDir -}}
  {{- $_ := set .Profile "kubeletDir" (trimSuffix "/" $kubeletDir) -}}
  {{- $_ = set .Profile "secret" (.Values.csi.existingSecret | default "vsphere-config-secret") -}}

  {{- include "vsphere.resolveVCenters" (dict "root" . "driver" "csi" "sha256Since" "3.3") -}}
  {{- include "vsphere.checkProxy" (dict "root" . "key" "csi.controller" "pod" .Values.csi.controller) -}}
  {{- include "vsphere.checkInstallerKeys" (dict "root" . "driver" "csi") -}}
  {{- include "csi.resolveConnections" . -}}

  {{- include "csi.resolveTopology" . -}}
  {{- include "csi.resolveFeatures" . -}}
  {{- include "csi.resolveStorageClasses" . -}}
  {{- include "csi.resolveFeatureStates" . -}}
  {{- include "csi.checkWorkloads" . -}}

  {{- include "vsphere.failOnProblems" . -}}
{{- end -}}

{{/* Refuses a missing vsphereVersion. It goes on with the newest, so that no feature is refused as well. */}}
{{- define "csi.requireVSphereVersion" -}}
  {{- if not .Profile.vsphereVersion -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "vsphereVersion"
          "cause" "it is missing, and the driver and its sidecars depend on it"
          "fix" "write the lowest version among your vCenters, such as 7.0U3") -}}
    {{- $_ := set .Profile "vsphere" (last .Profile.table.vsphere) -}}
  {{- end -}}
{{- end -}}

{{/*
Sets these keys of .Profile:

  version        the driver's version
  syncerVersion  the same, unless the tag of the syncer's image gives another
  line           the look-up's row for the driver, with the prefix of its images and the versions of its sidecars
*/}}
{{- define "csi.resolveVersion" -}}
  {{- $vsphere := .Profile.vsphere -}}
  {{- $version := include "vsphere.driverVersion" (dict
        "version" .Values.csi.version
        "image" .Values.images.driver
        "default" (get $vsphere.csi .Profile.minor.name)) -}}
  {{- $syncerVersion := include "vsphere.driverVersion" (dict "image" .Values.images.syncer "default" $version) -}}

  {{- $line := include "vsphere.rowFor" (dict "rows" .Profile.table.csi "version" $version) | fromJson -}}
  {{- if not $line -}}
    {{- $line = first .Profile.table.csi -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "csi.version"
          "cause" (printf "CSI %s is not supported" $version)
          "fix" (printf "use %s or later" $line.since)) -}}
  {{- end -}}

  {{- if $vsphere.newestCSI -}}
    {{- if semverCompare (print ">" $vsphere.newestCSI) $version -}}
      {{- include "vsphere.refuse" (dict "root" . "key" "csi.version"
            "cause" (printf "CSI %s exits at start on vSphere %s" $version $vsphere.name)
            "fix" (printf "use %s or earlier, or upgrade vSphere" $vsphere.newestCSI)) -}}
    {{- end -}}
  {{- end -}}

  {{- $_ := set .Profile "version" $version -}}
  {{- $_ = set .Profile "syncerVersion" $syncerVersion -}}
  {{- $_ = set .Profile "line" $line -}}
{{- end -}}

{{/* Refuses settings of the workloads that the API server would. */}}
{{- define "csi.checkWorkloads" -}}
  {{- $csi := .Values.csi -}}
  {{- include "vsphere.checkResources" (dict "root" . "key" "csi.controller" "pod" $csi.controller) -}}

  {{- $node := dict "root" . "key" "csi.node" "pod" $csi.node -}}
  {{- include "vsphere.checkResources" $node -}}
  {{- include "vsphere.checkMaxUnavailable" $node -}}

  {{- if $csi.windows.enabled -}}
    {{- $windows := dict "root" . "key" "csi.windows" "pod" $csi.windows -}}
    {{- include "vsphere.checkResources" $windows -}}
    {{- include "vsphere.checkMaxUnavailable" $windows -}}
  {{- end -}}
{{- end -}}
