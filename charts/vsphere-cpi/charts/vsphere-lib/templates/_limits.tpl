{{/* Prints a quantity, such as 100m or 128Mi, as a plain number. Takes the quantity. */}}
{{- define "vsphere.amount" -}}
  {{- $factors := dict "" 1 "n" 1e-9 "u" 1e-6 "m" 1e-3 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "P" 1e15 "E" 1e18 -}}
  {{- $binaryFactor := 1.0 -}}
  {{- range $suffix := list "Ki" "Mi" "Gi" "Ti" "Pi" "Ei" -}}
    {{- $binaryFactor = mulf $binaryFactor 1024 -}}
    {{- $_ := set $factors $suffix $binaryFactor -}}
  {{- end -}}

  {{- $quantity := toString . -}}
  {{- $suffix := regexFind "[A-Za-z]+$" $quantity -}}
  {{- mulf (trimSuffix $suffix $quantity) (get $factors $suffix) -}}
{{- end -}}

{{/* Refuses a limit below its request, as the API server would. Takes root, key and pod (the values at that key). */}}
{{- define "vsphere.checkResources" -}}
  {{- $root := .root -}}
  {{- $podKey := .key -}}

  {{- range $field, $resources := pick .pod "resources" "sidecarResources" -}}
    {{- $key := print $podKey "." $field -}}

    {{- range $name, $limit := dig "limits" dict ($resources | default dict) -}}
      {{- $request := get ($resources.requests | default dict) $name | default 0 -}}
      {{- $limitAmount := float64 (include "vsphere.amount" $limit) -}}
      {{- $requestAmount := float64 (include "vsphere.amount" $request) -}}

      {{- if lt $limitAmount $requestAmount -}}
        {{- include "vsphere.refuse" (dict "root" $root "key" (print $key ".limits." $name)
              "cause" (printf "%v is below the request of %v" $limit $request)
              "fix" (printf "raise it, or lower %s.requests.%s" $key $name)) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* Refuses a DaemonSet's maxUnavailable that the API server would. Takes root, key and pod. */}}
{{- define "vsphere.checkMaxUnavailable" -}}
  {{- $value := .pod.maxUnavailable -}}
  {{- $isSet := not (kindIs "invalid" $value) -}}

  {{- $pattern := "^[1-9][0-9]{0,8}$" -}}
  {{- if kindIs "string" $value -}}
    {{- $pattern = "^0*(100|[1-9][0-9]?)%$" -}}
  {{- end -}}
  {{- $isValid := toJson $value | trimAll "\"" | regexMatch $pattern -}}

  {{- if and $isSet (not $isValid) -}}
    {{- include "vsphere.refuse" (dict "root" .root "key" (print .key ".maxUnavailable")
          "cause" (printf "with %s no pod could be replaced" (toJson $value))
          "fix" "write a number from 1, or from 1% to 100%") -}}
  {{- end -}}
{{- end -}}
