# All that "vsphere-install doctor" needs without a vsphere.yaml. It can change nothing, and of all Secrets it can read
# only the drivers' own. Those hold the vCenter password, with which doctor logs in.
apiVersion: v1
kind: Namespace
metadata:
  name: vsphere-doctor
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: vsphere-doctor
  namespace: vsphere-doctor
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: vsphere-doctor
rules:
  - apiGroups: [""]
    resources: [nodes, pods, events, persistentvolumes, persistentvolumeclaims]
    verbs: [list]
  - apiGroups: [""]
    resources: [namespaces, services]
    verbs: [get]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, statefulsets]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, volumeattachments]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers]
    resourceNames: [csi.vsphere.vmware.com]
    verbs: [get]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [validation.csi.vsphere.vmware.com]
    verbs: [get]
  # This asks whether the drivers have their rights. The API server stores nothing.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # These are for snapshots.
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots, volumesnapshotcontents, volumesnapshotclasses]
    verbs: [list]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list]
  - apiGroups: [helm.cattle.io]
    resources: [helmcharts]
    resourceNames: [rke2-snapshot-controller]
    verbs: [get]
  # This is for in-tree volumes.
  - apiGroups: [cns.vmware.com]
    resources: [cnsvspherevolumemigrations]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: vsphere-doctor
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: vsphere-doctor}
subjects:
  - {kind: ServiceAccount, name: vsphere-doctor, namespace: vsphere-doctor}
---
# This role is bound only in kube-system and in the drivers' namespaces.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: vsphere-doctor-drivers
rules:
  # These are the names in our charts, upstream's and Rancher's. Add any other Secret that your drivers use.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [vsphere-cloud-secret, vsphere-config-secret, vsphere-cpi-creds, vsphere-webhook-certs]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps, pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [vsphere-csi-cluster-id]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: vsphere-doctor
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: vsphere-doctor-drivers}
subjects:
  - {kind: ServiceAccount, name: vsphere-doctor, namespace: vsphere-doctor}
---
# Put the CSI driver's namespace here. Leave this out if that is kube-system.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: vsphere-doctor
  namespace: vmware-system-csi
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: vsphere-doctor-drivers}
subjects:
  - {kind: ServiceAccount, name: vsphere-doctor, namespace: vsphere-doctor}
