{{/* Resolves and checks the values once, into .Profile. Prints "true" unless the CSI driver is left out. */}}
{{- define "csi.enabled" -}}
{{- if .Values.csi.enabled -}}
  {{- if not .Profile -}}
    {{- include "vsphere.profile" . -}}
    {{- include "csi.resolveVersion" . -}}
    {{- include "csi.resolveVCenters" . -}}
    {{- include "csi.resolveTopology" . -}}
    {{- include "csi.resolveFeatures" . -}}
    {{- include "csi.resolveClasses" . -}}
    {{- include "csi.resolveFeatureStates" . -}}
    {{- include "csi.checkWorkloads" . -}}
    {{- include "vsphere.failOnProblems" . -}}
  {{- end -}}
  true
{{- end -}}
{{- end -}}

{{- define "csi.checkWorkloads" -}}
  {{- include "vsphere.checkResources" (dict "root" . "key" "csi.controller" "pod" .Values.csi.controller) -}}

  {{- range ternary (list "node" "windows") (list "node") (not (empty .Values.csi.windows.enabled)) -}}
    {{- $plugin := dict "root" $ "key" (print "csi." .) "pod" (get $.Values.csi .) -}}
    {{- include "vsphere.checkResources" $plugin -}}
    {{- include "vsphere.checkMaxUnavailable" $plugin -}}
  {{- end -}}
{{- end -}}

{{- define "csi.resolveVersion" -}}
  {{- $release := .Profile.release -}}
  {{- if not .Profile.vsphere -}}
    {{- include "vsphere.refuse" (list . "vsphereVersion" "it is missing, and the driver and its sidecars depend on it; write the lowest release among your vCenters, such as 7.0U3") -}}
    {{- $release = last .Profile.table.releases -}}
    {{- $_ := set .Profile "release" $release -}}
  {{- end -}}
  {{- $version := include "vsphere.driverVersion" (list .Values.csi.version .Values.images.driver (get $release.csi .Profile.minor.name)) -}}
  {{- $line := dict "rows" .Profile.table.csi "version" $version -}}
  {{- if not (include "vsphere.pick" $line) -}}
    {{- include "vsphere.refuse" (list . "csi.version" (printf "CSI %s is not supported; use %s or later" $version $line.row.since)) -}}
  {{- end -}}
  {{- with $release.newestCSI -}}
    {{- if semverCompare (print ">" .) $version -}}
      {{- include "vsphere.refuse" (list $ "csi.version" (printf "CSI %s exits at start on vSphere %s; use %s or earlier, or upgrade vSphere" $version $release.name .)) -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set .Profile "version" $version -}}
  {{- $_ = set .Profile "line" $line.row -}}
  {{- $_ = set .Profile "syncer" (include "vsphere.driverVersion" (list "" .Values.images.syncer $version)) -}}
  {{- $_ = set .Profile "secret" (.Values.csi.existingSecret | default "vsphere-config-secret") -}}
  {{- $_ = set .Profile "kubeletDir" (.Values.csi.kubeletDir | default .Profile.distribution.kubeletDir | trimSuffix "/") -}}
{{- end -}}

