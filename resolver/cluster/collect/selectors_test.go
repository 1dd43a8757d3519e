package collect

import (
	"slices"
	"testing"
)

// OLM v1 keeps retrying an extension whose catalogs are Unavailable, and leaves one alone whose catalogs are gone.
func TestAnExtensionThatSelectsNoAvailableCatalog(t *testing.T) {
	const (
		extension = "ClusterExtension /app spec: {namespace: a, source: {sourceType: Catalog, catalog: {packageName: app, selector: {matchLabels: {team: ours}}}}}"
		theirs    = "ClusterCatalog /theirs,resourceVersion='1' spec: {}"
		off       = "ClusterCatalog /ours,resourceVersion='1',labels:{team=ours} spec: {availabilityMode: Unavailable}"
	)
	for name, c := range map[string]struct {
		dump     []string
		catalogs []string
		none     bool
	}{
		"catalogs were not read": {dump: []string{extension}},
		"its catalog is gone":    {dump: []string{extension, theirs}, none: true},
		"its catalog is off":     {dump: []string{extension, theirs, off}, catalogs: []string{"ours"}},
	} {
		if got := profileOf(t, c.dump...).Extensions[0]; got.NoCatalog != c.none || !slices.Equal(got.Catalogs, c.catalogs) {
			t.Errorf("%s: it selects %q, and NoCatalog is %t", name, got.Catalogs, got.NoCatalog)
		}
	}
}
