# Its versions are in facts.yaml, from: vsphere-install detect -o yaml
clusterID: prod-1