{{/* Sets .Profile.resizer and .Profile.snapshotter, and refuses what the versions cannot do. */}}
{{- define "csi.resolveFeatures" -}}
  {{- $csi := .Values.csi }}{{ $version := .Profile.version -}}
  {{- $can := .Profile.release.features }}{{ $since := .Profile.table.minimums -}}
  {{- $needsVSphere := printf "%%s vSphere %%s or later, and this is %s; upgrade vSphere, or remove this key" .Profile.vsphere -}}
  {{- $needsCSI := printf "%%s CSI %%s or later, and this is CSI %s; upgrade Kubernetes, or remove this key" $version -}}

  {{- $_ := set .Profile "resizer" (dig "enabled" $can.resize $csi.resizer) -}}
  {{- if and .Profile.resizer (not $can.resize) -}}
    {{- include "vsphere.refuse" (list . "csi.resizer.enabled" (printf $needsVSphere "growing volumes needs" $since.resize)) -}}
  {{- end -}}

  {{- $_ = set .Profile "snapshotter" (dig "enabled" (and $can.snapshots (hasKey .Profile.line.sidecars "snapshotter")) $csi.snapshots) -}}
  {{- $limits := omit $csi.snapshots "enabled" "class" -}}
  {{- if or $csi.snapshots.enabled $limits -}}
    {{- $key := print "csi.snapshots." (ternary "enabled" (keys $limits | sortAlpha | first) (eq (toString $csi.snapshots.enabled) "true")) -}}
    {{- if not $can.snapshots -}}
      {{- include "vsphere.refuse" (list . $key (printf $needsVSphere "snapshots need" $since.snapshots)) -}}
    {{- else if not .Profile.line.sidecars.snapshotter -}}
      {{- include "vsphere.refuse" (list . $key (printf $needsCSI "snapshots need" "2.5")) -}}
    {{- end -}}
  {{- end -}}

  {{- if $csi.fileVolumes.netPermissions -}}
    {{- if not $can.fileVolumes -}}
      {{- include "vsphere.refuse" (list . "csi.fileVolumes.netPermissions" (printf $needsVSphere "file volumes need" $since.fileVolumes)) -}}
    {{- else if and .Profile.categories (semverCompare "<3.2" $version) -}}
      {{- include "vsphere.refuse" (list . "csi.fileVolumes.netPermissions" (printf $needsCSI "file volumes with topology need" "3.2")) -}}
    {{- end -}}
  {{- end -}}

  {{- if and $csi.windows.enabled (semverCompare "<3.5" $version) -}}
    {{- include "vsphere.refuse" (list . "csi.windows.enabled" (printf $needsCSI "Windows nodes need" "3.5")) -}}
  {{- else if and $csi.windows.enabled (semverCompare "<1.23" .Profile.kube) -}}
    {{- include "vsphere.refuse" (list . "csi.windows.enabled" "Windows nodes need the HostProcess pods of Kubernetes 1.23 or later; upgrade Kubernetes, or remove this key") -}}
  {{- end -}}
  {{- if and (get $csi.featureStates "high-pv-node-density") (semverCompare "<8" .Profile.release.since) -}}
    {{- include "vsphere.refuse" (list . "csi.featureStates.high-pv-node-density" (printf $needsVSphere "more than 59 volumes on a node need" "8.0")) -}}
  {{- end -}}

  {{- if $csi.maxVolumesPerNode -}}
    {{- if semverCompare ">=3.7.1" $version -}}
      {{- include "vsphere.refuse" (list . "csi.maxVolumesPerNode" (printf "CSI %s ignores it and allows 59; remove this key, and for 255, on vSphere 8, set the feature state high-pv-node-density" $version)) -}}
    {{- else if le (int $csi.maxVolumesPerNode) 59 -}}
    {{- else if semverCompare "<8" .Profile.release.since -}}
      {{- include "vsphere.refuse" (list . "csi.maxVolumesPerNode" (printf $needsVSphere "more than 59 needs" "8.0")) -}}
    {{- else if semverCompare "<2.7" $version -}}
      {{- include "vsphere.refuse" (list . "csi.maxVolumesPerNode" (printf $needsCSI "more than 59 needs" "2.7")) -}}
    {{- end -}}
  {{- end -}}
  {{- if and $csi.generatedClusterID (semverCompare "<3.0" $version) -}}
    {{- include "vsphere.refuse" (list . "csi.generatedClusterID" (printf $needsCSI "a generated cluster ID needs" "3.0")) -}}
  {{- end -}}
{{- end -}}

{{/* Sets .Profile.classes: the configured storage classes, or else the built-in one. */}}
{{- define "csi.resolveClasses" -}}
  {{- $classes := .Values.storageClasses -}}
  {{- $seen := dict }}{{ $default := "" -}}
  {{- range $i, $class := $classes -}}
    {{- $key := printf "storageClasses[%d]" $i -}}
    {{- if hasKey $seen .name -}}
      {{- include "vsphere.refuse" (list $ (print $key ".name") (printf "there are two classes named %q; rename one" .name)) -}}
    {{- end -}}
    {{- $_ := set $seen .name true -}}
    {{- if and .default $default -}}
      {{- include "vsphere.refuse" (list $ (print $key ".default") (printf "%q is the default already; keep one default" $default)) -}}
    {{- else if .default }}{{ $default = .name -}}
    {{- end -}}
    {{- if and .allowVolumeExpansion (not $.Profile.resizer) -}}
      {{- $why := ternary "csi.resizer.enabled is false" (printf "growing volumes needs vSphere %s or later, and this is %s" $.Profile.table.minimums.resize $.Profile.vsphere) $.Profile.release.features.resize -}}
      {{- include "vsphere.refuse" (list $ (print $key ".allowVolumeExpansion") (print $why "; remove this key")) -}}
    {{- end -}}
    {{- if and (hasPrefix "nfs" (.fsType | default "")) (not $.Profile.release.features.fileVolumes) -}}
      {{- include "vsphere.refuse" (list $ (print $key ".fsType") (printf "file volumes need vSphere %s or later, and this is %s; use ext4 or xfs" $.Profile.table.minimums.fileVolumes $.Profile.vsphere)) -}}
    {{- else if and (hasPrefix "nfs" (.fsType | default "")) $.Profile.categories (semverCompare "<3.2" $.Profile.version) -}}
      {{- include "vsphere.refuse" (list $ (print $key ".fsType") (printf "file volumes with topology need CSI 3.2 or later, and this is CSI %s; use ext4 or xfs" $.Profile.version)) -}}
    {{- end -}}
    {{- range $j, $term := .allowedTopologies -}}
      {{- range .matchLabelExpressions -}}
        {{- if not (has .key (values $.Profile.topologyKeys)) -}}
          {{- $fix := ternary "set topology first" (print "use one of " (values $.Profile.topologyKeys | sortAlpha | join ", ")) (empty $.Profile.topologyKeys) -}}
          {{- include "vsphere.refuse" (list $ (printf "%s.allowedTopologies[%d]" $key $j) (printf "the driver labels no node with %q, so no volume could be made; %s" .key $fix)) -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- if and (not $classes) .Values.csi.builtinClass.enabled -}}
    {{- $classes = list (pick .Values.csi.builtinClass "name" "default") -}}
  {{- end -}}
  {{- $_ := set .Profile "classes" $classes -}}
{{- end -}}
