{{/* Refuses keys that only the installer can act on. Takes root and driver ("cpi" or "csi"). */}}
{{- define "vsphere.checkInstallerKeys" -}}
  {{- $wanted := (get .root.Values .driver).namespace | default "" -}}
  {{- $actual := .root.Release.Namespace -}}

  {{- if and $wanted (ne $wanted $actual) -}}
    {{- include "vsphere.refuse" (dict "root" .root "key" (print .driver ".namespace")
          "cause" (printf "Helm installs into %q" $actual)
          "fix" (printf "pass --namespace %s, or remove this key" $wanted)) -}}
  {{- end -}}

  {{- if .root.Values.patches -}}
    {{- include "vsphere.refuse" (dict "root" .root "key" "patches"
          "cause" "Helm cannot apply them"
          "fix" "use vsphere-install, or move them to a post-renderer") -}}
  {{- end -}}
{{- end -}}
