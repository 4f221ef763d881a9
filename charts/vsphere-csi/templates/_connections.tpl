{{/*
Sets .Profile.ca to the CAs of all vCenters as one PEM text, and .Profile.thumbprints to their distinct thumbprints.
It refuses what would stop the driver from connecting, or be ignored by it. Takes the root context.
*/}}
{{- define "csi.resolveConnections" -}}
  {{- $cas := list -}}
  {{- $thumbprints := list -}}
  {{- range .Profile.vcenters -}}
    {{- if .ca -}}
      {{- $cas = append $cas (trim .ca) -}}
    {{- end -}}
    {{- if .thumbprint -}}
      {{- $thumbprints = append $thumbprints .thumbprint -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set .Profile "ca" (uniq $cas | join "\n") -}}
  {{- $_ = set .Profile "thumbprints" (uniq $thumbprints) -}}

  {{- /* These values go only into the config, which the user's own Secret replaces. */ -}}
  {{- if not .Values.csi.existingSecret -}}
    {{- include "csi.checkClusterID" . -}}
    {{- include "vsphere.requireVCenter" . -}}

    {{- range $vcenter := .Profile.vcenters -}}
      {{- include "csi.checkUsername" (dict "root" $ "vcenter" $vcenter) -}}

      {{- if and $cas (not $vcenter.ca) (not $vcenter.insecure) -}}
        {{- include "vsphere.refuse" (dict "root" $ "key" $vcenter.key
              "cause" "it has no CA, but once one vCenter has a CA the CSI driver trusts nothing else"
              "fix" "give every vCenter a CA, or none") -}}
      {{- end -}}
    {{- end -}}

    {{- include "csi.checkThumbprintCount" . -}}
  {{- end -}}

  {{- include "csi.checkVCenterCount" . -}}
{{- end -}}

{{/* Refuses a cluster ID that is missing or too long. Takes the root context. */}}
{{- define "csi.checkClusterID" -}}
  {{- $id := .Values.clusterID -}}

  {{- if not $id -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "clusterID"
          "cause" "it is missing"
          "fix" (print "keep the ID that this cluster's volumes have, which vsphere-install import --from-cluster "
                       "reads; only a cluster that has never had the driver takes a new name, "
                       "unique in its vCenter")) -}}
  {{- else if gt (len $id) 64 -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "clusterID"
          "cause" (printf "it has %d bytes, and the driver exits on more than 64" (len $id))
          "fix" "shorten it") -}}
  {{- end -}}
{{- end -}}

{{/* Refuses a user name on which the driver exits. Takes root and vcenter (an item of .Profile.vcenters). */}}
{{- define "csi.checkUsername" -}}
  {{- $version := .root.Profile.version -}}
  {{- $name := .vcenter.username -}}
  {{- $key := print .vcenter.accountKey ".username" -}}
  {{- $isQualified := regexMatch `^([a-zA-Z0-9.-]+\\[a-zA-Z0-9._-]+|[a-zA-Z0-9._-]+@[a-zA-Z0-9.-]+)$` $name -}}

  {{- if and $name (not $isQualified) (semverCompare ">=3.1.2" $version) -}}
    {{- if regexMatch "^[a-zA-Z0-9._-]+$" $name -}}
      {{- include "vsphere.refuse" (dict "root" .root "key" $key
            "cause" (printf "%q has no domain, and CSI %s would exit at start" $name $version)
            "fix" (printf "write %s@vsphere.local" $name)) -}}
    {{- else -}}
      {{- $forms := `name@domain or DOMAIN\name of letters, digits, dots and hyphens` -}}
      {{- include "vsphere.refuse" (dict "root" .root "key" $key
            "cause" (printf "%q is not %s, and CSI %s would exit at start" $name $forms $version)
            "fix" "use an account with such a name") -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* Refuses more thumbprints than the driver reads. Takes the root context. */}}
{{- define "csi.checkThumbprintCount" -}}
  {{- $version := .Profile.version -}}

  {{- if and (gt (len .Profile.thumbprints) 1) (semverCompare "<3.3" $version) -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "vcenters"
          "cause" (printf "CSI %s reads one thumbprint for all vCenters (one each needs CSI 3.3)" $version)
          "fix" "give each vCenter's CA instead") -}}
  {{- end -}}
{{- end -}}

{{/* Refuses more vCenters than the driver takes. Takes the root context. */}}
{{- define "csi.checkVCenterCount" -}}
  {{- $version := .Profile.version -}}
  {{- $count := len .Profile.vcenters -}}

  {{- if and (gt $count 1) (semverCompare "<3.0" $version) -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "vcenters"
          "cause" (printf "several vCenters need CSI 3.0 or later, and this is CSI %s" $version)
          "fix" "upgrade Kubernetes, or list one") -}}
  {{- else if gt $count 5 -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "vcenters"
          "cause" "the CSI driver takes at most 5"
          "fix" "list fewer") -}}
  {{- end -}}
{{- end -}}
