{{/*
Prints the env of a driver or syncer container.

  root  the chart's root context
  pod   the workload's values
  role  "controller", "syncer", "node" or "windows"
*/}}
{{- define "csi.env" -}}
  {{- $isOnNode := has .role (list "node" "windows") -}}

  {{- $fieldPaths := dict "CSI_NAMESPACE" "metadata.namespace" -}}
  {{- if $isOnNode -}}
    {{- $_ := set $fieldPaths "NODE_NAME" "spec.nodeName" -}}
  {{- end -}}

  {{- $builtin := list -}}
  {{- range $name, $path := $fieldPaths -}}
    {{- $builtin = append $builtin (dict "name" $name "valueFrom" (dict "fieldRef" (dict "fieldPath" $path))) -}}
  {{- end -}}
  {{- range $name, $value := include "csi.variables" . | fromYaml -}}
    {{- $builtin = append $builtin (dict "name" $name "value" $value) -}}
  {{- end -}}

  {{- /* The node plugins do not talk to vCenter, and so get no proxy. */ -}}
  {{- $user := .pod.env -}}
  {{- if not $isOnNode -}}
    {{- $user = include "vsphere.envWithProxy" (dict "root" .root "pod" .pod) | fromJsonArray -}}
  {{- end -}}

  {{- include "vsphere.env" (dict "builtin" $builtin "user" $user) -}}
{{- end -}}

{{/* Prints the built-in variables of a driver or syncer container, as a YAML map. Takes what "csi.env" takes. */}}
{{- define "csi.variables" -}}
{{- $version := .root.Profile.version -}}

LOGGER_LEVEL: {{ ternary "DEVELOPMENT" "PRODUCTION" (ge (int .pod.logLevel) 5) }}

{{- if eq .role "controller" }}
X_CSI_MODE: controller
CSI_ENDPOINT: unix:///csi/csi.sock
{{- else if eq .role "syncer" }}
FULL_SYNC_INTERVAL_MINUTES: "30"
{{- else if eq .role "node" }}
X_CSI_MODE: node
CSI_ENDPOINT: unix:///csi/csi.sock
{{- else if eq .role "windows" }}
X_CSI_MODE: node
CSI_ENDPOINT: {{ print "unix://" (include "csi.windowsSocket" .root) | quote }}
{{- end }}

{{- if has .role (list "controller" "syncer") }}
VSPHERE_CSI_CONFIG: /etc/cloud/csi-vsphere.conf
INCLUSTER_CLIENT_QPS: "100"
INCLUSTER_CLIENT_BURST: "100"
{{- else }}
NODEGETINFO_WATCH_TIMEOUT_MINUTES: "1"
{{- if semverCompare "<3.7.1" $version }}
MAX_VOLUMES_PER_NODE: {{ .root.Values.csi.maxVolumesPerNode | default 59 | int | quote }}
{{- end }}
{{- end }}

{{- /* Only these versions read the settings of the gocsi library. */}}
{{- if semverCompare "<2.6" $version }}
{{- if eq .role "controller" }}
X_CSI_SPEC_DISABLE_LEN_CHECK: "true"
X_CSI_SERIAL_VOL_ACCESS_TIMEOUT: 3m
{{- else if eq .role "node" }}
X_CSI_SPEC_DISABLE_LEN_CHECK: "true"
X_CSI_SPEC_REQ_VALIDATION: "false"
{{- end }}
{{- end }}

{{- /* These versions were built with a Go that rejects the SHA-1 and large RSA certificates of some vCenters. */}}
{{- if and (has .role (list "syncer" "node")) (semverCompare ">=2.7 <3.2" $version) }}
GODEBUG: x509sha1=1
{{- else if and (has .role (list "syncer" "controller")) (semverCompare "~3.2" $version) }}
GODEBUG: x509sha1=1,tlsmaxrsasize=16384
{{- end }}
{{- end -}}
