{{- if include "csi.enabled" . }}
{{- range .Profile.classes }}
{{- $annotations := include "vsphere.neverPrune" $ | fromYaml }}
{{- if .default }}
{{- $_ := set $annotations "storageclass.kubernetes.io/is-default-class" "true" }}
{{- end }}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
{{ include "vsphere.clusterMetadata" (list $ (quote .name)) }}
  annotations: {{- merge $annotations (.annotations | default dict) | toYaml | nindent 4 }}
provisioner: csi.vsphere.vmware.com
reclaimPolicy: {{ .reclaimPolicy | default "Delete" }}
{{- /* Only block volumes can grow. */}}
allowVolumeExpansion: {{ dig "allowVolumeExpansion" (and $.Profile.resizer (not (hasPrefix "nfs" (.fsType | default "")))) . }}
{{- /* With zones, a volume made before its pod is placed may end up where the pod cannot go. */}}
volumeBindingMode: {{ .volumeBindingMode | default (ternary "Immediate" "WaitForFirstConsumer" (empty $.Profile.categories)) }}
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
