{{/*
Sets these keys of .Profile, and refuses snapshots where they cannot work. Every helper here takes the root context.

  snapshotter         whether csi-snapshotter runs; unless the values say, wherever vSphere and the driver allow
  snapshotController  whether the snapshot controller runs
  snapshotClass       whether there is a VolumeSnapshotClass; only on request, since its kind may not exist
*/}}
{{- define "csi.resolveSnapshots" -}}
  {{- $snapshots := .Values.csi.snapshots -}}
  {{- $arePossible := and .Profile.vsphere.features.snapshots (hasKey .Profile.line.sidecars "snapshotter") -}}
  {{- $snapshotter := dig "enabled" $arePossible $snapshots -}}
  {{- $controller := dig "controller" "enabled" false $snapshots -}}
  {{- $areAskedFor := or $snapshots.enabled $controller -}}

  {{- $_ := set .Profile "snapshotter" $snapshotter -}}
  {{- $_ = set .Profile "snapshotController" $controller -}}
  {{- $_ = set .Profile "snapshotClass" (and $snapshotter $areAskedFor $snapshots.class.enabled) -}}

  {{- if not $arePossible -}}
    {{- include "csi.refuseSnapshots" . -}}
  {{- else if $controller -}}
    {{- include "csi.checkBundledSnapshotController" . -}}
    {{- include "csi.checkOtherSnapshotController" . -}}
    {{- include "csi.checkSnapshotCRDs" . -}}
  {{- end -}}
{{- end -}}

{{/* Refuses the first key that asks for snapshots, where the versions have none. A limit asks for them too. */}}
{{- define "csi.refuseSnapshots" -}}
  {{- $snapshots := .Values.csi.snapshots -}}
  {{- $askingKeys := omit $snapshots "enabled" "class" "controller" | keys | sortAlpha -}}
  {{- if $snapshots.enabled -}}
    {{- $askingKeys = list "enabled" -}}
  {{- else if .Profile.snapshotController -}}
    {{- $askingKeys = list "controller.enabled" -}}
  {{- end -}}

  {{- if $askingKeys -}}
    {{- $key := print "csi.snapshots." (first $askingKeys) -}}

    {{- if .Profile.vsphere.features.snapshots -}}
      {{- include "csi.refuseOnOldDriver" (dict "root" . "key" $key "what" "snapshots need" "since" "2.5") -}}
    {{- else -}}
      {{- include "csi.refuseOnOldVSphere" (dict "root" . "key" $key
            "what" "snapshots need" "since" .Profile.table.minimums.snapshots) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* Refuses our controller on a distribution that brings one. That may not run yet, while the nodes wait for a CPI. */}}
{{- define "csi.checkBundledSnapshotController" -}}
  {{- $distribution := .Profile.distribution -}}
  {{- $since := $distribution.snapshotControllerSince | default "99" -}}
  {{- $isBundled := semverCompare (print ">=" $since) .Profile.kubeVersion -}}

  {{- if and $isBundled (not .Values.csi.snapshots.controller.bundledIsDisabled) -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "csi.snapshots.controller.enabled"
          "cause" (printf "%s brings its own snapshot controller, and two would both act" $distribution.title)
          "fix" "remove this key or, if you have disabled that one, set csi.snapshots.controller.bundledIsDisabled") -}}
  {{- end -}}
{{- end -}}

{{/* Refuses our controller beside another. Only Helm with a cluster finds one here; the installer looks by itself. */}}
{{- define "csi.checkOtherSnapshotController" -}}
  {{- $others := list -}}

  {{- range $kind := list "Deployment" "StatefulSet" -}}
    {{- range $workload := dig "items" list (lookup "apps/v1" $kind "" "") -}}
      {{- $metadata := $workload.metadata -}}
      {{- $isOurs := eq (dig "labels" "app.kubernetes.io/part-of" "" $metadata) "vsphere-install" -}}

      {{- range $workload.spec.template.spec.containers -}}
        {{- if and (contains "snapshot-controller" (print .name " " .image)) (not $isOurs) -}}
          {{- $others = append $others (printf "%s %s/%s" $kind $metadata.namespace $metadata.name) -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}

  {{- if $others -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "csi.snapshots.controller.enabled"
          "cause" (printf "the cluster has a snapshot controller (%s), and two would both act" (first $others))
          "fix" "remove this key; that controller serves this driver too") -}}
  {{- end -}}
{{- end -}}

{{/* Refuses a "helm upgrade" that turns the controller on without CRDs, which only "helm install" creates. */}}
{{- define "csi.checkSnapshotCRDs" -}}
  {{- if and .Release.IsUpgrade (not (.Capabilities.APIVersions.Has "snapshot.storage.k8s.io/v1")) -}}
    {{- include "vsphere.refuse" (dict "root" . "key" "csi.snapshots.controller.enabled"
          "cause" "the cluster has no snapshot CRDs, and helm upgrade installs none"
          "fix" "first run: helm show crds CHART | kubectl create -f -") -}}
  {{- end -}}
{{- end -}}
