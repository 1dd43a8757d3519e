# Recorded answers and public catalogs, for the targets that need them.
SHARED ?= ../shared
GOLANGCI_LINT ?= golangci-lint

.PHONY: build test lint corpus conformance bench generate picture apis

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

# Holds the resolver to OLM's own, and the rules to a real API server if there is one.
QUESTIONS ?= 3000
conformance:
	cd scenarios/conformance && go test -v -timeout 0 . -questions $(QUESTIONS)

# The JSON Schemas.
generate:
	UPDATE_SCHEMAS=1 go test -count 1 -run TestSchemas ./scenarios

# The README's picture.
picture:
	go run ./cmd/olmsim graph scenarios/example --package testoperatora --kube 1.19 --installed testoperatora.v0.8.0 -o svg > docs/example.svg.new
	mv docs/example.svg.new docs/example.svg

bench:
	go test -p 1 -run '^$$' -bench . -benchtime 5x -benchmem ./...

# Regenerates the table of built-in APIs.
apis:
	go mod download k8s.io/api
	go run ./resolver/cluster/internal/genapis $(SHARED)/kube/served > resolver/cluster/builtin.txt.new
	mv resolver/cluster/builtin.txt.new resolver/cluster/builtin.txt
