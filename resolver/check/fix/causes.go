package fix

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
)

// noSkip is the kind of a link that takes a skip away.
const noSkip catalog.EdgeKind = "no skip"

// mendChain takes away the skips that cut some bundles off, where an entry skips what it also
// replaces. The edge stays, so that claims no new jump. What it cannot help is left as it is.
func (d *draft) mendChain(ref channelRef, bundles []*catalog.Bundle) {
	v := d.state().view(ref)
	if v.Head() == nil {
		return
	}
	cutOff := group.Filter(bundles, d.newJoiner(v).isCutOff)
	walk, _ := v.Channel.Walk() // With a head there is no fault.
	skippers := map[string]int{}
	for _, e := range v.Channel.Entries {
		for _, name := range group.Distinct(e.Skips) {
			skippers[name]++
		}
	}

	// The chain is whole down to its first skip, so those go from the top, as far as a bundle needs it.
	var pending []*catalog.Entry
	for i, e := range walk[1:] {
		if replacer := walk[i]; skippers[e.Name] > 0 {
			if skippers[e.Name] > 1 || !d.mayUnskip(v.place(replacer), e) {
				return
			}
			pending = append(pending, replacer)
		}
		if !slices.ContainsFunc(cutOff, func(b *catalog.Bundle) bool { return e.EdgeFrom(b) != "" }) {
			continue
		}
		for _, replacer := range pending {
			d.unskip(v.place(replacer))
		}
		pending = nil
	}
}

// mayUnskip reports whether an entry skips the one that it replaces, and nothing says that this was meant to withdraw it.
func (d *draft) mayUnskip(p place, replaced *catalog.Entry) bool {
	isExplained := func(twin place) bool { return d.start.sources.Edit().ExplainsSkip(twin.written(), replaced.Name) }
	return slices.Contains(p.entry.Skips, replaced.Name) &&
		!d.banned[link{replaced.Name, p.entry.Name, noSkip}] &&
		replaced.Bundle.Deprecation == "" &&
		d.checkEditable(p) == nil &&
		!slices.ContainsFunc(d.start.twinsOf(p), isExplained)
}

func (d *draft) unskip(p place) {
	name := p.entry.Replaces
	d.links = append(d.links, link{name, p.entry.Name, noSkip})
	_ = d.edit(p, func(edges *load.Edges) { // mayUnskip has made sure that it can be edited.
		edges.Skips = group.Filter(edges.Skips, func(skip string) bool { return skip != name })
	})
}
