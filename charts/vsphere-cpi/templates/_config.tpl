{{/*
Prints vsphere.conf. Like every helper in this file, it takes the root context.
The CPI ignores unknown keys silently, so each name here is its parser's.
*/}}
{{- define "cpi.config" -}}
global:
  secretName: {{ quote .Profile.secret }}
  secretNamespace: {{ quote .Release.Namespace }}
  {{- if semverCompare "<1.23" .Profile.version }}
  {{- /* These versions would open an unauthenticated gRPC port on the host. */}}
  apiDisable: true
  {{- end }}
vcenter:
  {{- range $i, $vcenter := .Profile.vcenters }}
  {{ quote $vcenter.server }}:
    server: {{ quote $vcenter.server }}
    port: {{ $vcenter.port }}
    datacenters:
      {{- range $vcenter.datacenters }}
      - {{ quote . }}
      {{- end }}
    {{- if $vcenter.insecure }}
    insecureFlag: true
    {{- else if $vcenter.ca }}
    caFile: /etc/cloud/ca-{{ $i }}.pem
    {{- else if $vcenter.thumbprint }}
    thumbprint: {{ quote $vcenter.thumbprint }}
    {{- end }}
    {{- with $.Values.cpi.ipFamilies }}
    ipFamily: [{{ join ", " . }}]
    {{- end }}
  {{- end }}

{{- /* The CPI labels nodes only when it has both categories. */}}
{{- $topology := .Values.topology }}
{{- if and $topology.region $topology.zone }}
labels:
  region: {{ quote $topology.region }}
  zone: {{ quote $topology.zone }}
{{- end }}

{{- $nodes := .Values.cpi.nodes }}
{{- if compact (values $nodes) }}
nodes:
  {{- range $key, $value := dict
        "internalNetworkSubnetCidr" (join "," $nodes.internalSubnets)
        "externalNetworkSubnetCidr" (join "," $nodes.externalSubnets)
        "excludeInternalNetworkSubnetCidr" (join "," $nodes.excludeInternalSubnets)
        "excludeExternalNetworkSubnetCidr" (join "," $nodes.excludeExternalSubnets)
        "internalVmNetworkName" $nodes.internalNetwork
        "externalVmNetworkName" $nodes.externalNetwork }}
  {{- if $value }}
  {{ $key }}: {{ quote $value }}
  {{- end }}
  {{- end }}
{{- end }}
{{ end -}}

{{/* Prints a hash of all that the pods read, except the passwords. */}}
{{- define "cpi.podChecksum" -}}
  {{- $read := list (include "cpi.config" .) -}}
  {{- range .Profile.vcenters -}}
    {{- $read = concat $read (list .username .ca) -}}
  {{- end -}}

  {{- toJson $read | sha256sum -}}
{{- end -}}

{{/*
Prints a hash of all that the Secret holds, except the passwords.
It shows whether a Secret that is applied by itself is current.
*/}}
{{- define "cpi.secretChecksum" -}}
  {{- $held := list -}}
  {{- range .Profile.vcenters -}}
    {{- $held = concat $held (list .server .username) -}}
  {{- end -}}

  {{- toJson $held | sha256sum -}}
{{- end -}}
