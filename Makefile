VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
KUBECTL ?= kubectl
export KUBECTL

# Tests that use upstream's CRDs or the corpus read them from this folder, and skip without it.
export TRIMTAB_SHARED

.PHONY: build test unit e2e demo bench fuzz lint generate image release install uninstall clean

build:
	go build -ldflags '-X main.version=$(VERSION)' -o bin/trimtab ./cmd/webhook

test: unit e2e

unit:
	go test $$(go list ./... | grep -v /e2e)

e2e:
	go test -count=1 -timeout 60m -parallel 4 ./e2e/...

demo:
	@go run ./e2e/demo

bench:
	go run ./e2e/bench

FUZZTIME ?= 30s
# Left alone, the fuzzer spends a minute on shrinking each new input.
FUZZFLAGS = -fuzztime $(FUZZTIME) -fuzzminimizetime 10x
fuzz:
	go test -run '^$$' -fuzz FuzzReview $(FUZZFLAGS) ./pkg/admission
	go test -run '^$$' -fuzz FuzzSnapshot $(FUZZFLAGS) ./internal/kubeobject
	go test -run '^$$' -fuzz FuzzDecode $(FUZZFLAGS) ./internal/tree
	go test -run '^$$' -fuzz FuzzApply $(FUZZFLAGS) ./internal/lint/yamledit

# A cache shared between checkouts replays findings under paths that the exclusions miss.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.tools/lint-cache
lint:
	bin=$$(hack/tool.sh golangci-lint) && "$$bin/golangci-lint" run ./... && cd e2e/argocd && "$$bin/golangci-lint" run ./...

# Tests fail when either result is stale.
generate:
	bin=$$(hack/tool.sh helm4) && "$$bin/helm" template trimtab deploy/chart --namespace trimtab-system --no-hooks --set createNamespace=true > deploy/install.yaml
	go run ./cmd/webhook rules --write-docs docs/rules

# Writes dist/image, and pushes it if IMAGE is set.
image:
	go run ./hack/release -version '$(VERSION)' -image '$(IMAGE)' -archives=false $(if $(PLATFORMS),-platforms '$(PLATFORMS)')

release:
	go run ./hack/release -version '$(VERSION)' $(if $(PLATFORMS),-platforms '$(PLATFORMS)')

install:
	@hack/install.sh '$(IMAGE)'

uninstall:
	$(KUBECTL) delete --ignore-not-found --selector app.kubernetes.io/component=registration -f deploy/install.yaml
	$(KUBECTL) delete --ignore-not-found --wait=false -f deploy/install.yaml

clean:
	rm -rf bin dist
