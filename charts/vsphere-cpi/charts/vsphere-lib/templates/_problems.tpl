{{/*
Notes a value that cannot work. Rendering goes on, so that one run reports every problem.

  root   the chart's root context
  key    the value's path, such as vcenters[0].port, which the installer turns into a file and a line
  cause  what is wrong, as a clause on one line
  fix    what to do, as a clause on one line
*/}}
{{- define "vsphere.refuse" -}}
  {{- $problem := pick . "key" "cause" "fix" -}}
  {{- $_ := set .root.Profile "problems" (append .root.Profile.problems $problem) -}}
{{- end -}}

{{/*
Fails with all the problems that "vsphere.refuse" has noted. Takes the root context.
People read this layout under plain Helm, and render/problem.go reads it for the installer.
*/}}
{{- define "vsphere.failOnProblems" -}}
  {{- $lines := list -}}
  {{- range .Profile.problems -}}
    {{- $lines = append $lines (printf "- %s: %s" .key .cause) -}}
    {{- $lines = append $lines (printf "  fix: %s" .fix) -}}
  {{- end -}}

  {{- if $lines -}}
    {{- fail (printf "these values cannot work:\n%s" (join "\n" $lines)) -}}
  {{- end -}}
{{- end -}}
