{{/*
Sets these keys of .Profile. Takes the root context.

  categories       the tag categories, region and zone first
  topologyKeys     the node label of each category
  ownTopologyKeys  whether the user has given a category another label than the driver's usual one
*/}}
{{- define "csi.resolveTopology" -}}
  {{- $topology := .Values.topology -}}
  {{- $categories := concat (list $topology.region $topology.zone) $topology.categories | compact | uniq -}}

  {{- $keys := dict -}}
  {{- $hasOwnKeys := false -}}
  {{- range $category := $categories -}}
    {{- $usualKey := print "topology.csi.vmware.com/" $category -}}
    {{- $key := get $topology.labels $category | default $usualKey -}}
    {{- $_ := set $keys $category $key -}}

    {{- if ne $key $usualKey -}}
      {{- $hasOwnKeys = true -}}
    {{- else if not (regexMatch "^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$" $category) -}}
      {{- include "vsphere.refuse" (dict "root" $ "key" "topology"
            "cause" (printf "the category %q cannot be part of a node label" $category)
            "fix" "rename it in vCenter, or give it a key in topology.labels") -}}
    {{- end -}}
  {{- end -}}

  {{- $_ := set .Profile "categories" $categories -}}
  {{- $_ = set .Profile "topologyKeys" $keys -}}
  {{- $_ = set .Profile "ownTopologyKeys" $hasOwnKeys -}}

  {{- include "csi.checkTopology" . -}}
{{- end -}}

{{/* Refuses a topology that the driver cannot use. Takes the root context. */}}
{{- define "csi.checkTopology" -}}
  {{- $topology := .Values.topology -}}
  {{- $categories := .Profile.categories -}}
  {{- $hasSeveralVCenters := gt (len .Profile.vcenters) 1 -}}

  {{- range $category, $_ := $topology.labels -}}
    {{- if not (has $category $categories) -}}
      {{- include "vsphere.refuse" (dict "root" $ "key" "topology.labels"
            "cause" (printf "%q is not the region, the zone or one of the categories" $category)
            "fix" "correct or remove it") -}}
    {{- end -}}
  {{- end -}}

  {{- /* The driver reads a category's own key only in its older form of exactly one zone and one region. */ -}}
  {{- $fitsOlderForm := and $topology.region $topology.zone (eq (len $categories) 2) (not $hasSeveralVCenters) -}}
  {{- if and .Profile.ownTopologyKeys (not $fitsOlderForm) -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "topology.labels"
          "cause" (print "the driver uses other keys than topology.csi.vmware.com/CATEGORY "
                         "only with one vCenter, a region, a zone and no further category")
          "fix" "remove this key") -}}
  {{- end -}}

  {{- if gt (len $categories) 5 -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "topology.categories"
          "cause" "the driver takes at most 5 categories, region and zone included"
          "fix" "list fewer") -}}
  {{- end -}}

  {{- if and $hasSeveralVCenters (not $categories) -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "vcenters"
          "cause" "with several vCenters the CSI driver needs topology"
          "fix" "set topology.region and topology.zone to your tag categories") -}}
  {{- end -}}
{{- end -}}
