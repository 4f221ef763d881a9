{{- if and (include "csi.enabled" .) .Values.csi.windows.enabled }}
{{- $pod := .Values.csi.windows }}
{{- $kubelet := $pod.kubeletDir }}
{{- $socket := include "csi.windowsSocket" . }}
{{- $labels := dict "app" "vsphere-csi-node-windows" "role" "vsphere-csi-windows" }}
{{- $hostProcess := dict "windowsOptions" (dict "hostProcess" true "runAsUserName" `NT AUTHORITY\SYSTEM`) }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: vsphere-csi-node-windows
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
  annotations:
    vsphere-install/driver-version: {{ quote .Profile.version }}
spec:
  selector:
    matchLabels:
      app: vsphere-csi-node-windows
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: {{ toJson $pod.maxUnavailable }}}
  template:
    {{- include "vsphere.podMetadata" (dict
          "root" .
          "pod" $pod
          "labels" $labels
          "checksum" (include "csi.nodeChecksum" .)) | nindent 4 }}
    spec:
      serviceAccountName: vsphere-csi-node
      hostNetwork: true
      {{- include "vsphere.podSettings" (dict
            "root" .
            "pod" $pod
            "os" "windows"
            "tolerations" (include "csi.nodeTolerations" . | fromJsonArray)
            "securityContext" $hostProcess) | nindent 6 }}
      {{- with $pod.affinity }}
      affinity: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: vsphere-csi-node
          {{- include "csi.driverImage" (dict "root" . "name" "driver") | nindent 10 }}
          command: [csi.exe]
          args:
            {{- include "csi.featureStateArgs" . | nindent 12 }}
            {{- range $pod.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- include "csi.env" (dict "root" . "pod" $pod "role" "windows") | nindent 10 }}
          {{- include "vsphere.resources" $pod.resources | nindent 10 }}
          {{- include "csi.nodeHealth" . | nindent 10 }}
          {{- with $pod.securityContext }}
          securityContext: {{ toJson . }}
          {{- end }}
          volumeMounts:
            - {name: plugin-dir, mountPath: 'C:\csi'}
            - {name: pods-mount-dir, mountPath: {{ quote $kubelet }}}

        - name: node-driver-registrar
          {{- include "csi.sidecarImage" (dict "root" . "name" "registrar") | nindent 10 }}
          {{- include "vsphere.resources" $pod.sidecarResources | nindent 10 }}
          command: [csi-node-driver-registrar.exe]
          args:
            - --v={{ int $pod.logLevel }}
            - {{ print "--csi-address=unix://" $socket | quote }}
            - {{ print "--kubelet-registration-path=" $socket | quote }}
            - {{ print "--plugin-registration-path=" $kubelet `\plugins_registry\` | quote }}
          volumeMounts:
            - {name: plugin-dir, mountPath: /csi}
            - {name: registration-dir, mountPath: /registration}

        - name: liveness-probe
          {{- include "csi.sidecarImage" (dict "root" . "name" "livenessProbe") | nindent 10 }}
          {{- include "vsphere.resources" $pod.sidecarResources | nindent 10 }}
          command: [livenessprobe.exe]
          args: ["--v={{ int $pod.logLevel }}", {{ print "--csi-address=unix://" $socket | quote }}]
          volumeMounts:
            - {name: plugin-dir, mountPath: /csi}
      volumes:
        - name: registration-dir
          hostPath: {path: {{ print $kubelet `\plugins_registry\` | quote }}, type: Directory}
        - name: plugin-dir
          hostPath: {path: {{ print $kubelet `\plugins\csi.vsphere.vmware.com\` | quote }}, type: DirectoryOrCreate}
        - name: pods-mount-dir
          hostPath: {path: {{ quote $kubelet }}, type: Directory}
{{- end }}
