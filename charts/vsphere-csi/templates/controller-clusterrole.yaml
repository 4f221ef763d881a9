{{- if include "csi.enabled" . }}
{{- $version := .Profile.version }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: vsphere-csi-controller-role
  labels: {{- include "vsphere.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [nodes, pods, configmaps]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch{{ if semverCompare ">=2.5" $version }}, update{{ end }}]
  {{- if .Profile.resizer }}
  - apiGroups: [""]
    resources: [persistentvolumeclaims/status]
    verbs: [patch]
  {{- end }}
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [get, list, watch, create, update, patch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes]
    verbs: [get, list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments]
    verbs: [get, list, watch, patch]
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments/status]
    verbs: [patch]
  # The driver creates its own CRDs when it starts.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, create, update]
  - apiGroups: [cns.vmware.com]
    resources: [triggercsifullsyncs]
    verbs: [get, list, watch, create, update]
  - apiGroups: [cns.vmware.com]
    resources: [cnsvspherevolumemigrations]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [cns.vmware.com]
    resources: [cnsvolumeoperationrequests]
    verbs: [get, list, create, update, delete]
  - apiGroups: [cns.vmware.com]
    resources: [csinodetopologies]
    verbs: [get, list, watch, update]
  {{- if semverCompare ">=3.0" $version }}
  - apiGroups: [cns.vmware.com]
    resources: [cnsvolumeinfoes]
    verbs: [get, list, watch, create, delete]
  {{- end }}
  {{- if .Profile.snapshotter }}
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots]
    verbs: [get, list]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotclasses]
    verbs: [get, list, watch]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotcontents]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotcontents/status]
    verbs: [update, patch]
  {{- else if semverCompare ">=2.5 <3.6" $version }}
  # These versions list them even without the snapshotter. If denied, they stop cleaning up their own records.
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotcontents]
    verbs: [list]
  {{- end }}
{{- end }}
