SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := help

VERSION := $(shell sed -n 's/^appVersion: //p' charts/podsteward/Chart.yaml)
IMAGE ?= podsteward:$(VERSION)
IMAGE_FILE := bin/image.tar
ARCH ?= $(shell go env GOARCH)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
RELEASE_URL ?= https://github.com/podsteward/podsteward/releases/download/v$(VERSION)
LDFLAGS := -X github.com/podsteward/podsteward/internal/cli.version=$(VERSION)
# Most of a resident runner's memory is its program, which is a seventh smaller without inlining. It has CPU time to spare.
RUNNER_FLAGS := -gcflags=all=-l '-ldflags=-s -w -funcalign=8'
MODULES := . tools test/cloudsqlproxy test/gitops
TOOLS := $(shell test/cluster/tools dir)/bin

# One set of flags for building, testing and linting, so that they share Go's build cache.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath

.PHONY: help build image dist demo demo-ui demo-down test test-unit test-page test-compat test-proxy test-gitops test-controllers bin/controllers.test test-e2e test-deployers test-nodes test-oldest test-matrix test-install test-upgrade fuzz bench bench-files bench-wait chaos lint generate check-generated

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-17s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build bin/podsteward
	go build -ldflags '$(LDFLAGS)' -o bin/podsteward ./cmd/podsteward

image: ## Build the image into bin/image.tar (IMAGE=name:tag, ARCH=arm64)
	GOOS=linux GOARCH=$(ARCH) go build -ldflags '-s -w $(LDFLAGS)' -o bin/linux-$(ARCH)/ ./cmd/podsteward
	GOOS=linux GOARCH=$(ARCH) go build $(RUNNER_FLAGS) -o bin/linux-$(ARCH)/ ./cmd/podsteward-runner
	go -C tools run ./image -binary ../bin/linux-$(ARCH)/podsteward -path /podsteward -entrypoint /podsteward \
		-roots -beside ../bin/linux-$(ARCH)/podsteward-runner -user 65532:65532 -arch $(ARCH) -tag $(IMAGE) -output ../$(IMAGE_FILE)

dist: ## Build the binaries, the image for all architectures, the chart, install.yaml and krew.yaml into dist/ (IMAGE=, PLATFORMS=, RELEASE_URL=)
	@VERSION='$(VERSION)' IMAGE='$(IMAGE)' PLATFORMS='$(PLATFORMS)' LDFLAGS='$(LDFLAGS)' RELEASE_URL='$(RELEASE_URL)' tools/dist $(RUNNER_FLAGS)

demo: ## Start a local cluster and show podsteward at work (CONTEXT=kind-kind uses your own cluster)
	@test/demo up

demo-ui: ## Serve the page for the demo at http://127.0.0.1:8411
	@test/demo ui

demo-down: ## Remove what the demo made (give the same CONTEXT)
	@test/demo down

test: test-unit test-page test-compat test-proxy test-gitops test-controllers test-e2e ## Run all tests

test-unit: ## Run the tests that need no cluster
	nice go test -vet=off ./api/... ./checkclient/... ./cmd/... ./internal/... ./test/chaos/observer

test-page: build ## Test the page of podsteward ui in Chromium (RUN=regexp)
	go test -vet=off -count=1 -run '$(RUN)' ./test/page

test-compat: build ## Check that all that the last release offers is still there (RUN=regexp; FREEZE=1 records a new release)
	test/cluster/tools client
	$(if $(FREEZE),$(MAKE) -C "$$(test/released)" build)
	PATH="$(TOOLS):$$PATH" go test -vet=off -count=1 -run '$(RUN)' ./test/compat $(if $(FREEZE),-freeze)

test-proxy: build ## Give the generated Cloud SQL container to the real proxy
	nice go -C test/cloudsqlproxy test -vet=off -count=1 ./...

test-gitops: ## Run the health checks for Flux and Argo CD; test-e2e runs the rest of that module
	nice go -C test/gitops test -vet=off -count=1 ./...

# The race detector needs a C compiler, and compiles everything again. Leaving out DWARF shortens that.
RACE ?= $(or $(CI),$(shell command -v gcc))
bin/controllers.test:
	$(if $(RACE),CGO_ENABLED=1) nice go test -c -vet=off $(if $(RACE),-race -gcflags=all=-dwarf=false) -o $@ ./test/controllers

test-controllers: bin/controllers.test ## Run the operator against a real API server (RUN=regexp; RACE= turns the race detector off)
	test/cluster/tools control-plane
	cd test/controllers && PATH="$(TOOLS):$$PATH" KUBEBUILDER_ASSETS="$(TOOLS)" ../../$< -test.timeout 15m -test.run '$(RUN)'

test-e2e: build ## Install the chart on a local cluster and test it there; needs root (RUN=regexp, KEEP=1)
	@test/cluster/suite e2e -test.short -test.parallel 6 -test.timeout 40m -test.run '$(RUN)'

test-deployers: build ## Follow each revert, abort, retry and repair with each way of applying; test-e2e has only Helm's default
	@test/cluster/suite e2e -test.parallel 6 -test.timeout 40m -test.run NoDeployerMeetsAConflict

test-nodes: build ## Test drains, lost nodes, placement and doctor on a local cluster of three nodes; needs root (RUN=regexp, KEEP=1)
	@NODES=3 test/cluster/suite nodes -test.timeout 30m -test.run '$(RUN)'

# These touch each job, and all that differs between releases: match conditions, policies, CEL in CRDs, and lists that are not streamed.
OLDEST := Doctor|Examples|EachProbe|HooksRunInOrder|AFailedPreHook|OwnersFromTheWarning|RetentionWaits|PresetBaseline|ReloadRestartsOnce|IfRestartedForetells
test-oldest: build ## Run a short pass of test-e2e on Kubernetes 1.30; needs root
	@KUBERNETES_VERSION=1.30 $(MAKE) --no-print-directory --assume-old=build test-e2e RUN='$(OLDEST)'

