# Written by vsphere-install. Edit vsphere.yaml instead.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- clusterrole-vsphere-csi-controller-role.yaml
- clusterrole-vsphere-csi-node-cluster-role.yaml
- clusterrolebinding-vsphere-csi-controller-binding.yaml
- clusterrolebinding-vsphere-csi-node-cluster-role-binding.yaml
- configmap-internal-feature-states.csi.vsphere.vmware.com.yaml
- csidriver-csi.vsphere.vmware.com.yaml
- daemonset-vsphere-csi-node.yaml
- deployment-vsphere-csi-controller.yaml
- role-vsphere-csi-controller-role.yaml
- role-vsphere-csi-node-role.yaml
- rolebinding-vsphere-csi-controller-binding.yaml
- rolebinding-vsphere-csi-node-binding.yaml
- service-vsphere-csi-controller.yaml
- serviceaccount-vsphere-csi-controller.yaml
- serviceaccount-vsphere-csi-node.yaml
- storageclass-gold.yaml
