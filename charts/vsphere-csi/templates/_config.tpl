{{/* Sets .Profile.vcenters and .Profile.ca, and refuses what would stop the driver or be ignored by it. */}}
{{- define "csi.resolveVCenters" -}}
  {{- $version := .Profile.version -}}
  {{- include "vsphere.vcenters" (dict "root" . "driver" "csi" "title" (print "CSI " $version) "sha256Since" (ternary "CSI 3.3" "" (semverCompare "<3.3" $version))) -}}
  {{- $all := .Profile.vcenters }}{{ $cas := list }}{{ $thumbprints := list -}}
  {{- range $all -}}
    {{- with .ca }}{{ $cas = append $cas (trim .) }}{{ end -}}
    {{- with .thumbprint }}{{ $thumbprints = append $thumbprints . }}{{ end -}}
  {{- end -}}
  {{- $_ := set .Profile "ca" (uniq $cas | join "\n") -}}
  {{- $_ = set .Profile "thumbprints" (uniq $thumbprints) -}}

  {{- if not .Values.csi.existingSecret -}}
    {{- if not .Values.clusterID -}}
      {{- include "vsphere.refuse" (list . "clusterID" "it is missing; write a name that no other cluster on this vCenter has, such as prod-1, and never change it") -}}
    {{- else if gt (len .Values.clusterID) 64 -}}
      {{- include "vsphere.refuse" (list . "clusterID" (printf "it has %d bytes, and the driver exits on more than 64; shorten it" (len .Values.clusterID))) -}}
    {{- end -}}
    {{- if not $all -}}
      {{- include "vsphere.refuse" (list . "vcenters" "it is empty; list a vCenter with server, datacenters, username and password") -}}
    {{- end -}}
    {{- range $all -}}
      {{- if and .username (semverCompare ">=3.1.2" $version) (not (regexMatch `^([a-zA-Z0-9.-]+\\[a-zA-Z0-9._-]+|[a-zA-Z0-9._-]+@[a-zA-Z0-9.-]+)$` .username)) -}}
        {{- $message := printf "%q is not name@domain or DOMAIN\\name of letters, digits, dots and hyphens, and CSI %s would exit at start; use an account with such a name" .username $version -}}
        {{- if regexMatch "^[a-zA-Z0-9._-]+$" .username -}}
          {{- $message = printf "%q has no domain, and CSI %s would exit at start; write %s@vsphere.local" .username $version .username -}}
        {{- end -}}
        {{- include "vsphere.refuse" (list $ (print .accountKey ".username") $message) -}}
      {{- end -}}
      {{- if and $cas (not .ca) (not .insecure) -}}
        {{- include "vsphere.refuse" (list $ .key "it has no CA, but once one vCenter has a CA the CSI driver trusts nothing else; give every vCenter a CA, or none") -}}
      {{- end -}}
    {{- end -}}
    {{- if and (gt (len .Profile.thumbprints) 1) (semverCompare "<3.3" $version) -}}
      {{- include "vsphere.refuse" (list . "vcenters" (printf "CSI %s reads one thumbprint for all vCenters (one each needs CSI 3.3); give each vCenter's CA instead" $version)) -}}
    {{- end -}}
  {{- end -}}
  {{- if and (gt (len $all) 1) (semverCompare "<3.0" $version) -}}
    {{- include "vsphere.refuse" (list . "vcenters" (printf "several vCenters need CSI 3.0 or later, and this is CSI %s; upgrade Kubernetes, or list one" $version)) -}}
  {{- else if gt (len $all) 5 -}}
    {{- include "vsphere.refuse" (list . "vcenters" "the CSI driver takes at most 5; list fewer") -}}
  {{- end -}}
{{- end -}}

{{/*
Sets .Profile.categories, .Profile.topologyKeys (category to node label) and .Profile.zoneAndRegion.
The driver reads a category's own label key only in its older form of exactly one zone and one region.
*/}}
{{- define "csi.resolveTopology" -}}
  {{- $topology := .Values.topology -}}
  {{- $categories := concat (list $topology.region $topology.zone) $topology.categories | compact | uniq -}}
  {{- $keys := dict }}{{ $ownKeys := false -}}
  {{- range $categories -}}
    {{- $usual := print "topology.csi.vmware.com/" . -}}
    {{- $key := get $topology.labels . | default $usual -}}
    {{- $_ := set $keys . $key -}}
    {{- if ne $key $usual -}}
      {{- $ownKeys = true -}}
    {{- else if not (regexMatch "^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$" .) -}}
      {{- include "vsphere.refuse" (list $ "topology" (printf "the category %q cannot be part of a node label; rename it in vCenter, or give it a key in topology.labels" .)) -}}
    {{- end -}}
  {{- end -}}
  {{- range $category, $_ := $topology.labels -}}
    {{- if not (has $category $categories) -}}
      {{- include "vsphere.refuse" (list $ "topology.labels" (printf "%q is not the region, the zone or one of the categories; correct or remove it" $category)) -}}
    {{- end -}}
  {{- end -}}
  {{- if and $ownKeys (or (not $topology.region) (not $topology.zone) (ne (len $categories) 2) (gt (len .Profile.vcenters) 1)) -}}
    {{- include "vsphere.refuse" (list . "topology.labels" "the driver uses other keys than topology.csi.vmware.com/CATEGORY only with one vCenter, a region, a zone and no further category; remove this key") -}}
  {{- end -}}
  {{- if gt (len $categories) 5 -}}
    {{- include "vsphere.refuse" (list . "topology.categories" "the driver takes at most 5 categories, region and zone included; list fewer") -}}
  {{- end -}}
  {{- if and (gt (len .Profile.vcenters) 1) (not $categories) -}}
    {{- include "vsphere.refuse" (list . "vcenters" "with several vCenters the CSI driver needs topology; set topology.region and topology.zone to your tag categories") -}}
  {{- end -}}
  {{- $_ := set .Profile "categories" $categories -}}
  {{- $_ = set .Profile "topologyKeys" $keys -}}
  {{- $_ = set .Profile "zoneAndRegion" $ownKeys -}}
{{- end -}}

