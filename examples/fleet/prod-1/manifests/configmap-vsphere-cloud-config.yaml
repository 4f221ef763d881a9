# Written by vsphere-install. Edit vsphere.yaml instead.
apiVersion: v1
data:
  vsphere.conf: |
    global:
      secretName: "vsphere-cloud-secret"
      secretNamespace: "kube-system"
    vcenter:
      "vc.example.com":
        server: "vc.example.com"
        port: 443
        datacenters:
          - "Main"
        thumbprint: "00:11:22:33:44:55:66:77:88:99:AA:BB:CC:DD:EE:FF:00:11:22:33"
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: vsphere-cpi
    app.kubernetes.io/part-of: vsphere-install
  name: vsphere-cloud-config
  namespace: kube-system
