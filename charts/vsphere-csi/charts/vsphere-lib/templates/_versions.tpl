{{/* Prints the three numbers of a version: "v1.28.14+rke2r1" gives 1.28.14, and "7" gives 7.0.0. Takes the text. */}}
{{- define "vsphere.coreVersion" -}}
  {{- $numbers := regexFind "[0-9]+(\\.[0-9]+){0,2}" . | default "0" | splitList "." -}}
  {{- $padded := concat $numbers (list "0" "0") -}}
  {{- slice $padded 0 3 | join "." -}}
{{- end -}}

{{/*
Prints the row of a look-up table that applies to a version, as JSON. It is {} if the version is older than every row.

  rows     the table, oldest first; each row holds from its "since" until the next row's
  version  three numbers
*/}}
{{- define "vsphere.rowFor" -}}
  {{- $version := semver .version -}}
  {{- $found := dict -}}
  {{- range $row := .rows -}}
    {{- if ge ($version.Compare (semver $row.since)) 0 -}}
      {{- $found = $row -}}
    {{- end -}}
  {{- end -}}

  {{- toJson $found -}}
{{- end -}}

{{/*
Prints the version of a driver or of the syncer. The first of these that gives one wins.

  version  the version that the user has set, if any
  image    the image's values, whose tag counts if it is a version
  default  the version from the look-up
*/}}
{{- define "vsphere.driverVersion" -}}
  {{- $tag := regexFind "^v?[0-9]+\\.[0-9]+\\.[0-9]+" .image.tag -}}
  {{- include "vsphere.coreVersion" (coalesce .version $tag .default) -}}
{{- end -}}
