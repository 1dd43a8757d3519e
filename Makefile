# Recorded answers and public catalogs, for the targets that need them.
SHARED ?= ../shared
GOLANGCI_LINT ?= golangci-lint

.PHONY: build dist fuzz test lint corpus conformance bench generate picture apis

build:
	go build -o bin/olmsim ./cmd/olmsim

# A static binary for each platform, archived with the licence and the example catalog, and their checksums.
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
SHA256SUM ?= $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)
dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=olmsim-$(VERSION)-$${platform%/*}-$${platform#*/}; \
		mkdir -p dist/$$name; \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} \
			go build -trimpath -ldflags '-s -w -X main.release=$(VERSION)' -o dist/$$name/ ./cmd/olmsim; \
		cp -R LICENSE scenarios/example dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(SHA256SUM) *.tar.gz > SHA256SUMS

test:
	go test ./...

# The tests run only the seeds of the fuzz targets.
FUZZTIME ?= 30s
fuzz:
	set -e; for pkg in $$(go list ./...); do for target in $$(go test -list '^Fuzz' $$pkg | grep '^Fuzz'); do \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$pkg; \
	done; done

lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	cd scenarios/conformance && go vet ./... && $(GOLANGCI_LINT) run ./...
	cd scenarios/conformance/reconciler && go generate . && go vet -tags containers_image_openpgp . && \
		$(GOLANGCI_LINT) run --build-tags containers_image_openpgp .

# Holds the binary to real OLM's answers.
corpus: build
	$(SHARED)/olm/run bin/olmsim

# Holds the resolver to OLM's own, and the rules to a real API server if there is one.
QUESTIONS ?= 3000
conformance:
	cd scenarios/conformance && go test -v -timeout 0 . -questions $(QUESTIONS)
	cd scenarios/conformance && go test -v -timeout 0 ./extensions

# The JSON Schemas.
generate:
	UPDATE_SCHEMAS=1 go test -count 1 -run TestSchemas ./scenarios

# The pictures of the docs. That of project-quay is drawn from the public catalogs.
picture:
	go run ./cmd/olmsim graph scenarios/example --package testoperatora --kube 1.19 --installed testoperatora.v0.8.0 -o svg > docs/example.svg.new
	mv docs/example.svg.new docs/example.svg
	go run ./cmd/olmsim graph $(SHARED)/corpus/community/v4.18 --package project-quay --from 3.15.0 --kube 1.34 -o svg > docs/route.svg.new
	mv docs/route.svg.new docs/route.svg

# Measures olmsim beside operator-registry and OLM. BENCH picks among the benchmarks.
BENCH ?= .
RUNS ?= 5
bench:
	cd scenarios/conformance && go test -timeout 0 -run '^$$' -bench '$(BENCH)' -benchtime $(RUNS)x .
	go test -run '^$$' -bench '$(BENCH)' ./resolver/...

# Regenerates the table of built-in APIs.
apis:
	go mod download k8s.io/api
	go run ./resolver/cluster/internal/genapis $(SHARED)/kube/served > resolver/cluster/builtin.txt.new
	mv resolver/cluster/builtin.txt.new resolver/cluster/builtin.txt
