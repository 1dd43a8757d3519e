package graph

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/index"
)

// start returns the bundle of a package that From names, by its name or, where the package is
// given too, by its version.
func (o Options) start(pkg *catalog.Package) *catalog.Bundle {
	if b := pkg.Bundle(o.From); b != nil || o.From == "" {
		return b
	}
	i := slices.IndexFunc(pkg.Bundles, func(b *catalog.Bundle) bool { return o.From == b.VersionString() || o.From == "v"+b.VersionString() })
	if i < 0 || o.Package == "" {
		return nil
	}
	return pkg.Bundles[i]
}

// narrow keeps what edges lead to from a bundle. It reports whether the channel lists the bundle or
// has an edge from it.
func (c *Channel) narrow(start *catalog.Bundle) bool {
	onward := map[string][]string{}
	for _, e := range c.Edges {
		onward[e.From.Name] = append(onward[e.From.Name], e.To.Name)
	}
	ahead := map[string]bool{}
	for _, name := range index.Closure([]string{start.Name}, func(name string) []string { return onward[name] }) {
		ahead[name] = true
	}
	c.Nodes = slices.DeleteFunc(c.Nodes, func(n *Node) bool { return !ahead[n.Entry.Name] })
	c.Edges = slices.DeleteFunc(c.Edges, func(e catalog.Edge) bool { return !ahead[e.From.Name] })
	return len(c.Nodes) > 1 || len(c.Nodes) == 1 && !c.Nodes[0].Unlisted
}
