// Package mirror answers the questions about a mirror set that involve clusters: which set gives
// their plans, and what a given set does to them. Both run the plan on what the filter keeps.
//
// Nothing in it is promised.
package mirror

import (
	"context"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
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
	return index.New().Order(pkg, pkg.Channel(channel), c.Plan.OLM)
}

// wayOut returns the entry of a channel that follows a bundle, or nil.
func (c *Cluster) wayOut(in *catalog.Catalog, channel string, from *catalog.Bundle) *catalog.Entry {
	if order := c.order(in, from.Package, channel); order != nil {
		return order.WayOut(from)
	}
	return nil
}

// An attempt is a cluster's plan on a mirror.
type attempt struct {
	mirrored plan.Input
	outcome  *plan.Plan
}

// planOnMirror plans for each cluster again, as far as it gets with the whole catalogs. Each catalog
// is as its entry leaves it, and one with no entry is empty. The clusters are known by their indexes.
func planOnMirror(ctx context.Context, clusters []*Cluster, entryAt func(cluster int, s slot) *imageset.Operator) ([]attempt, error) {
	type key struct {
		whole *catalog.Catalog
		entry *imageset.Operator
	}
	filtered := map[key]*catalog.Catalog{} // A catalog that does not change is the same value at each stage.
	var inputs []plan.Input
	for i, c := range clusters {
		in := c.Input
		in.NoRemedies = true
		in.Stages = group.Map(in.Stages[:c.Plan.Furthest+1], func(stage plan.Stage) plan.Stage {
			stage.Catalogs = slices.Clone(stage.Catalogs)
			return stage
		})
		for _, s := range c.slots() {
			k := key{c.catalogAt(s), entryAt(i, s)}
			if filtered[k] == nil {
				filtered[k], _ = k.entry.Filter(k.whole)
			}
			in.Stages[s.stage].Catalogs[s.catalog] = filtered[k]
		}
		inputs = append(inputs, in)
	}
	outcomes, err := plan.MakeAll(ctx, inputs)
	if err != nil {
		return nil, err
	}
	var attempts []attempt
	for i, in := range inputs {
		attempts = append(attempts, attempt{in, outcomes[i]})
	}
	return attempts, nil
}
