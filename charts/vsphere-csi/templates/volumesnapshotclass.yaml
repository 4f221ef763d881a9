{{- if and (include "csi.enabled" .) .Profile.snapshotClass }}
{{- $snapshotClass := .Values.csi.snapshots.class }}
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
metadata:
  name: {{ quote $snapshotClass.name }}
  labels: {{- merge (include "vsphere.labels" . | fromYaml) ($snapshotClass.labels | default dict) | toYaml | nindent 4 }}
  annotations:
    {{- include "vsphere.neverPrune" . | nindent 4 }}
    {{- if $snapshotClass.default }}
    snapshot.storage.kubernetes.io/is-default-class: "true"
    {{- end }}
driver: csi.vsphere.vmware.com
deletionPolicy: {{ $snapshotClass.deletionPolicy }}
{{- end }}
