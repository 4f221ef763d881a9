version: "2"
run:
  build-tags: [drivers, record]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gochecknoinits
    - gocritic
    - gosec
    - intrange
    - lll
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usetesting
    - depguard
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - os.RemoveAll
        - (io.Closer).Close
        - (*os.File).Close
        - (net.Listener).Close
        - (net.Conn).Close
        - (*google.golang.org/grpc.ClientConn).Close
    gosec:
      excludes:
        - G101 # it takes the name of a Kubernetes Secret for a credential
        - G104 # errcheck covers it
        - G204 # running the user's sops, and the lab's programs, is the job
        - G301 # manifests and their directories are meant to be read by others
        - G304 # so is reading the files that the user names
        - G306
    lll: {line-length: 120, tab-width: 4}
    nolintlint: {require-explanation: true, require-specific: true}
    depguard:
      rules:
        govmomi:
          files: ["!**/internal/vcenter/**", "!**/internal/lab/**", "!$test"]
          deny: [{pkg: github.com/vmware/govmomi, desc: only package vcenter talks to vCenter}]
        lab:
          files: ["!**/internal/lab/**", "!$test"]
          deny:
            - {pkg: github.com/vsphere-install/vsphere-install/internal/lab, desc: the shipped program links no test code}
            - {pkg: github.com/vmware/govmomi/simulator, desc: the shipped program links no simulator}
        pure:
          files:
            - "**/internal/doctor/**"
            - "**/internal/evidence/**"
            - "**/internal/driver/**"
            - "**/internal/facts/**"
            - "**/internal/plan/**"
            - "**/internal/knownerror/**"
            - "**/internal/kubeapi/**"
            - "**/internal/problem/**"
            - "**/internal/volumes/**"
            - "**/internal/upgrade/**"
            - "**/internal/bootstrap/**"
            - "**/internal/externalsecret/**"
            - "**/internal/roles/**"
            - "**/internal/script/**"
            - "!$test"
          deny:
            - {pkg: k8s.io/client-go, desc: a pure package has no client}
            - {pkg: net/http, desc: a pure package has no client}
            - {pkg: os/exec, desc: a pure package has no client}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/kube$, desc: a pure package has no client}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/vcenter, desc: a pure package has no client}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/collect, desc: a pure package has no client}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/release, desc: a pure package has no client}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/rollout, desc: a pure package has no client}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/gitops, desc: a pure package has no client}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/verify, desc: a pure package has no client}
        checks:
          files:
            - "**/internal/doctor/**"
            - "!$test"
          deny:
            - {pkg: github.com/vsphere-install/vsphere-install/render, desc: a check reads only evidence}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/config$, desc: a check reads only evidence}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/driver/driverconf, desc: a check reads only evidence}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/plan, desc: a check reads only evidence}
            - {pkg: os$, desc: a check reads only evidence}
        collect:
          files:
            - "**/internal/collect/**"
            - "**/internal/kube/**"
            - "**/internal/vcenter/**"
            - "!$test"
          deny:
            - {pkg: github.com/vsphere-install/vsphere-install/internal/doctor, desc: reading neither judges nor writes}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/plan, desc: reading neither judges nor writes}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/release, desc: reading neither judges nor writes}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/rollout, desc: reading neither judges nor writes}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/gitops, desc: reading neither judges nor writes}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/verify, desc: reading neither judges nor writes}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/volumes, desc: reading neither judges nor writes}
        vcenter:
          files:
            - "!**/internal/collect/**"
            - "!**/internal/setup/**"
            - "!**/internal/lab/**"
            - "!$test"
          deny:
            - {pkg: github.com/vsphere-install/vsphere-install/internal/vcenter, desc: only collect and init log in to vCenter}
        ops:
          files:
            - "!**/internal/cli/**"
            - "!**/internal/fleet/**"
            - "!$test"
          deny:
            - {pkg: github.com/vsphere-install/vsphere-install/internal/ops, desc: only cli and fleet run the use cases}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/setup, desc: only cli runs the use cases}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/fleet, desc: only cli runs the use cases}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/importer, desc: only cli runs the use cases}
        cli:
          files:
            - "**/internal/cli/**"
            - "!$test"
          deny:
            - {pkg: k8s.io/client-go, desc: a command leaves the work to ops}
            - {pkg: k8s.io/api/, desc: a command leaves the work to ops}
            - {pkg: helm.sh/helm, desc: a command leaves the work to ops}
            - {pkg: github.com/vsphere-install/vsphere-install/internal/rollout, desc: a command leaves the work to ops}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