{{/* A quoted value for gcfg, the driver's parser, which knows only these escapes and not Go's or JSON's. */}}
{{- define "csi.ini" -}}
"{{ . | replace "\\" "\\\\" | replace "\"" "\\\"" }}"
{{- end -}}

{{/* csi-vsphere.conf: (list $ with-passwords). */}}
{{- define "csi.config" -}}
{{- $passwords := index . 1 }}
{{- with index . 0 }}
{{- $profile := .Profile -}}
[Global]
{{- /* Beside the ConfigMap that holds a generated ID, even an equal ID here is fatal. */}}
{{- if not .Values.csi.generatedClusterID }}
cluster-id = {{ include "csi.ini" .Values.clusterID }}
{{- end }}
{{- /* Trust goes here: before 3.3 the driver reads it nowhere else, and part of the syncer still does not. */}}
{{- if $profile.ca }}
ca-file = "/etc/vsphere-ca/ca.pem"
{{- else if $profile.thumbprints }}
thumbprint = {{ include "csi.ini" (first $profile.thumbprints) }}
{{- end }}
{{- range $profile.vcenters }}

[VirtualCenter {{ include "csi.ini" .server }}]
port = "{{ .port }}"
user = {{ include "csi.ini" .username }}
password = {{ include "csi.ini" (ternary .password "" $passwords) }}
datacenters = {{ include "csi.ini" (join "," .datacenters) }}
insecure-flag = "{{ .insecure }}"
{{- if and .thumbprint (gt (len $profile.thumbprints) 1) }}
thumbprint = {{ include "csi.ini" .thumbprint }}
{{- end }}
{{- end }}
{{- if $profile.zoneAndRegion }}

[Labels]
region = {{ include "csi.ini" .Values.topology.region }}
zone = {{ include "csi.ini" .Values.topology.zone }}
{{- range $category, $key := $profile.topologyKeys }}

[TopologyCategory {{ include "csi.ini" $category }}]
label = {{ include "csi.ini" $key }}
{{- end }}
{{- else if $profile.categories }}

[Labels]
topology-categories = {{ include "csi.ini" (join "," $profile.categories) }}
{{- end }}
{{- range $i, $rule := .Values.csi.fileVolumes.netPermissions }}

[NetPermissions "rule-{{ $i }}"]
ips = {{ include "csi.ini" .ips }}
permissions = "{{ .permissions | default "READ_WRITE" }}"
rootsquash = "{{ .rootSquash | default false }}"
{{- end }}
{{- with omit .Values.csi.snapshots "enabled" "class" }}

[Snapshot]
{{- with .maxPerVolume }}
global-max-snapshots-per-block-volume = "{{ int . }}"
{{- end }}
{{- with .maxPerVSANVolume }}
granular-max-snapshots-per-block-volume-vsan = "{{ int . }}"
{{- end }}
{{- with .maxPerVVolVolume }}
granular-max-snapshots-per-block-volume-vvol = "{{ int . }}"
{{- end }}
{{- end }}
{{ end }}
{{- end -}}

{{/* All that the controller reads, except the passwords. */}}
{{- define "csi.controllerChecksum" -}}
  {{- list (include "csi.config" (list . false)) .Profile.ca .Profile.featureStates | toJson | sha256sum -}}
{{- end -}}

{{/* Node pods do not read the config, but they learn their topology labels only when they start. */}}
{{- define "csi.nodeChecksum" -}}
  {{- list .Profile.topologyKeys .Profile.featureStates | toJson | sha256sum -}}
{{- end -}}

{{/* All that the Secret holds, except the passwords. It shows whether a Secret applied by itself is current. */}}
{{- define "csi.secretChecksum" -}}
  vsphere-install/secret-checksum: {{ include "csi.config" (list . false) | sha256sum | quote }}
{{- end -}}
