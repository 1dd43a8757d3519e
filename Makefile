# Recorded answers and public catalogs, for the targets that need them.
SHARED ?= ../shared
GOLANGCI_LINT ?= golangci-lint

.PHONY: build test lint corpus bench apis

build:
	go build -o bin/olmsim ./cmd/olmsim

test:
	go test ./...

lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...

# Holds the binary to real OLM's answers.
corpus: build
	$(SHARED)/olm/run bin/olmsim

bench:
	go test -p 1 -run '^$$' -bench . -benchtime 5x -benchmem ./...

# Regenerates the table of built-in APIs.
apis:
	go mod download k8s.io/api
	go run ./resolver/cluster/internal/genapis $(SHARED)/kube/served > resolver/cluster/builtin.txt.new
	mv resolver/cluster/builtin.txt.new resolver/cluster/builtin.txt
