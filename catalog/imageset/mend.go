package imageset

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// Clone returns a copy of the entry that can be changed. Its parts keep their places.
func (o *Operator) Clone() *Operator {
	clone := *o
	clone.Packages = group.Map(o.Packages, func(p *Package) *Package {
		own := *p
		own.Channels = group.Map(p.Channels, func(c *Channel) *Channel { return new(*c) })
		return &own
	})
	return &clone
}

// Repair changes one of the entry's packages so that Filter finds no problem with it, and reports
// whether it could. It never drops a package or a channel, nor takes another for it: what the catalog
// lacks may be in use, and the catalog may be the wrong one.
func (o *Operator) Repair(c *catalog.Catalog, p *Package) bool {
	if c.Package(p.Name) == nil {
		meant := meantName(p.Name, group.Map(c.Packages, func(pkg *catalog.Package) string { return pkg.Name }))
		if meant == "" || o.Package(meant) != nil {
			return false
		}
		p.Name = meant
	}
	pkg := c.Package(p.Name)
	if pkg.Broken() {
		return true
	}
	if !p.repairNames(pkg) {
		return false
	}
	_, problems := o.filterPackage(p, pkg)
	for _, problem := range problems {
		channel := pkg.Channel(problem.Channel)
		meant := p.Selection(channel.Name).meant(channel)
		if len(meant) == 0 { // Other bounds would mirror releases that nobody asked for.
			return false
		}
		element := p.ownBounds(pkg, o.Full, channel.Name)
		element.Bounds = element.cover(pkg, channel, meant)
	}
	_, problems = o.filterPackage(p, pkg)
	return len(problems) == 0
}

// repairNames corrects the channels' names, and sees that the default is among them. It reports
// whether all exist then.
func (p *Package) repairNames(pkg *catalog.Package) bool {
	names := index.ChannelNames(pkg)
	for _, c := range p.Channels {
		if pkg.Channel(c.Name) != nil {
			continue
		}
		meant := meantName(c.Name, names)
		if meant == "" || p.Channel(meant) != nil {
			return false
		}
		c.Name = meant
	}
	if p.DefaultChannel != "" && pkg.Channel(p.DefaultChannel) == nil {
		meant := meantName(p.DefaultChannel, names)
		if meant == "" {
			return false
		}
		p.DefaultChannel = meant
	}
	switch {
	case p.Selection(cmp.Or(p.DefaultChannel, pkg.DefaultChannel)) != nil:
	case p.DefaultChannel != "":
		p.Channels = append(p.Channels, &Channel{Name: p.DefaultChannel})
	default:
		p.DefaultChannel = p.Channels[len(p.Channels)-1].Name
	}
	return true
}

// meant returns the bundles of a channel that lie within the bounds, pre-releases included.
func (b Bounds) meant(c *catalog.Channel) []*catalog.Bundle {
	return group.Filter(BundlesOf(c.Entries), b.span().between)
}

// reach reports whether the bounds keep anything of a channel, valid or not.
func (b Bounds) reach(c *catalog.Channel) bool { return len(stretch(c, b.span().contains)) > 0 }

// BundlesOf returns the bundle of each entry.
func BundlesOf(entries []*catalog.Entry) []*catalog.Bundle {
	return group.Map(entries, func(e *catalog.Entry) *catalog.Bundle { return e.Bundle })
}

// ownBounds returns the element of a channel, whose bounds can then be set without a change to
// the other channels. It adds one if there is none.
func (p *Package) ownBounds(pkg *catalog.Package, full bool, name string) *Channel {
	if len(p.Channels) == 0 {
		for _, c := range pkg.Channels {
			if full || p.IsZero() || c.Name == cmp.Or(p.DefaultChannel, pkg.DefaultChannel) || p.reach(c) {
				p.Channels = append(p.Channels, &Channel{Name: c.Name})
			}
		}
	}
	for _, c := range p.Channels {
		c.Bounds = cmp.Or(c.Bounds, p.Bounds)
	}
	p.Bounds = Bounds{}
	if p.Channel(name) == nil {
		p.Channels = append(p.Channels, &Channel{Name: name})
	}
	return p.Channel(name)
}

// Keep widens an entry that lists its packages, so that it also keeps a channel and some of its
// bundles. It returns the package's element.
func (o *Operator) Keep(pkg *catalog.Package, c *catalog.Channel, wanted []*catalog.Bundle) *Package {
	p := o.Package(pkg.Name)
	var kept []*catalog.Bundle
	switch {
	case p == nil:
		p = &Package{Name: pkg.Name, DefaultChannel: phrase.If(c.Name != pkg.DefaultChannel, c.Name), Channels: []*Channel{{Name: c.Name}}}
		o.Packages = append(o.Packages, p)
	case p.Selection(c.Name) == nil:
	case o.Full:
		return p
	default:
		kept = BundlesOf(p.Selection(c.Name).Kept(pkg, c))
	}
	all := group.Distinct(slices.Concat(kept, wanted))
	if len(kept) > 0 && len(all) == len(kept) {
		return p
	}
	if element := p.ownBounds(pkg, o.Full, c.Name); !o.Full {
		element.Bounds = element.cover(pkg, c, all)
	}
	return p
}
