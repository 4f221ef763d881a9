{{/* Resolves and checks the values once, into .Profile. Prints "true" unless the CPI is left out. */}}
{{- define "cpi.enabled" -}}
{{- if .Values.cpi.enabled -}}
  {{- if not .Profile -}}
    {{- include "vsphere.profile" . -}}
    {{- include "cpi.resolve" . -}}
    {{- include "vsphere.checkResources" (dict "root" . "key" "cpi" "pod" .Values.cpi) -}}
    {{- include "vsphere.failOnProblems" . -}}
  {{- end -}}
  true
{{- end -}}
{{- end -}}

{{- define "cpi.resolve" -}}
  {{- $version := include "vsphere.driverVersion" (list .Values.cpi.version .Values.images.cpi .Profile.minor.cpi) -}}
  {{- $line := dict "rows" .Profile.table.cpi "version" $version -}}
  {{- if not (include "vsphere.pick" $line) -}}
    {{- include "vsphere.refuse" (list . "cpi.version" (printf "CPI %s is not supported; use %s or later" $version $line.row.since)) -}}
  {{- end -}}
  {{- $_ := set .Profile "version" $version -}}
  {{- $_ = set .Profile "repository" $line.row.repository -}}
  {{- $_ = set .Profile "secret" (.Values.cpi.existingSecret | default "vsphere-cloud-secret") -}}

  {{- include "vsphere.vcenters" (dict "root" . "driver" "cpi" "title" (print "CPI " $version) "sha256Since" (ternary "CPI 1.30" "" (semverCompare "<1.30" $version))) -}}
  {{- if not .Profile.vcenters -}}
    {{- include "vsphere.refuse" (list . "vcenters" "it is empty; list a vCenter with server, datacenters, username and password") -}}
  {{- end -}}
  {{- range .Profile.vcenters -}}
    {{- if and (contains ":" .server) (semverCompare "<1.24.6" $version) -}}
      {{- include "vsphere.refuse" (list $ (print .key ".server") (printf "CPI %s cannot hold the login of an IPv6 address (that needs CPI 1.24.6); use a host name" $version)) -}}
    {{- end -}}
  {{- end -}}

  {{- if semverCompare "<1.22.8" $version -}}
    {{- range $key, $subnets := pick .Values.cpi.nodes "internalSubnets" "externalSubnets" "excludeInternalSubnets" "excludeExternalSubnets" -}}
      {{- if gt (len $subnets) (ternary 0 1 (hasPrefix "exclude" $key)) -}}
        {{- include "vsphere.refuse" (list $ (print "cpi.nodes." $key) (printf "CPI %s takes one subnet of each kind and no exclusions; more needs CPI 1.22.8 (Kubernetes 1.22)" $version)) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* vsphere.conf. The CPI ignores unknown keys silently, so each name here is its parser's. */}}
{{- define "cpi.config" -}}
global:
  secretName: {{ quote .Profile.secret }}
  secretNamespace: {{ quote .Release.Namespace }}
  {{- if semverCompare "<1.23" .Profile.version }}
  {{- /* These versions would open an unauthenticated gRPC port on the host. */}}
  apiDisable: true
  {{- end }}
vcenter:
  {{- range $i, $vc := .Profile.vcenters }}
  {{ quote .server }}:
    server: {{ quote .server }}
    port: {{ .port }}
    datacenters:
      {{- range .datacenters }}
      - {{ quote . }}
      {{- end }}
    {{- if .insecure }}
    insecureFlag: true
    {{- else if .ca }}
    caFile: /etc/cloud/ca-{{ $i }}.pem
    {{- else if .thumbprint }}
    thumbprint: {{ quote .thumbprint }}
    {{- end }}
    {{- with $.Values.cpi.ipFamilies }}
    ipFamily: [{{ join ", " . }}]
    {{- end }}
  {{- end }}
{{- with .Values.topology }}
{{- /* The CPI labels nodes only when it has both categories. */}}
{{- if and .region .zone }}
labels:
  region: {{ quote .region }}
  zone: {{ quote .zone }}
{{- end }}
{{- end }}
{{- with .Values.cpi.nodes }}
{{- if compact (values .) }}
nodes:
  {{- range $key, $value := dict
        "internalNetworkSubnetCidr" (join "," .internalSubnets)
        "externalNetworkSubnetCidr" (join "," .externalSubnets)
        "excludeInternalNetworkSubnetCidr" (join "," .excludeInternalSubnets)
        "excludeExternalNetworkSubnetCidr" (join "," .excludeExternalSubnets)
        "internalVmNetworkName" .internalNetwork
        "externalVmNetworkName" .externalNetwork }}
  {{- if $value }}
  {{ $key }}: {{ quote $value }}
  {{- end }}
  {{- end }}
{{- end }}
{{- end }}
{{ end -}}

{{/* All that the pods read, except the passwords. */}}
{{- define "cpi.checksum" -}}
  {{- $read := list (include "cpi.config" .) -}}
  {{- range .Profile.vcenters }}{{ $read = concat $read (list .username .ca) }}{{ end -}}
  {{- toJson $read | sha256sum -}}
{{- end -}}

{{/* All that the Secret holds, except the passwords. It shows whether a Secret applied by itself is current. */}}
{{- define "cpi.secretChecksum" -}}
  {{- $held := list -}}
  {{- range .Profile.vcenters }}{{ $held = concat $held (list .server .username) }}{{ end -}}
  vsphere-install/secret-checksum: {{ toJson $held | sha256sum | quote }}
{{- end -}}
