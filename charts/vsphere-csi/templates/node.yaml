{{- if include "csi.enabled" . }}
{{- $pod := .Values.csi.node }}
{{- $kubelet := .Profile.kubeletDir }}
{{- $labels := dict "app" "vsphere-csi-node" "role" "vsphere-csi" }}
{{- $registration := printf "--kubelet-registration-path=%s/plugins/csi.vsphere.vmware.com/csi.sock" $kubelet }}

{{- /* The driver is privileged, because it formats and mounts the host's disks. */}}
{{- $privileged := dict
      "privileged" true
      "allowPrivilegeEscalation" true
      "capabilities" (dict "add" (list "SYS_ADMIN")) }}

{{- $sidecarSecurity := dict "allowPrivilegeEscalation" false }}
{{- if .Values.csi.seLinux }}
  {{- /* An enforcing host keeps confined containers from the privileged driver's socket. */}}
  {{- $sidecarSecurity = dict "seLinuxOptions" (dict "type" "spc_t") }}
{{- end }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: vsphere-csi-node
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
  annotations:
    vsphere-install/driver-version: {{ quote .Profile.version }}
spec:
  selector:
    matchLabels:
      app: vsphere-csi-node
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
            "os" "linux"
            "tolerations" (include "csi.nodeTolerations" . | fromJsonArray)) | nindent 6 }}
      {{- with $pod.affinity }}
      affinity: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: vsphere-csi-node
          {{- include "csi.driverImage" (dict "root" . "name" "driver") | nindent 10 }}
          args:
            {{- include "csi.featureStateArgs" . | nindent 12 }}
            {{- if semverCompare "<2.6" .Profile.version }}
            - --use-gocsi=false
            {{- end }}
            {{- range $pod.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- include "csi.env" (dict "root" . "pod" $pod "role" "node") | nindent 10 }}
          {{- include "vsphere.resources" $pod.resources | nindent 10 }}
          {{- include "csi.nodeHealth" . | nindent 10 }}
          securityContext: {{ mergeOverwrite $privileged ($pod.securityContext | default dict) | toJson }}
          volumeMounts:
            - {name: plugin-dir, mountPath: /csi}
            - {name: pods-mount-dir, mountPath: {{ quote $kubelet }}, mountPropagation: Bidirectional}
            - {name: device-dir, mountPath: /dev}
            - {name: blocks-dir, mountPath: /sys/block}
            - {name: sys-devices-dir, mountPath: /sys/devices}

        - name: node-driver-registrar
          {{- include "csi.sidecarImage" (dict "root" . "name" "registrar") | nindent 10 }}
          {{- include "vsphere.resources" $pod.sidecarResources | nindent 10 }}
          args:
            - --v={{ int $pod.logLevel }}
            - --csi-address=/csi/csi.sock
            - {{ quote $registration }}
          {{- /* From registrar 2.9 this probe does nothing. */}}
          {{- if semverCompare "<2.9" .Profile.line.sidecars.registrar }}
          livenessProbe:
            exec:
              command: [/csi-node-driver-registrar, {{ quote $registration }}, --mode=kubelet-registration-probe]
            initialDelaySeconds: 3
          {{- end }}
          securityContext: {{ toJson $sidecarSecurity }}
          volumeMounts:
            - {name: plugin-dir, mountPath: /csi}
            - {name: registration-dir, mountPath: /registration}

        - name: liveness-probe
          {{- include "csi.sidecarImage" (dict "root" . "name" "livenessProbe") | nindent 10 }}
          {{- include "vsphere.resources" $pod.sidecarResources | nindent 10 }}
          args: ["--v={{ int $pod.logLevel }}", --csi-address=/csi/csi.sock]
          securityContext: {{ toJson $sidecarSecurity }}
          volumeMounts:
            - {name: plugin-dir, mountPath: /csi}
      volumes:
        - name: registration-dir
          hostPath: {path: {{ print $kubelet "/plugins_registry" | quote }}, type: Directory}
        - name: plugin-dir
          hostPath: {path: {{ print $kubelet "/plugins/csi.vsphere.vmware.com" | quote }}, type: DirectoryOrCreate}
        - name: pods-mount-dir
          hostPath: {path: {{ quote $kubelet }}, type: Directory}
        - name: device-dir
          hostPath: {path: /dev}
        - name: blocks-dir
          hostPath: {path: /sys/block, type: Directory}
        - name: sys-devices-dir
          hostPath: {path: /sys/devices, type: Directory}
{{- end }}
