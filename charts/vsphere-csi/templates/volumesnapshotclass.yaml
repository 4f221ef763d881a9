{{- /* Only on request, because its kind may not exist in the cluster. */}}
{{- if and (include "csi.enabled" .) .Values.csi.snapshots.enabled .Values.csi.snapshots.class.enabled }}
{{- $class := .Values.csi.snapshots.class }}
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
{{ include "vsphere.clusterMetadata" (list . (quote $class.name)) }}
  annotations:
    {{- include "vsphere.neverPrune" . | nindent 4 }}
    {{- if $class.default }}
    snapshot.storage.kubernetes.io/is-default-class: "true"
    {{- end }}
driver: csi.vsphere.vmware.com
deletionPolicy: {{ $class.deletionPolicy }}
{{- end }}
