{{- if include "csi.enabled" . }}
{{- $pod := .Values.csi.controller }}
{{- $version := .Profile.version }}
{{- $labels := dict "app" "vsphere-csi-controller" "role" "vsphere-csi" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vsphere-csi-controller
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
  annotations:
    vsphere-install/driver-version: {{ quote $version }}
    vsphere-install/secret-checksum: {{ include "csi.secretChecksum" . | quote }}
spec:
  replicas: {{ int $pod.replicas }}
  selector:
    matchLabels:
      app: vsphere-csi-controller
  # An old pod goes only when its successor has stayed ready. One with a crashing sidecar is ready for a moment.
  minReadySeconds: 10
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    {{- include "vsphere.podMetadata" (dict
          "root" .
          "pod" $pod
          "labels" $labels
          "checksum" (include "csi.controllerChecksum" .)) | nindent 4 }}
    spec:
      serviceAccountName: vsphere-csi-controller
      {{- include "vsphere.podSettings" (dict
            "root" .
            "pod" $pod
            "os" "linux"
            "tolerations" (include "vsphere.controlPlaneTolerations" . | fromJsonArray)) | nindent 6 }}
      affinity:
        {{- with $pod.affinity }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- include "vsphere.controlPlaneAffinity" (dict "root" . "pod" $pod) | nindent 8 }}
        # Upstream requires this. We only prefer it, so that the successor fits beside the old pod on a single node.
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app: vsphere-csi-controller}
        {{- end }}
      containers:
        # The driver comes first, so that "kubectl logs" shows it and not a sidecar.
        - name: vsphere-csi-controller
          {{- include "csi.driverImage" (dict "root" . "name" "driver") | nindent 10 }}
          args:
            {{- include "csi.featureStateArgs" . | nindent 12 }}
            {{- /* An unknown flag stops the driver, so each is given only to the versions that have it. */}}
            {{- if semverCompare "<2.6" $version }}
            - --use-gocsi=false
            {{- else if semverCompare ">=3.6" $version }}
            - --enable-profile-server=false
            {{- end }}
            {{- range $pod.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- include "csi.env" (dict "root" . "pod" $pod "role" "controller") | nindent 10 }}
          {{- include "vsphere.resources" $pod.resources | nindent 10 }}
          {{- include "csi.controllerSecurityContext" . | nindent 10 }}
          ports:
            - {name: healthz, containerPort: 9808, protocol: TCP}
            - {name: prometheus, containerPort: 2112, protocol: TCP}
          # The driver answers only after it has logged in to vCenter.
          readinessProbe:
            httpGet: {path: /healthz, port: healthz}
            timeoutSeconds: 10
            periodSeconds: 10
          livenessProbe:
            httpGet: {path: /healthz, port: healthz}
            initialDelaySeconds: 30
            timeoutSeconds: 10
            periodSeconds: 180
            failureThreshold: 3
          volumeMounts:
            - {name: socket-dir, mountPath: /csi}
            - {name: vsphere-config-volume, mountPath: /etc/cloud, readOnly: true}
            {{- if .Profile.ca }}
            - {name: vsphere-ca, mountPath: /etc/vsphere-ca, readOnly: true}
            {{- end }}

        - name: vsphere-syncer
          {{- include "csi.driverImage" (dict "root" . "name" "syncer") | nindent 10 }}
          args:
            {{- include "csi.featureStateArgs" . | nindent 12 }}
            - --leader-election
            {{- if semverCompare ">=3.1" $version }}
            - --leader-election-lease-duration=30s
            - --leader-election-renew-deadline=20s
            - --leader-election-retry-period=5s
            {{- else if semverCompare ">=3.0" $version }}
            - --leader-election-lease-duration=120s
            - --leader-election-renew-deadline=60s
            - --leader-election-retry-period=5s
            {{- end }}
            {{- if semverCompare ">=3.6" $version }}
            - --enable-profile-server=false
            {{- end }}
            {{- range $pod.sidecarArgs.syncer }}
            - {{ quote . }}
            {{- end }}
          {{- include "csi.env" (dict "root" . "pod" $pod "role" "syncer") | nindent 10 }}
          {{- include "vsphere.resources" $pod.resources | nindent 10 }}
          {{- include "csi.controllerSecurityContext" . | nindent 10 }}
          ports:
            - {name: prometheus-sync, containerPort: 2113, protocol: TCP}
          volumeMounts:
            - {name: vsphere-config-volume, mountPath: /etc/cloud, readOnly: true}
            {{- if .Profile.ca }}
            - {name: vsphere-ca, mountPath: /etc/vsphere-ca, readOnly: true}
            {{- end }}

        - name: csi-provisioner
          {{- include "csi.sidecarImage" (dict "root" . "name" "provisioner") | nindent 10 }}
          {{- include "csi.controllerSidecarSettings" . | nindent 10 }}
          args:
            {{- include "csi.controllerSidecarArgs" . | nindent 12 }}
            # Without a filesystem on the volume, the kubelet ignores a pod's fsGroup.
            - --default-fstype=ext4
            {{- if .Profile.categories }}
            - --feature-gates=Topology=true
            - --strict-topology
            {{- end }}
            {{- range $pod.sidecarArgs.provisioner }}
            - {{ quote . }}
            {{- end }}

        - name: csi-attacher
          {{- include "csi.sidecarImage" (dict "root" . "name" "attacher") | nindent 10 }}
          {{- include "csi.controllerSidecarSettings" . | nindent 10 }}
          args:
            {{- include "csi.controllerSidecarArgs" . | nindent 12 }}
            {{- if semverCompare ">=3.4" $version }}
            - --worker-threads=100
            {{- end }}
            {{- range $pod.sidecarArgs.attacher }}
            - {{ quote . }}
            {{- end }}
        {{- if .Profile.resizer }}

        - name: csi-resizer
          {{- include "csi.sidecarImage" (dict "root" . "name" "resizer") | nindent 10 }}
          {{- include "csi.controllerSidecarSettings" . | nindent 10 }}
          args:
            {{- include "csi.controllerSidecarArgs" . | nindent 12 }}
            - --handle-volume-inuse-error=false
            {{- /* AnnotateFsResize keeps a pending filesystem resize when a retained PV gets a new PVC. */}}
            {{- if semverCompare ">=3.8" $version }}
            {{- /* This resizer turns on a recovery feature that the driver's own manifest turns off. */}}
            - --feature-gates=AnnotateFsResize=true,RecoverVolumeExpansionFailure=false
            {{- else }}
            - --feature-gates=AnnotateFsResize=true
            {{- end }}
            {{- range $pod.sidecarArgs.resizer }}
            - {{ quote . }}
            {{- end }}
        {{- end }}
        {{- if .Profile.snapshotter }}

        - name: csi-snapshotter
          {{- include "csi.sidecarImage" (dict "root" . "name" "snapshotter") | nindent 10 }}
          {{- include "csi.controllerSidecarSettings" . | nindent 10 }}
          args:
            {{- include "csi.controllerSidecarArgs" . | nindent 12 }}
            {{- if semverCompare ">=3.6" $version }}
            - --extra-create-metadata
            {{- end }}
            {{- range $pod.sidecarArgs.snapshotter }}
            - {{ quote . }}
            {{- end }}
        {{- end }}

        - name: liveness-probe
          {{- include "csi.sidecarImage" (dict "root" . "name" "livenessProbe") | nindent 10 }}
          {{- include "csi.controllerSidecarSettings" . | nindent 10 }}
          args: ["--v={{ int $pod.logLevel }}", --csi-address=/csi/csi.sock]
      volumes:
        - name: socket-dir
          emptyDir: {}
        - name: vsphere-config-volume
          secret: {secretName: {{ quote .Profile.secret }}}
        {{- if .Profile.ca }}
        - name: vsphere-ca
          configMap: {name: vsphere-csi-ca}
        {{- end }}
{{- end }}
