{{/*
Prints the env of a container that talks to vCenter, as a JSON list: the user's variables, then those of the proxy.
Takes root and pod (the workload's values).

The kubelet expands $(KUBERNETES_SERVICE_HOST) to the address that the drivers' clients dial, IPv4 or IPv6.
NO_PROXY comes last, so that the user's own value of that variable counts.
*/}}
{{- define "vsphere.envWithProxy" -}}
  {{- $proxy := .root.Values.proxy | default dict -}}
  {{- $env := .pod.env -}}

  {{- $userNames := list -}}
  {{- range $env -}}
    {{- $userNames = append $userNames .name -}}
  {{- end -}}

  {{- /* A proxy with a login comes from the user's own HTTPS_PROXY. */ -}}
  {{- if and $proxy.https (not (has "HTTPS_PROXY" $userNames)) -}}
    {{- $env = append $env (dict "name" "HTTPS_PROXY" "value" $proxy.https) -}}
  {{- end -}}

  {{- if or $proxy.https $proxy.noProxy -}}
    {{- $direct := prepend ($proxy.noProxy | default list) "$(KUBERNETES_SERVICE_HOST)" -}}
    {{- $env = append $env (dict "name" "NO_PROXY" "value" (join "," $direct)) -}}
  {{- end -}}

  {{- toJson $env -}}
{{- end -}}

{{/*
Refuses proxy settings with which a driver cannot work.
Takes root, key and pod (the values at that key) of the workload that talks to vCenter.
*/}}
{{- define "vsphere.checkProxy" -}}
  {{- $proxy := .root.Values.proxy | default dict -}}

  {{- if $proxy.https -}}
    {{- include "vsphere.checkProxyURL" .root -}}
    {{- include "vsphere.checkProxiedThumbprints" .root -}}
  {{- end -}}

  {{- if or $proxy.https $proxy.noProxy -}}
    {{- include "vsphere.checkProxyVariables" . -}}
  {{- end -}}
{{- end -}}

{{/*
Refuses a proxy.https that has a login or is no URL. Takes the root context.
The pattern is not in the schema, whose error would print a password in the URL.
*/}}
{{- define "vsphere.checkProxyURL" -}}
  {{- $url := .Values.proxy.https -}}
  {{- $pattern := `^(?i:(https?|socks5)://)?([A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?/?$` -}}

  {{- if contains "@" $url -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "proxy.https"
          "cause" "it holds a login, which the pods' specs would show"
          "fix" (print "write the URL without it, and set HTTPS_PROXY from a Secret of your own, "
                       "with valueFrom in cpi.env and csi.controller.env")) -}}
  {{- else if not (regexMatch $pattern $url) -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "proxy.https"
          "cause" "it is not a proxy's URL"
          "fix" "write one such as http://proxy.example.com:3128") -}}
  {{- end -}}
{{- end -}}

{{/*
Refuses the thumbprint of a vCenter behind the proxy. Takes the root context.
The drivers' vCenter client, govmomi, compares a thumbprint only on a direct connection.
*/}}
{{- define "vsphere.checkProxiedThumbprints" -}}
  {{- range $vcenter := .Profile.vcenters -}}
    {{- $isDirect := include "vsphere.bypassesProxy" (dict "vcenter" $vcenter "noProxy" $.Values.proxy.noProxy) -}}

    {{- if and $vcenter.thumbprint (not $isDirect) -}}
      {{- include "vsphere.refuse" (dict "root" $ "key" (print $vcenter.key ".thumbprint")
            "cause" "the drivers ignore a thumbprint behind a proxy, and would reject the certificate"
            "fix" (printf "give vCenter's CA instead, or add %s itself to proxy.noProxy" $vcenter.server)) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/*
Refuses the user's variables that compete with those of the proxy. Takes root, key and pod.
Which spelling of a variable wins depends on the Go that built the driver.
*/}}
{{- define "vsphere.checkProxyVariables" -}}
  {{- $root := .root -}}
  {{- $key := print .key ".env" -}}

  {{- range .pod.env -}}
    {{- if has .name (list "NO_PROXY" "no_proxy") -}}
      {{- include "vsphere.refuse" (dict "root" $root "key" $key
            "cause" (printf "its %s would replace the one that keeps the API server off the proxy" .name)
            "fix" "move its entries to proxy.noProxy") -}}
    {{- else if and $root.Values.proxy.https (eq .name "https_proxy") -}}
      {{- include "vsphere.refuse" (dict "root" $root "key" $key
            "cause" "its https_proxy competes with proxy.https"
            "fix" "remove it, or name it HTTPS_PROXY") -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/*
Prints something if an entry of noProxy names a vCenter, by Go's rules. Takes vcenter and noProxy.
A template cannot tell what a subnet holds, so a subnet names none.
*/}}
{{- define "vsphere.bypassesProxy" -}}
  {{- $host := lower .vcenter.server -}}
  {{- $port := printf ":%d" .vcenter.port -}}
  {{- $isAddress := regexMatch "^[0-9.]+$|:" $host -}}

  {{- range $entry := .noProxy -}}
    {{- $name := lower $entry | trimSuffix $port -}}
    {{- $domain := print "." ($name | trimPrefix "*" | trimPrefix ".") -}}

    {{- $namesHost := or (eq (lower $entry) $host) (eq $name $host) (eq $name (print "[" $host "]")) -}}
    {{- $namesDomain := and (not $isAddress) (hasSuffix $domain $host) -}}
    {{- if or (eq $entry "*") $namesHost $namesDomain -}}
      true
    {{- end -}}
  {{- end -}}
{{- end -}}
