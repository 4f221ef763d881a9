{{- if include "csi.enabled" . }}

{{- /* With zones, a volume that is made before its pod is placed may end up where the pod cannot go. */}}
{{- $defaultBindingMode := ternary "Immediate" "WaitForFirstConsumer" (empty .Profile.categories) }}

{{- range .Profile.storageClasses }}
{{- $annotations := include "vsphere.neverPrune" $ | fromYaml }}
{{- if .default }}
  {{- $_ := set $annotations "storageclass.kubernetes.io/is-default-class" "true" }}
{{- end }}

{{- /* Only block volumes can be expanded. */}}
{{- $canExpand := and $.Profile.resizer (not (include "csi.makesFileVolumes" .)) }}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: {{ quote .name }}
  labels: {{- include "vsphere.labels" $ | nindent 4 }}
  annotations: {{- merge $annotations (.annotations | default dict) | toYaml | nindent 4 }}
provisioner: csi.vsphere.vmware.com
reclaimPolicy: {{ .reclaimPolicy | default "Delete" }}
allowVolumeExpansion: {{ dig "allowVolumeExpansion" $canExpand . }}
volumeBindingMode: {{ .volumeBindingMode | default $defaultBindingMode }}
{{- if or .storagePolicy .datastoreURL .fsType }}
parameters:
  {{- with .storagePolicy }}
  storagepolicyname: {{ quote . }}
  {{- end }}
  {{- with .datastoreURL }}
  datastoreurl: {{ quote . }}
  {{- end }}
  {{- with .fsType }}
  csi.storage.k8s.io/fstype: {{ . }}
  {{- end }}
{{- end }}
{{- with .mountOptions }}
mountOptions: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .allowedTopologies }}
allowedTopologies: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
