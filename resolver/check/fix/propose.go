package fix

import (
	"errors"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/finding"
)

// errNoEdgeAtFault is the answer for a finding that is not about edges, although its rule can be.
var errNoEdgeAtFault = errors.New("no edge is at fault")

// A proposer adds to a draft what should remove a finding, or says why nothing can.
type proposer func(*draft, finding.Finding) error

const (
	invalidCatalog = "invalid-catalog"
	stranded       = "stranded"
	channelDeadEnd = "channel-dead-end"
)

// proposerOf returns nil for a rule that has none.
func proposerOf(rule string) proposer {
	switch familyOf(rule) {
	case invalidCatalog:
		return proposeForFault
	case stranded, "upgrade-path-lost":
		return atEachSite(func(d *draft, s site) error { return d.connect(s.channelRef, s.bundles()) })
	case "replaces-unknown":
		return atEachSite((*draft).correctLastReplaces)
	case channelDeadEnd:
		return atEachSite((*draft).openDeadEnd)
	case "csv-edge-ignored":
		return atEachSite((*draft).copyDeclaredRanges)
	case "blocked-upgrade":
		return atEachSite((*draft).leadRound)
	}
	return nil
}

// familyOf returns invalid-catalog for the rules whose faults that one reports when they do not run.
func familyOf(rule string) string {
	if slices.Contains([]string{"channel-heads", "channel-cycle", "invalid-range"}, rule) {
		return invalidCatalog
	}
	return rule
}

func atEachSite(propose func(*draft, site) error) proposer {
	return func(d *draft, f finding.Finding) error {
		for _, s := range d.start.sites(f.Occurrences) {
			if err := propose(d, s); err != nil {
				return err
			}
		}
		return nil
	}
}

// proposeForFault mends a range, a channel's heads, or an entry that operator-registry finds stranded.
func proposeForFault(d *draft, f finding.Finding) error {
	return atEachSite(func(d *draft, s site) error {
		v := d.start.view(s.channelRef)
		if v.pkg.Unreadable() {
			return nil // The edge may be in the file that does not parse.
		}
		hasFault := func(kind catalog.FaultKind) bool {
			return slices.ContainsFunc(v.pkg.Faults, func(fault catalog.Fault) bool {
				isIt := func(o finding.Occurrence) bool {
					return o.Position == fault.Position && catalog.NameOf(o.Bundle) == fault.Bundle
				}
				return fault.Kind == kind && slices.ContainsFunc(s.occurrences, isIt)
			})
		}
		switch {
		case hasFault(catalog.FaultRange):
			return d.correctRanges(s)
		case hasFault(catalog.FaultHeads):
			return d.joinHeads(s.channelRef)
		case hasFault(catalog.FaultInvalid) && v.Head() != nil:
			return d.connectRefused(s)
		}
		return nil
	})(d, f)
}

// connectRefused takes all of a channel's stranded entries at once.
// Skipping one would strand those that it replaces.
func (d *draft) connectRefused(s site) error {
	c := d.start.view(s.channelRef).Channel
	refused := refusedIn(c)
	if !slices.ContainsFunc(s.bundles(), func(b *catalog.Bundle) bool { return refused[catalog.NameOf(b)] }) {
		return nil
	}
	reported := map[string]bool{}
	for _, f := range d.start.verdict(scope{}).reported {
		for _, name := range f.Bundles {
			reported[name] = reported[name] || f.Rule == invalidCatalog
		}
	}
	stranded := group.Filter(c.Entries, func(e *catalog.Entry) bool { return refused[e.Name] && reported[e.Name] })
	return d.connect(s.channelRef, group.Map(stranded, func(e *catalog.Entry) *catalog.Bundle { return e.Bundle }))
}

