# Runs doctor every hour, on anyone's install. The Job fails if a check fails or cannot look, and its log has the fix.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: vsphere-doctor
  namespace: vsphere-doctor
spec:
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A retry would send a rejected password again, and vCenter locks the account.
      backoffLimit: 0
      activeDeadlineSeconds: 600
      template:
        spec:
          serviceAccountName: vsphere-doctor
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: doctor
              # "make release REGISTRY=…" pushes this image; see docs/releasing.md. Put your registry here.
              image: registry.example.com/vsphere-install:0.1.0
              args: [doctor, --fail-on, unknown]
              resources:
                requests: {cpu: 50m, memory: 128Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
