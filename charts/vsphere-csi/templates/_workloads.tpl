{{/* Prints the image of the driver or the syncer. Takes root and name ("driver" or "syncer"). */}}
{{- define "csi.driverImage" -}}
  {{- $profile := .root.Profile -}}
  {{- include "vsphere.image" (dict
        "root" .root
        "name" .name
        "repository" (print $profile.line.prefix .name)
        "version" $profile.version) -}}
{{- end -}}

{{/* Prints the image of a sidecar. Takes root and name, the sidecar's key under "images". */}}
{{- define "csi.sidecarImage" -}}
  {{- $profile := .root.Profile -}}
  {{- $upstreamNames := dict
        "attacher" "csi-attacher"
        "livenessProbe" "livenessprobe"
        "provisioner" "csi-provisioner"
        "registrar" "csi-node-driver-registrar"
        "resizer" "csi-resizer"
        "snapshotter" "csi-snapshotter" -}}

  {{- include "vsphere.image" (dict
        "root" .root
        "name" .name
        "repository" (print $profile.table.sidecarPrefix (get $upstreamNames .name))
        "version" (get $profile.line.sidecars .name)) -}}
{{- end -}}

{{/*
Prints the settings that the controller's sidecars share. Takes the root context.
They keep their capabilities: as root, they need one to open the socket of the non-root driver.
*/}}
{{- define "csi.controllerSidecarSettings" -}}
{{ include "vsphere.resources" .Values.csi.controller.sidecarResources }}
securityContext: {allowPrivilegeEscalation: false}
volumeMounts:
  - {name: socket-dir, mountPath: /csi}
{{- end -}}

{{/* Prints the arguments that the provisioner, attacher, resizer and snapshotter share. Takes the root context. */}}
{{- define "csi.controllerSidecarArgs" -}}
- --v={{ int .Values.csi.controller.logLevel }}
- --timeout=300s
- --csi-address=/csi/csi.sock
- --kube-api-qps=100
- --kube-api-burst=100
- --leader-election
{{- if semverCompare ">=3.0" .Profile.version }}
- --leader-election-lease-duration=120s
- --leader-election-renew-deadline=60s
{{- /* Upstream has 30s, with which a successor can take a minute to notice that a Lease is free. */}}
- --leader-election-retry-period=5s
{{- end }}
{{- end -}}

{{/* Prints the arguments that locate the feature states. Without them the driver looks in vmware-system-csi. */}}
{{- define "csi.featureStateArgs" -}}
- --fss-name=internal-feature-states.csi.vsphere.vmware.com
- --fss-namespace=$(CSI_NAMESPACE)
{{- end -}}

{{/* Prints the security context of the controller's driver and syncer. Takes the root context. */}}
{{- define "csi.controllerSecurityContext" -}}
  {{- $builtin := dict "allowPrivilegeEscalation" false -}}

  {{- /* Images before 3.1 are built for root. */ -}}
  {{- if semverCompare ">=3.1" .Profile.version -}}
    {{- $builtin = merge $builtin (dict "runAsNonRoot" true "runAsUser" 65532 "runAsGroup" 65532) -}}
  {{- end -}}

securityContext: {{ mergeOverwrite $builtin (.Values.csi.controller.securityContext | default dict) | toJson }}
{{- end -}}

{{/* Prints the node pods' tolerations, as a JSON list. They follow volumes everywhere, so no taint keeps them off. */}}
{{- define "csi.nodeTolerations" -}}
[
  {"operator": "Exists", "effect": "NoSchedule"},
  {"operator": "Exists", "effect": "NoExecute"}
]
{{- end -}}

{{/* Prints the driver's port and probe on a node. */}}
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

{{/* Prints the path of the driver's socket on a Windows node. Takes the root context. */}}
{{- define "csi.windowsSocket" -}}
{{ .Values.csi.windows.kubeletDir }}\plugins\csi.vsphere.vmware.com\csi.sock
{{- end -}}
