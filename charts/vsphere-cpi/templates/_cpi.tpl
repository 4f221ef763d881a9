{{/*
Prints "true" unless the CPI is left out. Takes the root context.
Every template starts with it, and the first call resolves and checks the values into .Profile.
*/}}
{{- define "cpi.enabled" -}}
  {{- if .Values.cpi.enabled -}}
    {{- if not .Profile -}}
      {{- include "cpi.resolve" . -}}
    {{- end -}}
    true
  {{- end -}}
{{- end -}}

{{/* Fills .Profile, and fails if the values cannot work. Like every helper below, it takes the root context. */}}
{{- define "cpi.resolve" -}}
  {{- $workload := dict "root" . "key" "cpi" "pod" .Values.cpi -}}

  {{- include "vsphere.resolveProfile" . -}}
  {{- include "cpi.resolveVersion" . -}}
  {{- include "vsphere.resolveVCenters" (dict "root" . "driver" "cpi" "sha256Since" "1.30") -}}
  {{- $_ := set .Profile "secret" (.Values.cpi.existingSecret | default "vsphere-cloud-secret") -}}

  {{- include "vsphere.checkProxy" $workload -}}
  {{- include "vsphere.checkInstallerKeys" (dict "root" . "driver" "cpi") -}}
  {{- include "vsphere.requireVCenter" . -}}
  {{- include "cpi.checkServers" . -}}
  {{- include "cpi.checkSubnets" . -}}
  {{- include "vsphere.checkResources" $workload -}}

  {{- include "vsphere.failOnProblems" . -}}
{{- end -}}

{{/* Sets .Profile.version to the CPI's version, and .Profile.repository to where its image is. */}}
{{- define "cpi.resolveVersion" -}}
  {{- $version := include "vsphere.driverVersion" (dict
        "version" .Values.cpi.version "image" .Values.images.cpi "default" .Profile.minor.cpi) -}}

  {{- $line := include "vsphere.rowFor" (dict "rows" .Profile.table.cpi "version" $version) | fromJson -}}
  {{- if not $line -}}
    {{- $line = first .Profile.table.cpi -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "cpi.version"
          "cause" (printf "CPI %s is not supported" $version)
          "fix" (printf "use %s or later" $line.since)) -}}
  {{- end -}}

  {{- $_ := set .Profile "version" $version -}}
  {{- $_ = set .Profile "repository" $line.repository -}}
{{- end -}}

{{/* Refuses a vCenter's IPv6 address if the CPI cannot find its login in the Secret. */}}
{{- define "cpi.checkServers" -}}
  {{- $version := .Profile.version -}}

  {{- range $vcenter := .Profile.vcenters -}}
    {{- if and (contains ":" $vcenter.server) (semverCompare "<1.24.6" $version) -}}
      {{- include "vsphere.refuse" (dict "root" $ "key" (print $vcenter.key ".server")
            "cause" (printf "CPI %s cannot hold the login of an IPv6 address (that needs CPI 1.24.6)" $version)
            "fix" "use a host name") -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* Refuses more subnets than an old CPI reads. */}}
{{- define "cpi.checkSubnets" -}}
  {{- if semverCompare "<1.22.8" .Profile.version -}}
    {{- $maximums := dict
          "internalSubnets" 1
          "externalSubnets" 1
          "excludeInternalSubnets" 0
          "excludeExternalSubnets" 0 -}}

    {{- range $name, $maximum := $maximums -}}
      {{- if gt (len (get $.Values.cpi.nodes $name)) $maximum -}}
        {{- include "vsphere.refuse" (dict "root" $ "key" (print "cpi.nodes." $name)
              "cause" (printf "CPI %s takes one subnet of each kind and no exclusions" $.Profile.version)
              "fix" "more needs CPI 1.22.8 (Kubernetes 1.22)") -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* Prints "true" if the CPI may delete a NotReady node whose VM is gone. */}}
{{- define "cpi.deletesNodes" -}}
  {{- if dig "nodeDeletion" .Profile.distribution.nodeDeletion .Values.cpi -}}
    true
  {{- end -}}
{{- end -}}

{{/* Prints "true" if the CPI watches the Secrets of every namespace, and not only those of its own. */}}
{{- define "cpi.watchesAllSecrets" -}}
  {{- if semverCompare "<1.32" .Profile.version -}}
    true
  {{- end -}}
{{- end -}}
