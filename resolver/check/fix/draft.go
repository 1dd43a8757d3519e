package fix

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/finding"
)

// A link is one way to write an edge between two bundles. A proposer that has a choice says which it took.
type link struct {
	from, to string
	kind     catalog.EdgeKind
}

// A draft is changes that have been proposed on top of a state, and are not proved yet.
type draft struct {
	start   *state
	changes []change
	// position has the index of each source in changes.
	position map[source]int
	// made is the state that changes lead to, or nil if that has yet to be worked out.
	made *state

	links []link
	// corrected has the entries in which a typing mistake is put right. Their authors have meant those edges.
	corrected map[string]bool
	// banned has the links to which an earlier draft's proof has objected.
	banned map[link]bool
	// refusal is why the first thing that was left undone could not be done.
	refusal error
}

func newDraft(start *state, banned map[link]bool) *draft {
	d := &draft{start: start, made: start, changes: slices.Clone(start.changes), position: map[source]int{}, banned: banned}
	d.corrected = map[string]bool{}
	for i, c := range d.changes {
		d.position[c.source] = i
	}
	return d
}

func (d *draft) state() *state {
	if d.made == nil {
		d.made = d.start.with(d.changes)
	}
	return d.made
}

// checkEditable returns why an entry, or one that must stay in step with it, cannot be changed.
func (d *draft) checkEditable(p place) error {
	return cmp.Or(group.Map(d.start.twinsOf(p), d.start.checkEditable)...)
}

// edit changes the edges of an entry, and of those that must stay in step with it.
func (d *draft) edit(p place, apply func(*load.Edges)) error {
	if err := d.checkEditable(p); err != nil {
		return err
	}
	for _, twin := range d.start.twinsOf(p) {
		s := d.start.sourceOf(twin)
		if _, known := d.position[s]; !known {
			d.position[s] = len(d.changes)
			d.changes = append(d.changes, change{s, twin, load.EdgesOf(twin.entry), load.EdgesOf(twin.entry)})
		}
		now := &d.changes[d.position[s]].now
		now.Skips = slices.Clip(now.Skips)
		apply(now)
	}
	d.made = nil
	return nil
}

// ban rules out the links that lead to some jumps or, if none can be told, all of the draft's.
// It reports whether the next draft may differ.
func (d *draft) ban(jumps []jump) bool {
	guilty := group.Filter(d.links, func(l link) bool {
		return slices.ContainsFunc(jumps, func(j jump) bool {
			return j.To.Name == l.to && (j.From.Name == l.from || l.kind == catalog.EdgeSkipRange)
		})
	})
	if len(guilty) == 0 { // A skip may have had its reason.
		guilty = group.Filter(d.links, func(l link) bool { return l.kind == noSkip })
	}
	if len(guilty) == 0 {
		guilty = d.links
	}
	for _, l := range guilty {
		d.banned[l] = true
	}
	return len(guilty) > 0
}

// A channelRef names one channel of one listing, in any state.
type channelRef struct {
	listing int
	name    string
}

// A view is a channel in one state.
type view struct {
	listing
	*index.Order
}

// view ranks a channel as OLM v0 does. An edge is best put on that chain under v1 too, since opm asks for it.
func (s *state) view(ref channelRef) view {
	l := s.listings[ref.listing]
	return view{l, s.index.Order(l.pkg, l.pkg.Channel(ref.name), olm.V0)}
}

// asFollowed ranks a channel as the generation of the check does. One that has no chain stays without a head.
func (s *state) asFollowed(v view) view {
	if v.Head() == nil {
		return v
	}
	return view{v.listing, s.index.Order(v.pkg, v.Channel, s.input.OLM)}
}

func (v view) place(e *catalog.Entry) place { return place{v.listing, v.Channel, e} }

// A site is a channel, and where a finding holds in it.
type site struct {
	channelRef
	occurrences []finding.Occurrence
}

func (s site) bundles() []*catalog.Bundle {
	return group.Map(s.occurrences, func(o finding.Occurrence) *catalog.Bundle { return o.Bundle })
}

// sites sorts occurrences by channel. One that names no channel is in those that have a part at its position.
func (s *state) sites(occurrences []finding.Occurrence) []site {
	var sites []site
	for _, l := range s.listings {
		for _, c := range l.pkg.Channels {
			positions := positionsIn(l.pkg, c)
			here := group.Filter(occurrences, func(o finding.Occurrence) bool {
				return o.Target == l.target && (o.Channel == "" || o.Channel == c.Name) && positions[o.Position]
			})
			if len(here) > 0 {
				sites = append(sites, site{channelRef{l.number, c.Name}, here})
			}
		}
	}
	return sites
}

// positionsIn returns those at which a finding about a channel can be placed.
func positionsIn(pkg *catalog.Package, c *catalog.Channel) map[catalog.Position]bool {
	positions := map[catalog.Position]bool{c.Position: true}
	for _, e := range c.Entries {
		for _, line := range []int{e.Position.Line, e.Lines.Replaces, e.Lines.SkipRange} {
			positions[catalog.Position{File: e.Position.File, Line: line}] = true
		}
	}
	for _, b := range slices.Concat(c.LeftOut, pkg.Filtered) {
		positions[b.Position] = true
	}
	return positions
}
