package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/plan/search"
)

// Holding is what a mirror of one catalog must have for the plan to work.
type Holding struct {
	// Catalog is its name.
	Catalog string
	// Stage is the first at which it is used.
	Stage    int
	Packages []HeldPackage
}

// HeldPackage is the part of a package that a mirror must have.
type HeldPackage struct {
	Name     string
	Channels []HeldChannel
}

// HeldChannel is a stretch of a channel.
type HeldChannel struct {
	Name string
	// Bundles are those on the path, oldest first. There are none where the channel only has to exist.
	Bundles []*catalog.Bundle
	// Capped is set where what comes after them must be left out, because it must not be installed.
	Capped bool
}

// A use is a subscription being on a channel at some moment.
type use struct {
	stage   int
	catalog *catalog.Catalog
	pkg     *catalog.Package
	channel string
	// bundle is what it has from that channel, or nil.
	bundle *catalog.Bundle
	// capped is set at the end of a stage where an upgrade is left untaken.
	capped bool
}

func (w *writer) holdings() []Holding {
	var uses []use
	for _, t := range w.course.Tracks {
		for _, moments := range t.ByStage() {
			for i, m := range moments {
				for _, o := range m.Operators {
					uses = append(uses, w.uses(m, o, i == len(moments)-1)...)
				}
			}
		}
	}
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Or(a.stage-b.stage, strings.Compare(a.pkg.Name, b.pkg.Name)) })
	var holdings []Holding
	for _, ofCatalog := range group.By(uses, func(u use) *catalog.Catalog { return u.catalog }) {
		first := ofCatalog[0]
		h := Holding{Catalog: first.catalog.Name, Stage: first.stage}
		for _, ofPackage := range group.By(ofCatalog, func(u use) *catalog.Package { return u.pkg }) {
			h.Packages = append(h.Packages, heldPackage(ofPackage))
		}
		holdings = append(holdings, h)
	}
	return holdings
}

func (w *writer) uses(m *search.Moment, o search.Operator, endsStage bool) []use {
	var uses []use
	for _, listing := range w.Stages[m.Stage].Listings(o.Selection) {
		if len(listing.Orders) == 0 {
			continue
		}
		each := use{stage: m.Stage, catalog: listing.Catalog, pkg: listing.Package, channel: listing.Orders[0].Channel.Name}
		each.capped = endsStage && m.Offered(o.Package) != nil
		// Of several channels that have the bundle, the one that OLM took it from counts.
		takenFrom := ""
		if m.Trial != nil && m.Trial.Pick(o.Package) != nil {
			takenFrom = m.Trial.Pick(o.Package).Channel
		}
		for _, order := range listing.Orders {
			if o.Installed != nil && order.Entry(o.Installed.Name) != nil && (each.bundle == nil || order.Channel.Name == takenFrom) {
				each.channel, each.bundle = order.Channel.Name, order.Entry(o.Installed.Name).Bundle
			}
		}
		uses = append(uses, each)
	}
	return uses
}

func heldPackage(uses []use) HeldPackage {
	pkg := uses[0].pkg
	held := HeldPackage{Name: pkg.Name}
	for _, ofChannel := range group.By(uses, func(u use) string { return u.channel }) {
		c := HeldChannel{Name: ofChannel[0].channel}
		c.Bundles = slices.DeleteFunc(group.Distinct(group.Map(ofChannel, func(u use) *catalog.Bundle { return u.bundle })), func(b *catalog.Bundle) bool { return b == nil })
		slices.SortFunc(c.Bundles, catalog.CompareBundles)
		c.Capped = slices.ContainsFunc(ofChannel, func(u use) bool {
			return u.capped && u.bundle != nil && u.bundle == c.Bundles[len(c.Bundles)-1] && u.bundle != pkg.Channel(c.Name).Heads()[0].Bundle
		})
		held.Channels = append(held.Channels, c)
	}
	return held
}
