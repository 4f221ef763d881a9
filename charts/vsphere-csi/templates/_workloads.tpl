{{/* The image of the driver or the syncer: (list $ "driver"). */}}
{{- define "csi.driverImage" -}}
{{- $profile := (index . 0).Profile -}}
{{ include "vsphere.image" (list (index . 0) (index . 1) (print $profile.line.prefix (index . 1)) $profile.version) }}
{{- end -}}

{{/* A sidecar's image and resources: (list $ pod key-under-images upstream-name). */}}
{{- define "csi.sidecar" -}}
{{- $profile := (index . 0).Profile -}}
{{ include "vsphere.image" (list (index . 0) (index . 2) (print $profile.table.sidecarPrefix (index . 3)) (get $profile.line.sidecars (index . 2))) }}
{{ include "vsphere.resources" (index . 1).sidecarResources }}
{{- end -}}

{{/* What the four controller sidecars share. It ends in their arguments, so that each can add its own: (list $ key-under-images). */}}
{{- define "csi.controllerSidecar" -}}
{{- $root := index . 0 }}{{ $pod := $root.Values.csi.controller -}}
{{ include "csi.sidecar" (list $root $pod (index . 1) (print "csi-" (index . 1))) }}
{{- /* They keep their capabilities: as root, they need one to open the socket of the non-root driver. */}}
securityContext: {allowPrivilegeEscalation: false}
volumeMounts:
  - {name: socket-dir, mountPath: /csi}
args:
  - --v={{ int $pod.logLevel }}
  - --timeout=300s
  - --csi-address=/csi/csi.sock
  - --kube-api-qps=100
  - --kube-api-burst=100
  - --leader-election
  {{- if semverCompare ">=3.0" $root.Profile.version }}
  - --leader-election-lease-duration=120s
  - --leader-election-renew-deadline=60s
  {{- /* Upstream has 30s, with which a successor can take a minute to notice that a Lease is free. */}}
  - --leader-election-retry-period=5s
  {{- end }}
{{- end -}}

{{/* The arguments that locate the feature states. Without them the driver looks in vmware-system-csi. */}}
{{- define "csi.featureStateArgs" -}}
- --fss-name=internal-feature-states.csi.vsphere.vmware.com
- --fss-namespace=$(CSI_NAMESPACE)
{{- end -}}

