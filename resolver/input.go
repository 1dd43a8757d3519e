package resolver

import (
	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Input is what a question is asked of.
type Input struct {
	// Catalogs must differ in their names.
	Catalogs []*catalog.Catalog
	// Profile is the cluster, with what is installed on it and what is asked of it.
	Profile *cluster.Profile
}
