# The programs that the lab, the tests, the linters and a release need are fetched to here; see internal/lab/tools.sh.
export LAB_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/vsphere-install/tools
export CGO_ENABLED = 0

VERSION ?= $(shell sed -n 's/^version: //p' plugin.yaml)$(addprefix +g,$(shell git rev-parse --short HEAD 2>/dev/null))
TOOLS := internal/lab/tools.sh
HELM := $(LAB_TOOLS)/kubernetes-helm-3.19.0/bin
SHELLCHECK := $(LAB_TOOLS)/shellcheck-0.11.0/bin/shellcheck

# These are for dist and release; see docs/releasing.md. Only the command line sets these four, so that a REGISTRY in
# the environment pushes nothing.
REGISTRY :=
ALLOW_DIRTY := false
DIST := dist
TRIMPATH := true
RELEASE = PATH="$(HELM):$(LAB_TOOLS)/syft-1.44.0/bin:$$PATH" go run ./hack/release \
	-version '$(VERSION)' -platforms '$(PLATFORMS)' -dist '$(DIST)' -trimpath=$(TRIMPATH)

.PHONY: build test test-race test-drivers test-errors lint lint-go lint-charts lint-scripts
.PHONY: demo lab tools generate crds golden charts dist release bench fuzz clean

build: ## bin/vsphere-install
	go build -ldflags '-X main.version=$(VERSION)' -o bin/ ./cmd/vsphere-install

test: tools ## all tests, those in the lab included
	go test -vet=off -timeout 22m ./...

# test-race leaves these packages out to save time. They start no goroutines, or do so only in the lab.
SEQUENTIAL := e2e|golden|hack|profiles|internal/(config|crd|doctor|driver|evidence|facts|generate|importer|knownerror|kubeapi|plan|problem|roles|upgrade|verbatim|version|volumes)

# Much of this target's time goes into compiling, which is quicker without inlining and debug information. Of the
# transcripts, only that of fleets starts goroutines.
test-race: ## the short tests, with the race detector, which needs a C compiler
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 LAB_TOOLS=/nonexistent LAB_BIN= \
		go test -short -race -vet=off -gcflags 'all=-l -dwarf=false' \
		-skip 'TestScripts/(bootstrap|directory|doctor|ems|render|roles|snapshots|usage)|TestUsersText|TestExternalSecrets|InPlace' \
		$$(go list ./... | grep -vE '/($(SEQUENTIAL))(/|$$)')

test-drivers: ## the scenarios with the drivers' own programs in LAB_DRIVERS, as root; see docs/real-drivers.md
	$(if $(LAB_DRIVERS),,$(error name the directory of the programs: make test-drivers LAB_DRIVERS=DIR))
	@$(TOOLS) lab
	LAB_DRIVERS='$(abspath $(LAB_DRIVERS))' go test -vet=off -tags drivers -count 1 -v -timeout 45m -run '^TestReal' ./e2e

test-errors: ## the table of known errors, against a clone of the CSI driver in DRIVER_SOURCE
	$(if $(DRIVER_SOURCE),,$(error name a clone with its tags: make test-errors DRIVER_SOURCE=DIR))
	DRIVER_SOURCE='$(abspath $(DRIVER_SOURCE))' go test -tags drivers -count 1 ./internal/knownerror

lint: lint-go lint-charts lint-scripts

lint-go: ## golangci-lint and go vet
	$(TOOLS) lint
	$(LAB_TOOLS)/golangci-lint-2.12.2/bin/golangci-lint run
	go vet -tags drivers,record ./...

lint-charts: ## Helm's and ct's linters
	$(TOOLS) lint helm
	for chart in charts/vsphere-cpi charts/vsphere-csi; do $(HELM)/helm lint --strict $$chart -f $$chart/ci/minimal-values.yaml || exit; done
	PATH="$(LAB_TOOLS)/chart-testing-3.14.0/bin:$(HELM):$$PATH" ct lint --config ct.yaml --all

lint-scripts: ## actionlint on the workflows, and ShellCheck on them and on the scripts
	$(TOOLS) lint
	$(LAB_TOOLS)/actionlint-1.7.12/bin/actionlint -shellcheck $(SHELLCHECK) .github/workflows/*.yaml
	$(SHELLCHECK) .ci/run $(TOOLS) plugin.complete

demo: build ## the whole job in the lab, on vSphere 6.7U3, 7.0 and 8.0U3
	-@$(TOOLS) lab
	@go run ./internal/lab/cmd/lab -demo bin/vsphere-install

lab: build ## keep a lab running; VSPHERE=6.7U3 picks the version, and LAB_SITE=new a site that is not prepared
	@$(TOOLS) lab
	@go build -o bin/ ./internal/lab/cmd/lab
	@bin/lab -vsphere $(or $(VSPHERE),7.0U3)

tools: ## what the tests need
	@$(TOOLS) lab helm dist test

generate: ## the files that are derived from profiles/, the values and the checks
	go run ./internal/generate

crds: ## the snapshot CRDs, from the snapshotter's client module in go.mod
	go run ./internal/generate/crds

golden: build ## the expected manifests, and those of the example fleet
	go test ./golden -run TestGolden -update
	bin/vsphere-install render -f examples/fleet/base.yaml --fleet examples/fleet

charts: ## dist/vsphere-cpi-*.tgz and dist/vsphere-csi-*.tgz
	@$(TOOLS) helm
	$(HELM)/helm package --destination dist charts/vsphere-cpi charts/vsphere-csi

dist: ## programs, SBOMs, plugin archives, charts, the image and checksums; PLATFORMS=linux/amd64 builds fewer
	@$(TOOLS) helm dist
	@$(RELEASE)

release: ## the same, if all versions agree; REGISTRY=HOST/PATH also pushes the charts and the image
	@$(TOOLS) helm dist
	@$(RELEASE) -check-versions -allow-dirty=$(ALLOW_DIRTY) -registry '$(REGISTRY)'

bench: tools ## the figures of docs/performance.md
	go test ./e2e -run '^$$' -bench . -benchtime 1x -timeout 30m
	go test ./internal/config/yamlfile ./internal/doctor ./render -run '^$$' -bench .

fuzz: ## each fuzzer for FUZZTIME, by default 20s
	for target in config:Load facts:Load driver/driverconf:Parse importer:Files; do \
		go test ./internal/$${target%:*} -run '^$$' -fuzz Fuzz$${target#*:} -fuzzminimizetime 5x \
			-fuzztime $(or $(FUZZTIME),20s) || exit; done

clean:
	rm -rf bin dist .lab