test-matrix: ## Run test-e2e on each release of Kubernetes; needs root (VERSIONS="1.30 1.32", RUN=regexp)
	@failed=; for version in $(or $(VERSIONS),1.30 1.32 1.34); do \
		KUBERNETES_VERSION=$$version $(MAKE) --no-print-directory test-e2e || failed+=" $$version"; done; \
		[[ -z $$failed ]] || { echo "test-e2e failed on Kubernetes$$failed" >&2; exit 1; }

test-install: ## Install a release from outside the checkout, in each way that the manual gives; needs root
	$(MAKE) --no-print-directory dist PLATFORMS=linux/$(ARCH)
	@test/install

fuzz: ## Fuzz each parser, guided by coverage; test-unit has a short seeded run (RUN=regexp, DURATION=10s)
	@RUN='$(RUN)' DURATION='$(DURATION)' test/fuzz

test-upgrade: build ## Upgrade from the last release with every job in mid-flight; needs root (RUN=regexp, KEEP=1)
	@test/cluster/suite upgrade -test.timeout 15m -test.run 'TestUpgrade/$(RUN)'

chaos: build ## Run all jobs on a local cluster while things break; needs root (SEEDS="1 2", DURATION=5m, FAULTS=100, NODES=3, UPGRADE=1, BREAK=hold, KEEP=1)
	@[[ '$(SEEDS)' =~ ^[0-9\ ]*$$ ]] || { echo 'SEEDS must be whole numbers, as in SEEDS="1 2"' >&2; exit 2; }
	@[[ '$(DURATION)' =~ ^(0|([0-9.]+[hms])*)$$ ]] || { echo 'DURATION must have a unit, as in 90s or 5m' >&2; exit 2; }
	@[[ '$(FAULTS)' =~ ^[0-9]*$$ ]] || { echo 'FAULTS must be a whole number' >&2; exit 2; }
	@for seed in $(or $(SEEDS),1); do \
		test/cluster/suite chaos -test.timeout 0 -seed "$$seed" -duration $(or $(DURATION),0) -faults $(or $(FAULTS),0) -broken '$(BREAK)'; done

bench: build ## Measure memory and speed against a real API server; logs and profiles go to bin/bench (RUN=regexp)
	test/cluster/tools control-plane && test/cluster/tools blackbox
	go build -o bin/ ./test/bench/baseline
	go build $(RUNNER_FLAGS) -o bin/ ./cmd/podsteward-runner
	mkdir -p bin/bench && rm -f bin/bench/audit*.log
	PATH="$(TOOLS):$$PATH" KUBEBUILDER_ASSETS="$(TOOLS)" go test -timeout 1h -benchtime 1x -bench '$(or $(RUN),.)' ./test/bench

bench-files: build ## Measure the commands that read a 1 GiB dump; needs no API server (RUN=regexp)
	go test -timeout 1h -benchtime 1x -bench '$(or $(RUN),.)' ./test/bench/files

bench-wait: build ## Time podsteward wait beside kubectl rollout status and helm --wait on a local cluster; needs root (KEEP=1)
	@PODSTEWARD_BENCH=1 test/cluster/suite e2e -test.timeout 15m -test.run WaitBesideKubectlAndHelm

# Its cache is keyed by content and holds paths, so another checkout's would name files that may be gone.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint: ## Run golangci-lint, go vet, and the linters for scripts, the chart and the workflow
	test/cluster/tools lint && test/cluster/tools client
	for module in $(MODULES); do (cd $$module && nice go vet ./... && nice $(TOOLS)/golangci-lint run ./...); done
	$(TOOLS)/shellcheck -x .ci/run tools/dist test/demo test/fuzz test/install test/released test/chaos/sabotage test/cluster/{cluster,node,suite,tools,*.sh}
	$(TOOLS)/helm lint --quiet --strict charts/podsteward
	$(TOOLS)/promtool check rules charts/podsteward/files/alerts.yaml
	$(TOOLS)/promtool test rules test/alerts/*.yaml
	$(TOOLS)/actionlint

ROLES := internal/query/doctor/zz_roles.yaml
GENERATED := docs/api.md api/*/zz_* charts/podsteward/files/crds/* $(ROLES)
generate: ## Generate the CRDs, the deep-copy code and docs/api.md from api/, and doctor's roles from the chart
	go -C tools build -o ../bin/controller-gen sigs.k8s.io/controller-tools/cmd/controller-gen
	@# Whole descriptions would make the CRDs too large for kubectl apply without --server-side.
	bin/controller-gen object crd:maxDescLen=140,generateEmbeddedObjectMeta=true paths=./api/... \
		output:crd:dir=charts/podsteward/files/crds
	go -C tools run ./apidoc ../api/v1 >docs/api.md
	test/cluster/tools client
	{ echo '# Generated from the chart by make generate. Do not edit.'; $(TOOLS)/helm template podsteward charts/podsteward --namespace podsteward | \
		awk '/^---/ {keep = 0} /^kind: (Cluster)?Role$$/ {keep = 1; print "---"} keep && NF && !/^ *#|^  labels:|^    [a-z]/'; } >$(ROLES)

check-generated: ## Fail if generated files or go.mod are out of date
	@before=$$(cat $(GENERATED) | cksum) && $(MAKE) --no-print-directory generate && \
		[[ $$before == "$$(cat $(GENERATED) | cksum)" ]] || \
		{ echo "generated files were out of date: commit what make generate wrote" >&2; exit 1; }
	for module in $(MODULES); do go -C $$module mod tidy -diff; done
