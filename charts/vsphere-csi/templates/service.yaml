{{- if include "csi.enabled" . }}
apiVersion: v1
kind: Service
metadata:
  name: vsphere-csi-controller
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "vsphere.labels" . | nindent 4 }}
    app: vsphere-csi-controller
spec:
  selector:
    app: vsphere-csi-controller
  ports:
    - {name: ctlr, port: 2112, targetPort: 2112, protocol: TCP}
    - {name: syncer, port: 2113, targetPort: 2113, protocol: TCP}
{{- end }}
