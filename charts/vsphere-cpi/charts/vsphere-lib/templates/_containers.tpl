{{/*
Prints a container's image and pull policy.

  root        the chart's root context
  name        the image's key under "images"
  repository  the default repository
  version     the version that gives the default tag
*/}}
{{- define "vsphere.image" -}}
  {{- $images := .root.Values.images -}}
  {{- $set := get $images .name | default dict -}}
  {{- $repository := $set.repository | default .repository -}}
  {{- $tag := $set.tag | default (print "v" .version) -}}

  {{- if $images.registry -}}
    {{- /* As for a container runtime, the first part is a host only if it looks like one. */ -}}
    {{- $parts := splitList "/" $repository -}}
    {{- if and (rest $parts) (regexMatch "[.:]|^localhost$" (first $parts)) -}}
      {{- $parts = rest $parts -}}
    {{- end -}}
    {{- $repository = prepend $parts (trimSuffix "/" $images.registry) | join "/" -}}
  {{- end -}}

  {{- $image := printf "%s:%s" $repository $tag -}}
  {{- if $set.digest -}}
    {{- $image = printf "%s@%s" $image $set.digest -}}
  {{- end -}}

image: {{ quote $image }}
imagePullPolicy: {{ $images.pullPolicy }}
{{- end -}}

{{/* Prints a container's env. Takes the lists builtin and user. A user's variable replaces ours of that name. */}}
{{- define "vsphere.env" -}}
  {{- $userNames := list -}}
  {{- range .user -}}
    {{- $userNames = append $userNames .name -}}
  {{- end -}}

  {{- $kept := list -}}
  {{- range .builtin -}}
    {{- if not (has .name $userNames) -}}
      {{- $kept = append $kept . -}}
    {{- end -}}
  {{- end -}}

env: {{- concat $kept .user | default list | toYaml | nindent 2 }}
{{- end -}}

{{/*
Prints a container's resources. Takes their values.
Quantities are quoted, so that 1 and "1" render alike. A number goes through toJson, because Helm would print a large
one with an exponent.
*/}}
{{- define "vsphere.resources" -}}
resources:
  {{- if not . }} {}{{ end }}
  {{- range $kind, $amounts := . }}
  {{ $kind }}:
    {{- if not $amounts }} {}{{ end }}
    {{- range $name, $amount := $amounts }}
    {{ quote $name }}: {{ ternary (toJson $amount) $amount (kindIs "float64" $amount) | quote }}
    {{- end }}
  {{- end }}
{{- end -}}
