{{/* Sets .Profile.storageClasses to the configured ones, or else to the built-in one. Takes the root context. */}}
{{- define "csi.resolveStorageClasses" -}}
  {{- $names := list -}}
  {{- $defaultName := "" -}}
  {{- range $i, $storageClass := .Values.storageClasses -}}
    {{- $key := printf "storageClasses[%d]" $i -}}

    {{- if has $storageClass.name $names -}}
      {{- include "vsphere.refuse" (dict "root" $ "key" (print $key ".name")
            "cause" (printf "there are two StorageClasses named %q" $storageClass.name)
            "fix" "rename one") -}}
    {{- end -}}
    {{- $names = append $names $storageClass.name -}}

    {{- if and $storageClass.default $defaultName -}}
      {{- include "vsphere.refuse" (dict "root" $ "key" (print $key ".default")
            "cause" (printf "%q is the default already" $defaultName)
            "fix" "keep one default") -}}
    {{- else if $storageClass.default -}}
      {{- $defaultName = $storageClass.name -}}
    {{- end -}}

    {{- $item := dict "root" $ "key" $key "storageClass" $storageClass -}}
    {{- include "csi.checkExpansion" $item -}}
    {{- include "csi.checkFSType" $item -}}
    {{- include "csi.checkAllowedTopologies" $item -}}
  {{- end -}}

  {{- $storageClasses := .Values.storageClasses -}}
  {{- if and (not $storageClasses) .Values.csi.builtinClass.enabled -}}
    {{- $storageClasses = list (pick .Values.csi.builtinClass "name" "default") -}}
  {{- end -}}
  {{- $_ := set .Profile "storageClasses" $storageClasses -}}
{{- end -}}

{{/* Prints "true" if a StorageClass makes file volumes, and not block volumes. Takes its values. */}}
{{- define "csi.makesFileVolumes" -}}
  {{- if hasPrefix "nfs" (.fsType | default "") -}}
    true
  {{- end -}}
{{- end -}}

{{/* Refuses allowVolumeExpansion where no resizer runs. Takes root, key and storageClass (the values at that key). */}}
{{- define "csi.checkExpansion" -}}
  {{- $profile := .root.Profile -}}

  {{- if and .storageClass.allowVolumeExpansion (not $profile.resizer) -}}
    {{- $cause := "csi.resizer.enabled is false" -}}
    {{- if not $profile.vsphere.features.resize -}}
      {{- $cause = printf "expanding volumes needs vSphere %s or later, and this is %s"
            $profile.table.minimums.resize $profile.vsphereVersion -}}
    {{- end -}}

    {{- include "vsphere.refuse" (dict "root" .root "key" (print .key ".allowVolumeExpansion")
          "cause" $cause
          "fix" "remove this key") -}}
  {{- end -}}
{{- end -}}

{{/* Refuses NFS where there can be no file volumes. Takes root, key and storageClass. */}}
{{- define "csi.checkFSType" -}}
  {{- $profile := .root.Profile -}}
  {{- $key := print .key ".fsType" -}}

  {{- if include "csi.makesFileVolumes" .storageClass -}}
    {{- if not $profile.vsphere.features.fileVolumes -}}
      {{- include "vsphere.refuse" (dict "root" .root "key" $key
            "cause" (printf "file volumes need vSphere %s or later, and this is %s"
                            $profile.table.minimums.fileVolumes $profile.vsphereVersion)
            "fix" "use ext4 or xfs") -}}
    {{- else if and $profile.categories (semverCompare "<3.2" $profile.version) -}}
      {{- include "vsphere.refuse" (dict "root" .root "key" $key
            "cause" (printf "file volumes with topology need CSI 3.2 or later, and this is CSI %s" $profile.version)
            "fix" "use ext4 or xfs") -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* Refuses a topology key that the driver puts on no node. Takes root, key and storageClass. */}}
{{- define "csi.checkAllowedTopologies" -}}
  {{- $root := .root -}}
  {{- $key := .key -}}
  {{- $nodeLabels := values $root.Profile.topologyKeys | sortAlpha -}}

  {{- $fix := "set topology first" -}}
  {{- if $nodeLabels -}}
    {{- $fix = print "use one of " (join ", " $nodeLabels) -}}
  {{- end -}}

  {{- range $i, $term := .storageClass.allowedTopologies -}}
    {{- range $expression := $term.matchLabelExpressions -}}
      {{- if not (has $expression.key $nodeLabels) -}}
        {{- include "vsphere.refuse" (dict "root" $root "key" (printf "%s.allowedTopologies[%d]" $key $i)
              "cause" (printf "the driver labels no node with %q, so no volume could be made" $expression.key)
              "fix" $fix) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
