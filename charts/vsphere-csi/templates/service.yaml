{{- if include "csi.enabled" . }}
apiVersion: v1
kind: Service
{{ include "vsphere.metadata" (list . "vsphere-csi-controller") }}
    app: vsphere-csi-controller
spec:
  selector:
    app: vsphere-csi-controller
  ports:
    - {name: ctlr, port: 2112, targetPort: 2112, protocol: TCP}
    - {name: syncer, port: 2113, targetPort: 2113, protocol: TCP}
{{- end }}
