package shared

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"
)

// Case is one request with the answers of real OLM.
type Case struct {
	ID       string
	Catalogs []struct {
		Name     string
		Priority int
		// Path is under corpus, for a catalog without blobs.
		Path  string
		Blobs Blobs
	}
	Installed []struct {
		Name, Catalog string
		Orphan        bool
	}
	Subscriptions []struct{ Catalog, Package, Channel, StartingCSV string }
	Extension     *struct {
		Package, Version string
		Channels         []string
		SelfCertified    bool
	}
	Cluster *struct {
		Kube string
		APIs []string
	}
	Stock, OnCluster Answer
	// Refused is operator-registry's message, if it refuses the catalog.
	Refused string
}

// Blobs are a catalog's objects.
type Blobs []json.RawMessage

// Stream returns the objects as one JSON stream.
func (b Blobs) Stream() []byte { return slices.Concat(b...) }

// Answer has every set of bundles that OLM was seen to end with.
type Answer struct {
	Satisfiable bool
	AnyOf       [][]Present
}

// Present is a bundle after one step. Catalog is empty if it was kept.
type Present struct{ Name, Catalog string }

// Cases reads one of the files under olm.
func Cases(t testing.TB, file string) []Case {
	t.Helper()
	text, err := os.ReadFile(Path(t, "olm/"+file))
	if err != nil || len(text) == 0 {
		t.Fatalf("no cases in %s: %v", file, err)
	}
	var cases []Case
	for line := range bytes.Lines(text) {
		var c Case
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}
