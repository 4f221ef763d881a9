{{- if and (include "csi.enabled" .) .Profile.snapshotController }}
{{- $pod := .Values.csi.controller }}
{{- $version := .Profile.line.sidecars.snapshotter }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vsphere-snapshot-controller
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
spec:
  replicas: {{ min 2 $pod.replicas }}
  selector:
    matchLabels:
      app: vsphere-snapshot-controller
  minReadySeconds: 10
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    {{- include "vsphere.podMetadata" (dict
          "root" .
          "pod" $pod
          "labels" (dict "app" "vsphere-snapshot-controller")
          "checksum" "none") | nindent 4 }}
    spec:
      serviceAccountName: vsphere-snapshot-controller
      {{- include "vsphere.podSettings" (dict
            "root" .
            "pod" $pod
            "os" "linux"
            "tolerations" (include "vsphere.controlPlaneTolerations" . | fromJsonArray)) | nindent 6 }}
      affinity:
        {{- /* The rest of the user's affinity is about the CSI controller's own pods. */}}
        {{- with $pod.affinity }}
        nodeAffinity: {{ .nodeAffinity | default dict | toJson }}
        {{- else }}
        {{- include "vsphere.controlPlaneAffinity" (dict "root" . "pod" $pod) | nindent 8 }}
        {{- end }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app: vsphere-snapshot-controller}
      containers:
        # Upstream releases it together with csi-snapshotter, so it has that sidecar's version.
        - name: snapshot-controller
          {{- include "vsphere.image" (dict
                "root" .
                "name" "snapshotController"
                "repository" (print .Profile.table.sidecarPrefix "snapshot-controller")
                "version" $version) | nindent 10 }}
          args:
            - --v={{ int $pod.logLevel }}
            - --leader-election
            - --kube-api-qps=100
            - --kube-api-burst=100
          {{- include "vsphere.resources" $pod.sidecarResources | nindent 10 }}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
{{- end }}
