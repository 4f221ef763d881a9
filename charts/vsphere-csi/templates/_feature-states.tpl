{{/*
Sets .Profile.featureStates, which this version reads, and .Profile.alwaysOnFeatures, which it has on without reading.
The ConfigMap lists both. During an upgrade the old pods read it too, and would turn off what is not listed.
Takes the root context.

In the table, each feature has these versions of the driver:

  since  the first that reads its state
  until  the first that does not read it any more, if there is one
  on     the first that has it on, if there is one
*/}}
{{- define "csi.resolveFeatureStates" -}}
  {{- $features := dict
        "csi-auth-check"                    (dict "since" "2.4" "until" "3.2" "on" "2.4")
        "online-volume-extend"              (dict "since" "2.4" "until" "3.2" "on" "2.4")
        "async-query-volume"                (dict "since" "2.4" "until" "3.2" "on" "2.4")
        "improved-csi-idempotency"          (dict "since" "2.4" "until" "3.0" "on" "2.4")
        "improved-volume-topology"          (dict "since" "2.4" "until" "3.0" "on" "2.4")
        "block-volume-snapshot"             (dict "since" "2.4" "until" "3.2" "on" "2.5")
        "csi-migration"                     (dict "since" "2.4" "until" "3.2" "on" "2.7")
        "csi-windows-support"               (dict "since" "2.4" "until" "3.2" "on" "3.0")
        "use-csinode-id"                    (dict "since" "2.5" "until" "3.1" "on" "2.5")
        "cnsmgr-suspend-create-volume"      (dict "since" "2.5" "until" "3.2" "on" "2.5")
        "topology-preferential-datastores"  (dict "since" "2.6" "until" "3.2" "on" "2.6")
        "max-pvscsi-targets-per-vm"         (dict "since" "2.6" "until" "3.2" "on" "2.7")
        "list-volumes"                      (dict "since" "2.6" "until" "3.2" "on" "3.0")
        "multi-vcenter-csi-topology"        (dict "since" "3.0" "until" "3.2" "on" "3.0")
        "csi-internal-generated-cluster-id" (dict "since" "3.0" "until" "3.2" "on" "3.0")
        "listview-tasks"                    (dict "since" "3.0" "until" "3.2" "on" "3.1")
        "trigger-csi-fullsync"              (dict "since" "2.4")
        "pv-to-backingdiskobjectid-mapping" (dict "since" "2.5")
        "csi-transaction-support"           (dict "since" "3.6" "until" "3.7")
        "high-pv-node-density"              (dict "since" "3.7.3") -}}

  {{- $version := semver .Profile.version -}}
  {{- $never := "99" -}}
  {{- $states := dict -}}
  {{- $alwaysOn := dict -}}
  {{- range $name, $feature := $features -}}
    {{- $isKnown := ge ($version.Compare (semver $feature.since)) 0 -}}
    {{- $isRetired := ge ($version.Compare (semver ($feature.until | default $never))) 0 -}}
    {{- $isOn := ge ($version.Compare (semver ($feature.on | default $never))) 0 -}}

    {{- if and $isKnown (not $isRetired) -}}
      {{- $_ := set $states $name (toString $isOn) -}}
    {{- else if and $isRetired $isOn -}}
      {{- $_ := set $alwaysOn $name "true" -}}
    {{- end -}}
  {{- end -}}

  {{- /* These versions list a migrated in-tree volume under another ID, so it would be reattached every minute. */ -}}
  {{- if semverCompare ">=3.0.0 <3.0.3 || =3.1.0" .Profile.version -}}
    {{- $_ := set $states "list-volumes" "false" -}}
  {{- end -}}

  {{- range $name, $isOn := .Values.csi.featureStates -}}
    {{- if and (not $isOn) (hasKey $alwaysOn $name) -}}
      {{- include "vsphere.refuse" (dict "root" $ "key" (print "csi.featureStates." $name)
            "cause" (printf "CSI %s always has this feature on" $.Profile.version)
            "fix" "remove this key") -}}
    {{- end -}}
    {{- $_ := set $states $name (toString $isOn) -}}
  {{- end -}}

  {{- $_ := set .Profile "featureStates" $states -}}
  {{- $_ = set .Profile "alwaysOnFeatures" $alwaysOn -}}
{{- end -}}
