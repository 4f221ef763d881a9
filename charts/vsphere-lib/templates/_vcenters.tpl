{{/*
Sets .Profile.vcenters to the vCenters with one driver's account, and checks what both drivers need of them.
Each has the keys of its values with their defaults, and the paths key and accountKey for messages.

  root         the chart's root context
  driver       "cpi" or "csi"
  sha256Since  the first version of that driver that reads SHA-256 thumbprints
*/}}
{{- define "vsphere.resolveVCenters" -}}
  {{- $root := .root -}}
  {{- $driver := .driver -}}
  {{- $sha256Since := .sha256Since -}}
  {{- $existingSecret := (get $root.Values $driver).existingSecret -}}

  {{- $vcenters := list -}}
  {{- $servers := list -}}
  {{- range $i, $vcenter := $root.Values.vcenters -}}
    {{- $key := printf "vcenters[%d]" $i -}}

    {{- $account := $vcenter -}}
    {{- $accountKey := $key -}}
    {{- with get $vcenter $driver -}}
      {{- $account = . -}}
      {{- $accountKey = print $key "." $driver -}}
    {{- end -}}

    {{- if has $vcenter.server $servers -}}
      {{- include "vsphere.refuse" (dict "root" $root "key" (print $key ".server")
            "cause" (printf "%s is listed twice" $vcenter.server)
            "fix" "put its datacenters in one entry") -}}
    {{- end -}}
    {{- $servers = append $servers $vcenter.server -}}

    {{- include "vsphere.checkTrust" (dict
          "root" $root "key" $key "vcenter" $vcenter "driver" $driver "sha256Since" $sha256Since) -}}
    {{- if not $existingSecret -}}
      {{- include "vsphere.checkAccount" (dict "root" $root "key" $accountKey "account" $account "driver" $driver) -}}
    {{- end -}}

    {{- $vcenters = append $vcenters (dict
          "key" $key
          "accountKey" $accountKey
          "server" $vcenter.server
          "port" ($vcenter.port | default 443 | int)
          "datacenters" $vcenter.datacenters
          "username" ($account.username | default "")
          "password" ($account.password | default "")
          "ca" ($vcenter.ca | default "")
          "thumbprint" ($vcenter.thumbprint | default "")
          "insecure" ($vcenter.insecure | default false)) -}}
  {{- end -}}

  {{- $_ := set $root.Profile "vcenters" $vcenters -}}
{{- end -}}

{{/* Refuses an empty list of vCenters. Takes the root context. */}}
{{- define "vsphere.requireVCenter" -}}
  {{- if not .Profile.vcenters -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "vcenters"
          "cause" "it is empty"
          "fix" "list a vCenter with server, datacenters, username and password") -}}
  {{- end -}}
{{- end -}}

{{/*
Refuses a way to trust a vCenter that the driver cannot use.
Takes root, key, vcenter (the values at that key), driver and sha256Since.
*/}}
{{- define "vsphere.checkTrust" -}}
  {{- $vcenter := .vcenter -}}
  {{- $version := .root.Profile.version -}}

  {{- if $vcenter.caFile -}}
    {{- include "vsphere.refuse" (dict "root" .root "key" (print .key ".caFile")
          "cause" "Helm cannot read this file"
          "fix" (printf "remove the key and pass --set-file '%s.ca=FILE', or use vsphere-install" .key)) -}}
  {{- end -}}

  {{- $ways := compact (list $vcenter.ca $vcenter.thumbprint $vcenter.insecure) -}}
  {{- if gt (len $ways) 1 -}}
    {{- include "vsphere.refuse" (dict "root" .root "key" .key
          "cause" "it has more than one of ca, thumbprint and insecure, and the drivers would ignore all but one"
          "fix" "keep one") -}}
  {{- end -}}

  {{- /* A SHA-1 thumbprint has 20 pairs of digits with colons between them, which makes 59 characters. */ -}}
  {{- $isSHA256 := gt (len ($vcenter.thumbprint | default "")) 59 -}}
  {{- if and $isSHA256 (semverCompare (print "<" .sha256Since) $version) -}}
    {{- $title := upper .driver -}}
    {{- include "vsphere.refuse" (dict "root" .root "key" (print .key ".thumbprint")
          "cause" (printf "%s %s knows only SHA-1 thumbprints (SHA-256 needs %s %s)"
                          $title $version $title .sha256Since)
          "fix" "give the SHA-1 thumbprint, or the CA") -}}
  {{- end -}}
{{- end -}}

{{/* Refuses an account that cannot go into a Secret. Takes root, key, account (the values at that key) and driver. */}}
{{- define "vsphere.checkAccount" -}}
  {{- $account := .account -}}
  {{- $secretKey := print .driver ".existingSecret" -}}

  {{- if not $account.username -}}
    {{- include "vsphere.refuse" (dict "root" .root "key" (print .key ".username")
          "cause" "it is missing"
          "fix" (printf "write one such as k8s@vsphere.local, or set %s" $secretKey)) -}}
  {{- end -}}

  {{- if or $account.passwordEnv $account.passwordFile -}}
    {{- $source := ternary "passwordFile" "passwordEnv" (empty $account.passwordEnv) -}}
    {{- include "vsphere.refuse" (dict "root" .root "key" (print .key "." $source)
          "cause" "Helm cannot read it"
          "fix" (printf "set %s, or replace it with password, or use vsphere-install" $secretKey)) -}}
  {{- else if not $account.password -}}
    {{- include "vsphere.refuse" (dict "root" .root "key" (print .key ".password")
          "cause" "it is missing"
          "fix" (printf "set it, or set %s" $secretKey)) -}}
  {{- else if regexMatch "[\\x00-\\x1f\\x7f]" $account.password -}}
    {{- /* This pattern is not in the schema, whose error would print the password. */ -}}
    {{- include "vsphere.refuse" (dict "root" .root "key" (print .key ".password")
          "cause" "it has a line break or another control character, which the drivers cannot read"
          "fix" "remove it") -}}
  {{- end -}}
{{- end -}}
