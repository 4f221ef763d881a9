{{/* A quantity, such as 100m or 128Mi, as a plain number. */}}
{{- define "vsphere.amount" -}}
  {{- $factors := dict "" 1 "n" 1e-9 "u" 1e-6 "m" 1e-3 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "P" 1e15 "E" 1e18 -}}
  {{- $binary := 1.0 -}}
  {{- range list "Ki" "Mi" "Gi" "Ti" "Pi" "Ei" -}}
    {{- $binary = mulf $binary 1024 -}}
    {{- $_ := set $factors . $binary -}}
  {{- end -}}

  {{- $suffix := regexFind "[A-Za-z]+$" (toString .) -}}
  {{- mulf (trimSuffix $suffix (toString .)) (get $factors $suffix) -}}
{{- end -}}

{{/* Refuses a limit below its request, as the API server would. Takes root, key and pod (the values at that key). */}}
{{- define "vsphere.checkResources" -}}
  {{- range $field, $resources := pick .pod "resources" "sidecarResources" -}}
    {{- range $name, $limit := dig "limits" dict ($resources | default dict) -}}
      {{- $request := get ($resources.requests | default dict) $name | default 0 -}}
      {{- $limitAmount := float64 (include "vsphere.amount" $limit) -}}
      {{- $requestAmount := float64 (include "vsphere.amount" $request) -}}

      {{- if lt $limitAmount $requestAmount -}}
        {{- $key := print $.key "." $field -}}
        {{- $problem := printf "%v is below the request of %v; raise it, or lower %s.requests.%s" $limit $request $key $name -}}
        {{- include "vsphere.refuse" (list $.root (print $key ".limits." $name) $problem) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* Refuses a DaemonSet's maxUnavailable that the API server would. Takes root, key and pod. */}}
{{- define "vsphere.checkMaxUnavailable" -}}
  {{- $value := .pod.maxUnavailable -}}
  {{- $valid := "^[1-9][0-9]{0,8}$" -}}
  {{- if kindIs "string" $value -}}
    {{- $valid = "^0*(100|[1-9][0-9]?)%$" -}}
  {{- end -}}

  {{- $text := toJson $value | trimAll "\"" -}}
  {{- if and (not (kindIs "invalid" $value)) (not (regexMatch $valid $text)) -}}
    {{- $problem := printf "with %s no pod could be replaced; write a number from 1, or from 1%% to 100%%" (toJson $value) -}}
    {{- include "vsphere.refuse" (list .root (print .key ".maxUnavailable") $problem) -}}
  {{- end -}}
{{- end -}}
