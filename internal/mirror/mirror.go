// Package mirror answers the questions about a mirror set that involve clusters: which set gives
// their plans, and what a given set does to them. Both run the plan on what the filter keeps.
package mirror

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/imageset"
	"github.com/olmsim/olmsim/internal/index"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/plan"
)

// Cluster is a cluster, with its plan on the whole catalogs.
type Cluster struct {
	// Name is empty where it is the only one.
	Name  string
	Input plan.Input
	Plan  *plan.Plan
	// Images has, for each stage, the image that oc-mirror reads each of its catalogs from, or "".
	Images [][]string
}

// Prefix starts a message about the cluster.
func (c *Cluster) Prefix() string { return phrase.If(c.Name != "", c.Name+": ") }

// A slot is one catalog at one stage of a cluster, by their indexes.
type slot struct{ stage, catalog int }

func (c *Cluster) catalogAt(s slot) *catalog.Catalog {
	return c.Input.Stages[s.stage].Catalogs[s.catalog]
}

// slots returns those of the stages that the plan reaches.
func (c *Cluster) slots() []slot {
	var all []slot
	for stage := range c.Plan.Furthest + 1 {
		for i := range c.Input.Stages[stage].Catalogs {
			all = append(all, slot{stage, i})
		}
	}
	return all
}

// held returns what the plan needs of a catalog.
func (c *Cluster) held(s slot) []plan.HeldPackage {
	whole := c.catalogAt(s)
	var packages []plan.HeldPackage
	for _, h := range c.Plan.Mirror {
		if h.Catalog == whole.Name && slices.Contains(c.Input.Stages[h.Stage].Catalogs, whole) {
			packages = append(packages, h.Packages...)
		}
	}
	return packages
}

// order returns a channel as the cluster's OLM ranks it, or nil if the catalog lacks it.
func (c *Cluster) order(in *catalog.Catalog, name, channel string) *index.Order {
	pkg := in.Package(name)
	if pkg == nil || pkg.Channel(channel) == nil {
		return nil
	}
	return index.New().Order(pkg, pkg.Channel(channel), index.GenerationOf(c.Plan.V1))
}

// wayOut returns the entry of a channel that follows a bundle, or nil.
func (c *Cluster) wayOut(in *catalog.Catalog, channel string, from *catalog.Bundle) *catalog.Entry {
	if order := c.order(in, from.Package, channel); order != nil {
		return order.WayOut(from)
	}
	return nil
}

// onMirror returns the cluster's input with each catalog as its entry leaves it. One with no entry is empty.
func (c *Cluster) onMirror(entryAt func(slot) *imageset.Operator) plan.Input {
	type key struct {
		whole *catalog.Catalog
		entry *imageset.Operator
	}
	filtered := map[key]*catalog.Catalog{} // A catalog that does not change is the same value at each stage.
	in := c.Input
	in.Stages = slices.Clone(in.Stages)
	for stage := range in.Stages {
		in.Stages[stage].Catalogs = slices.Clone(in.Stages[stage].Catalogs)
		for i, whole := range in.Stages[stage].Catalogs {
			k := key{whole, entryAt(slot{stage, i})}
			if filtered[k] == nil {
				filtered[k], _ = k.entry.Filter(whole)
			}
			in.Stages[stage].Catalogs[i] = filtered[k]
		}
	}
	return in
}