{{/* The env of a driver or syncer container: (list $ pod role), where role is controller, syncer, node or windows. */}}
{{- define "csi.env" -}}
  {{- $root := index . 0 }}{{ $pod := index . 1 }}{{ $role := index . 2 }}{{ $version := $root.Profile.version -}}
  {{- $vars := dict "LOGGER_LEVEL" (ternary "DEVELOPMENT" "PRODUCTION" (ge (int $pod.logLevel) 5)) -}}
  {{- $fields := dict "CSI_NAMESPACE" "metadata.namespace" -}}

  {{- if has $role (list "controller" "syncer") -}}
    {{- $vars = merge $vars (dict "VSPHERE_CSI_CONFIG" "/etc/cloud/csi-vsphere.conf" "INCLUSTER_CLIENT_QPS" "100" "INCLUSTER_CLIENT_BURST" "100") -}}
  {{- else -}}
    {{- $_ := set $fields "NODE_NAME" "spec.nodeName" -}}
    {{- $vars = merge $vars (dict "X_CSI_MODE" "node" "CSI_ENDPOINT" "unix:///csi/csi.sock" "NODEGETINFO_WATCH_TIMEOUT_MINUTES" "1") -}}
    {{- if semverCompare "<3.7.1" $version -}}
      {{- $_ = set $vars "MAX_VOLUMES_PER_NODE" ($root.Values.csi.maxVolumesPerNode | default 59 | int | toString) -}}
    {{- end -}}
  {{- end -}}
  {{- if eq $role "controller" -}}
    {{- $vars = merge $vars (dict "X_CSI_MODE" "controller" "CSI_ENDPOINT" "unix:///csi/csi.sock") -}}
  {{- else if eq $role "syncer" -}}
    {{- $_ := set $vars "FULL_SYNC_INTERVAL_MINUTES" "30" -}}
  {{- else if eq $role "windows" -}}
    {{- $_ := set $vars "CSI_ENDPOINT" (print "unix://" (include "csi.windowsSocket" $root)) -}}
  {{- end -}}

  {{- /* Only these lines read the settings of the gocsi library. */ -}}
  {{- if semverCompare "<2.6" $version -}}
    {{- if eq $role "controller" -}}
      {{- $vars = merge $vars (dict "X_CSI_SPEC_DISABLE_LEN_CHECK" "true" "X_CSI_SERIAL_VOL_ACCESS_TIMEOUT" "3m") -}}
    {{- else if eq $role "node" -}}
      {{- $vars = merge $vars (dict "X_CSI_SPEC_DISABLE_LEN_CHECK" "true" "X_CSI_SPEC_REQ_VALIDATION" "false") -}}
    {{- end -}}
  {{- end -}}
  {{- /* These lines were built with a Go that rejects the SHA-1 and large RSA certificates of some vCenters. */ -}}
  {{- if and (has $role (list "syncer" "node")) (semverCompare ">=2.7 <3.2" $version) -}}
    {{- $_ := set $vars "GODEBUG" "x509sha1=1" -}}
  {{- else if and (has $role (list "syncer" "controller")) (semverCompare "~3.2" $version) -}}
    {{- $_ := set $vars "GODEBUG" "x509sha1=1,tlsmaxrsasize=16384" -}}
  {{- end -}}

  {{- $env := list -}}
  {{- range $name, $path := $fields }}{{ $env = append $env (dict "name" $name "valueFrom" (dict "fieldRef" (dict "fieldPath" $path))) }}{{ end -}}
  {{- range $name, $value := $vars }}{{ $env = append $env (dict "name" $name "value" $value) }}{{ end -}}

  {{- /* The node plugins do not talk to vCenter, and so get no proxy. */ -}}
  {{- $userEnv := $pod.env -}}
  {{- if has $role (list "controller" "syncer") -}}
    {{- $userEnv = include "vsphere.envWithProxy" (dict "root" $root "pod" $pod) | fromJsonArray -}}
  {{- end -}}
  {{- include "vsphere.env" (list $env $userEnv) -}}
{{- end -}}

{{/* The security context of the controller's driver and syncer. Images before 3.1 are built for root. */}}
{{- define "csi.controllerSecurityContext" -}}
  {{- $ours := dict "allowPrivilegeEscalation" false -}}
  {{- if semverCompare ">=3.1" .Profile.version -}}
    {{- $ours = merge $ours (dict "runAsNonRoot" true "runAsUser" 65532 "runAsGroup" 65532) -}}
  {{- end -}}
securityContext: {{ mergeOverwrite $ours (.Values.csi.controller.securityContext | default dict) | toJson }}
{{- end -}}

{{/* Node pods follow volumes everywhere, so no taint keeps them off. A JSON list. */}}
{{- define "csi.nodeTolerations" -}}
[{"operator": "Exists", "effect": "NoSchedule"}, {"operator": "Exists", "effect": "NoExecute"}]
{{- end -}}

{{/* The driver's port and probe on a node. */}}
{{- define "csi.nodeHealth" -}}
ports:
  - {name: healthz, containerPort: 9808, protocol: TCP}
livenessProbe:
  httpGet: {path: /healthz, port: healthz}
  initialDelaySeconds: 10
  timeoutSeconds: 5
  periodSeconds: 5
  failureThreshold: 3
{{- end -}}

{{- define "csi.windowsSocket" -}}
{{ .Values.csi.windows.kubeletDir }}\plugins\csi.vsphere.vmware.com\csi.sock
{{- end -}}
