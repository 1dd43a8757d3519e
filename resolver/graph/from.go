package graph

import (
	"maps"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
)

// start returns the bundle of a package that From names, by its name or, where no other
// package is in question, by its version.
func (o Options) start(pkg *catalog.Package, onlyPackage bool) *catalog.Bundle {
	if b := pkg.Bundle(o.From); b != nil || o.From == "" || !onlyPackage {
		return b
	}
	for _, b := range pkg.Bundles {
		if version := b.VersionString(); o.From == version || o.From == "v"+version {
			return b
		}
	}
	return nil
}

// hasOnePackage reports whether all of the catalogs' packages have the same name.
func hasOnePackage(catalogs []*catalog.Catalog) bool {
	names := map[string]bool{}
	for _, c := range catalogs {
		for _, pkg := range c.Packages {
			names[pkg.Name] = true
		}
	}
	return len(names) == 1
}

// Start returns the channel's node for the bundle of Options.From, or nil.
func (c *Channel) Start() *Node { return c.start }

// narrow keeps what edges lead to from a bundle. It reports whether the channel lists the bundle or
// has an edge from it.
func (c *Channel) narrow(start *catalog.Bundle) bool {
	c.keepAhead([]string{start.Name})
	c.start = c.nodes[start.Name]
	return len(c.Nodes) > 1 || len(c.Nodes) == 1 && !c.Nodes[0].Unlisted
}

// keepAhead keeps some bundles, and what edges lead to from them.
func (c *Channel) keepAhead(bundles []string) {
	onward := map[string][]string{}
	for _, e := range c.Edges {
		onward[e.From.Name] = append(onward[e.From.Name], e.To.Name)
	}
	ahead := map[string]bool{}
	for _, name := range index.Closure(bundles, func(name string) []string { return onward[name] }) {
		ahead[name] = true
	}
	c.Nodes = slices.DeleteFunc(c.Nodes, func(n *Node) bool { return !ahead[n.Entry.Name] })
	c.Edges = slices.DeleteFunc(c.Edges, func(e catalog.Edge) bool { return !ahead[e.From.Name] })
	maps.DeleteFunc(c.nodes, func(name string, _ *Node) bool { return !ahead[name] })
}

// addChannelsOnRoutes adds the channels that the start's routes come to later, from where they enter them.
func (b *builder) addChannelsOnRoutes(p *Package, unlisted unlistedBundles) {
	var later []ChannelChange
	for _, c := range p.Channels {
		for _, change := range c.start.Route.Changes {
			if p.channel(change.Channel.Name) == nil {
				later = append(later, change)
			}
		}
	}
	for _, changes := range group.By(later, func(c ChannelChange) *catalog.Channel { return c.Channel }) {
		source := changes[0].Channel
		c := b.channel(source, unlisted(b.catalog, b.pkg, source.Name))
		c.keepAhead(group.Map(changes, func(c ChannelChange) string { return c.To.Name }))
		p.Channels = append(p.Channels, c)
	}
}
