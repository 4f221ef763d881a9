{{- if include "cpi.enabled" . }}
{{- $pod := .Values.cpi }}
{{- $selector := dict "name" "vsphere-cloud-controller-manager" }}

{{- /* The CPI must run before anything else: it clears the first taint, and the network may wait for that. */}}
{{- $tolerations := concat (include "vsphere.controlPlaneTolerations" . | fromJsonArray) (list
      (dict "key" "node.cloudprovider.kubernetes.io/uninitialized" "operator" "Exists")
      (dict "key" "node.kubernetes.io/not-ready" "operator" "Exists")) }}

{{- /* The CPI looks only at whether these are present, so "false" would turn them on. */}}
{{- $env := list }}
{{- if not (include "cpi.deletesNodes" .) }}
  {{- $env = append $env (dict "name" "SKIP_NODE_DELETION" "value" "true") }}
{{- end }}
{{- if gt (len $pod.ipFamilies) 1 }}
  {{- $env = append $env (dict "name" "ENABLE_ALPHA_DUAL_STACK" "value" "true") }}
{{- end }}
{{- $userEnv := include "vsphere.envWithProxy" (dict "root" . "pod" $pod) | fromJsonArray }}

{{- $builtinAffinity := include "vsphere.controlPlaneAffinity" (dict "root" . "pod" $pod) | fromYaml }}
{{- $builtinSecurity := dict "allowPrivilegeEscalation" false "capabilities" (dict "drop" (list "ALL")) }}
{{- $securityContext := mergeOverwrite $builtinSecurity ($pod.securityContext | default dict) }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: vsphere-cloud-controller-manager
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "vsphere.labels" . | nindent 4 }}
  annotations:
    vsphere-install/driver-version: {{ quote .Profile.version }}
    vsphere-install/secret-checksum: {{ include "cpi.secretChecksum" . | quote }}
spec:
  selector:
    matchLabels: {{ toJson $selector }}
  # A pod that exits as it starts is ready for a moment, which must not let the rollout go on to the next node.
  minReadySeconds: 10
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      # There is no surge, because two pods on one node would need the same host port.
      maxUnavailable: 1
  template:
    {{- include "vsphere.podMetadata" (dict
          "root" .
          "pod" $pod
          "labels" $selector
          "checksum" (include "cpi.podChecksum" .)) | nindent 4 }}
    spec:
      serviceAccountName: cloud-controller-manager
      hostNetwork: true
      {{- include "vsphere.podSettings" (dict
            "root" .
            "pod" $pod
            "os" "linux"
            "tolerations" $tolerations
            "securityContext" (dict "runAsUser" 1001)) | nindent 6 }}
      affinity: {{- $pod.affinity | default $builtinAffinity | toYaml | nindent 8 }}
      containers:
        - name: vsphere-cloud-controller-manager
          {{- include "vsphere.image" (dict
                "root" .
                "name" "cpi"
                "repository" .Profile.repository
                "version" .Profile.version) | nindent 10 }}
          args:
            - --cloud-provider=vsphere
            - --cloud-config=/etc/cloud/vsphere.conf
            # The other controllers serve NSX-T, and would need rights on every Service.
            - --controllers=cloud-node,cloud-node-lifecycle
            - --v={{ int $pod.logLevel }}
            {{- range $pod.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- if or $env $userEnv }}
          {{- include "vsphere.env" (dict "builtin" $env "user" $userEnv) | nindent 10 }}
          {{- end }}
          {{- include "vsphere.resources" $pod.resources | nindent 10 }}
          securityContext: {{- toYaml $securityContext | nindent 12 }}
          volumeMounts:
            - {name: vsphere-config-volume, mountPath: /etc/cloud, readOnly: true}
      volumes:
        - name: vsphere-config-volume
          configMap: {name: vsphere-cloud-config}
{{- end }}
