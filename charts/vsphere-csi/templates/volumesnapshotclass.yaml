{{- /* This is rendered only on request, because its kind may not exist in the cluster. */}}
{{- if and (include "csi.enabled" .) .Values.csi.snapshots.enabled .Values.csi.snapshots.class.enabled }}
{{- $snapshotClass := .Values.csi.snapshots.class }}
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
metadata:
  name: {{ quote $snapshotClass.name }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
  annotations:
    {{- include "vsphere.neverPrune" . | nindent 4 }}
    {{- if $snapshotClass.default }}
    snapshot.storage.kubernetes.io/is-default-class: "true"
    {{- end }}
driver: csi.vsphere.vmware.com
deletionPolicy: {{ $snapshotClass.deletionPolicy }}
{{- end }}