func (d *draft) correctRanges(s site) error {
	v := d.state().view(s.channelRef)
	for _, b := range s.bundles() {
		e := v.Entry(catalog.NameOf(b))
		if e == nil || e.SkipRange.String() == "" {
			continue
		}
		meant, ok := onlyReading(e.SkipRange.String())
		if !ok {
			return fmt.Errorf("%q can be read in more than one way, or in none", e.SkipRange)
		}
		if meant == e.SkipRange.String() {
			continue
		}
		d.corrected[e.Name] = true
		if err := d.edit(v.place(e), func(edges *load.Edges) { edges.SkipRange = meant }); err != nil {
			return err
		}
	}
	return nil
}

// copyDeclaredRanges keeps what an entry's own range holds beyond the CSV's.
func (d *draft) copyDeclaredRanges(s site) error {
	v := d.state().view(s.channelRef)
	for _, b := range s.bundles() {
		e := v.Entry(b.Name)
		if e == nil || e.Bundle.CSV == nil {
			continue
		}
		if err := d.edit(v.place(e), func(edges *load.Edges) { edges.SkipRange = union(edges.SkipRange, e.Bundle.CSV.SkipRange) }); err != nil {
			return err
		}
	}
	return nil
}

// correctLastReplaces has the end of a chain replace the newest of the bundles that it has cut off.
func (d *draft) correctLastReplaces(s site) error {
	v := d.state().view(s.channelRef)
	meant := slices.MaxFunc(s.bundles(), catalog.CompareBundles)
	if v.ReachesHead(meant) {
		return nil
	}
	chain, _ := v.Channel.Walk() // The rule has walked it.
	return d.redirectReplaces(v.place(chain[len(chain)-1]), meant)
}

// openDeadEnd adds an edge from a head into the nearest newer channel. One whose name differs only
// in its version comes first.
func (d *draft) openDeadEnd(s site) error {
	// To work out a state takes as long as to load the package, so that waits until an edit bears on this dead end.
	now := d.start
	head := now.asFollowed(now.view(s.channelRef)).Head().Bundle
	if slices.ContainsFunc(d.links, func(l link) bool { return l.from == head.Name || l.kind != catalog.EdgeSkips }) {
		now = d.state()
	}
	from := now.asFollowed(now.view(s.channelRef))
	ahead := now.input.Policy.Promised(now.index.DeadEnd(from.pkg, from.Order, head))
	if len(ahead) == 0 {
		return nil
	}
	for _, order := range ahead {
		if slices.ContainsFunc(d.links, func(l link) bool { return order.Entry(l.to) != nil }) {
			now = d.state()
		}
		if d.newJoiner(now.view(channelRef{s.listing, order.Channel.Name})).join(head) != "" {
			return nil
		}
	}
	return d.refusal
}

// leadRound gives the nearest later release that the clusters can run a skipRange with the versions
// that would be moved onto one that they cannot. Unlike skips, that leaves the chain as it is.
func (d *draft) leadRound(s site) error {
	v := d.start.asFollowed(d.state().view(s.channelRef))
	bad := v.Entry(s.occurrences[0].Bundle.Name)
	froms := group.Map(s.occurrences, func(o finding.Occurrence) *catalog.Bundle { return o.From })
	if bad == nil || !slices.ContainsFunc(froms, func(b *catalog.Bundle) bool { return v.Next(b) == bad }) {
		return nil
	}
	for _, e := range slices.Backward(v.Entries[:slices.Index(v.Entries, bad)]) {
		l := link{froms[0].Name, e.Name, catalog.EdgeSkipRange}
		cannotRun := func(o finding.Occurrence) bool { return len(o.Cluster.Fit(e.Bundle).Reasons) > 0 }
		if d.banned[l] || slices.ContainsFunc(s.occurrences, cannotRun) {
			continue
		}
		d.links = append(d.links, l)
		return d.edit(v.place(e), func(edges *load.Edges) { edges.SkipRange = union(edges.SkipRange, rangeOf(froms, v.pkg.Bundles)) })
	}
	return fmt.Errorf("channel %s has no release after %s that can run there", s.name, bad.Bundle.VersionString())
}
