package imageset

import (
	"cmp"
	"slices"
	"strings"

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

// Repair changes one of the entry's packages, or takes it out, so that Filter finds no problem with it.
// It reports whether it could.
func (o *Operator) Repair(c *catalog.Catalog, p *Package) bool {
	if c.Package(p.Name) == nil {
		meant := MeantPackage(c, p.Name)
		if meant == "" || o.Package(meant) != nil {
			if len(o.Packages) == 1 { // An entry with no packages selects them all.
				return false
			}
			o.Packages = slices.DeleteFunc(o.Packages, func(each *Package) bool { return each == p })
			return true
		}
		p.Name = meant
	}
	pkg := c.Package(p.Name)
	if pkg.Broken() {
		return true
	}
	p.repairNames(pkg)
	_, problems := p.filter(pkg, o.Full)
	for _, problem := range problems {
		if channel := pkg.Channel(problem.Channel); channel != nil && p.Selection(channel.Name) != nil {
			element := p.ownBounds(pkg, o.Full, channel.Name)
			element.Bounds = element.cover(pkg, channel, element.meant(channel))
		}
	}
	_, problems = p.filter(pkg, o.Full)
	return len(problems) == 0
}

// MeantPackage returns the package of a catalog that an unknown name surely stands for, or "".
func MeantPackage(c *catalog.Catalog, name string) string {
	return meantName(name, catalog.PackageNames(c))
}

// meantName returns the one known name that a name is a slip for, or is a part of. It may be "".
func meantName(name string, known []string) string {
	containing := group.Filter(known, func(each string) bool { return len(name) >= 3 && strings.Contains(each, name) })
	if len(containing) != 1 {
		containing = nil
	}
	return cmp.Or(phrase.Mistyped(name, known), cmp.Or(containing...))
}

// repairNames leaves only channels that exist, with the default among them.
func (p *Package) repairNames(pkg *catalog.Package) {
	names := index.ChannelNames(pkg)
	for _, c := range slices.Clone(p.Channels) {
		switch meant := meantName(c.Name, names); {
		case pkg.Channel(c.Name) != nil:
		case meant != "" && p.Channel(meant) == nil:
			c.Name = meant
		case len(p.Channels) == 1:
			c.Name = pkg.DefaultChannel
		default:
			p.Channels = slices.DeleteFunc(p.Channels, func(each *Channel) bool { return each == c })
		}
	}
	if p.DefaultChannel != "" && pkg.Channel(p.DefaultChannel) == nil {
		p.DefaultChannel = meantName(p.DefaultChannel, names)
	}
	if p.Selection(cmp.Or(p.DefaultChannel, pkg.DefaultChannel)) == nil {
		p.DefaultChannel = p.Channels[len(p.Channels)-1].Name
	}
}

// meant returns the bundles of a channel that lie within the bounds, pre-releases included.
func (b Bounds) meant(c *catalog.Channel) []*catalog.Bundle {
	return group.Filter(BundlesOf(c.Entries), b.span().between)
}

// reach reports whether the bounds keep anything of a channel, valid or not.
func (b Bounds) reach(c *catalog.Channel) bool { return len(b.span().stretch(c)) > 0 }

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
