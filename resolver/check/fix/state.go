package fix

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/memo"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
)

// A change gives a source other edges.
type change struct {
	source source
	// at is one of the entries that the source gives.
	at place
	// was is what the text has.
	was, now load.Edges
}

// A listing is the package in one catalog of one target.
type listing struct {
	// number is its place among a state's listings, which is the same in every state.
	number, target int
	pkg            *catalog.Package
}

// A subject is a package that is being mended, in all the targets of a check.
type subject struct {
	*Mender
	name    string
	index   *index.Index
	library fit.Library
	// twins has, for a source, one place of each source that must stay in step with it, and of itself.
	twins func() map[source][]place
	// states has each by its changes, since several findings often have one fix.
	states memo.Map[string, *state]
	// longest has the results of longestJump.
	longest memo.Map[channelRef, int]
	// installable has the results of bundles.
	installable memo.Map[listing, []*catalog.Bundle]
	// origins has the results of originsIn.
	origins memo.Map[listing, *index.Origins]
}

// A state is a subject with some changes made.
type state struct {
	*subject
	changes  []change
	targets  []check.Target
	listings []listing
	// text returns the edits of the files as they are on disk.
	text     func() ([]patch.Edit, error)
	verdicts memo.Map[string, *verdict]
}

func (m *Mender) newState(name string) *state {
	s := &subject{Mender: m, name: name, index: index.New()}
	start := s.with(nil)
	s.twins = sync.OnceValue(start.findTwins)
	return start
}

func (s *subject) with(changes []change) *state {
	var key strings.Builder
	bySource := map[source]load.Edges{}
	for _, c := range changes {
		bySource[c.source] = c.now
		fmt.Fprintf(&key, "%v %q\n", c.source, c.now)
	}
	return s.states.Get(key.String(), func() *state {
		next := &state{subject: s, changes: slices.Clone(changes), targets: slices.Clone(s.input.Targets)}
		next.text = sync.OnceValues(func() ([]patch.Edit, error) { return s.textEdits(next.changes) })
		var rewired memo.Map[*catalog.Catalog, *catalog.Catalog]
		for i, t := range next.targets {
			next.targets[i].Catalogs = group.Map(t.Catalogs, func(c *catalog.Catalog) *catalog.Catalog {
				if c.Package(s.name) == nil {
					return c
				}
				c = rewired.Get(c, func() *catalog.Catalog { return s.rewire(c, bySource) })
				next.listings = append(next.listings, listing{len(next.listings), i, c.Package(s.name)})
				return c
			})
		}
		return next
	})
}

func (s *subject) rewire(c *catalog.Catalog, edges map[source]load.Edges) *catalog.Catalog {
	if len(edges) == 0 || len(c.Package(s.name).Channels) == 0 {
		return c
	}
	return load.Rewire(c, s.name, func(channel *catalog.Channel, e *catalog.Entry) load.Edges {
		if changed, ok := edges[s.sourceOf(place{channel: channel, entry: e})]; ok {
			return changed
		}
		return load.EdgesOf(e)
	})
}

func (s *state) textErr() error {
	_, err := s.text()
	return err
}

func (l listing) places() []place {
	var all []place
	for _, c := range l.pkg.Channels {
		for _, e := range c.Entries {
			all = append(all, place{l, c, e})
		}
	}
	return all
}

// findTwins pairs each entry of a template with the same entry in the catalogs that it may render:
// those for its cluster version or, if it has none, for any.
func (s *state) findTwins() map[source][]place {
	var places []place
	for _, l := range s.listings {
		places = append(places, l.places()...)
	}
	var inStep group.Partition[source]
	for _, alike := range group.By(places, func(p place) string {
		return fmt.Sprintf("%q %q %q", p.channel.Name, p.entry.Name, load.EdgesOf(p.entry))
	}) {
		for _, template := range group.Filter(alike, func(p place) bool { return p.pkg.Template != "" }) {
			for _, p := range alike {
				isRendered := p.pkg.Template == "" && p.entry.Origin == catalog.OriginChannel
				if isRendered && (p.target == template.target || s.targets[template.target].Standalone) {
					inStep.Join(s.sourceOf(template), s.sourceOf(p))
				}
			}
		}
	}
	twins := map[source][]place{}
	for _, set := range group.By(places, func(p place) source { return inStep.Root(s.sourceOf(p)) }) {
		firsts := group.Map(group.By(set, s.sourceOf), func(alike []place) place { return alike[0] })
		for _, p := range firsts {
			twins[s.sourceOf(p)] = firsts
		}
	}
	return twins
}

// twinsOf returns the places whose text must change when that of one does. That one is among them.
func (s *subject) twinsOf(p place) []place {
	if twins := s.twins()[s.sourceOf(p)]; twins != nil {
		return twins
	}
	return []place{p} // A change has brought its bundle into the channel.
}

// fixTo describes the way from the files as they are to a later state.
func (s *state) fixTo(next *state) *finding.Fix {
	edits, _ := next.text() // A state is proved only if it has them.
	return &finding.Fix{
		Summary:  s.summaryTo(next),
		Edits:    edits,
		Jumps:    s.distinctJumpsTo(next),
		Restored: next.restored(),
	}
}

// summaryTo says in one sentence what a later state has changed.
func (s *state) summaryTo(next *state) string {
	var steps []string
	for i, c := range next.changes {
		if i < len(s.changes) {
			c.was = s.changes[i].now
		}
		if c.now.Replaces != c.was.Replaces {
			steps = append(steps, fmt.Sprintf("have %s replace %s", c.source.bundle, c.now.Replaces))
		}
		for _, name := range c.was.SkipsBeyond(c.now) {
			steps = append(steps, fmt.Sprintf("stop %s from skipping %s, which it replaces", c.source.bundle, name))
		}
		if added := c.now.SkipsBeyond(c.was); len(added) > 0 {
			steps = append(steps, fmt.Sprintf("add %s to the skips of %s", phrase.And(phrase.Few(added, 4)), c.source.bundle))
		}
		if c.now.SkipRange != c.was.SkipRange {
			steps = append(steps, fmt.Sprintf("give %s the skipRange %q", c.source.bundle, c.now.SkipRange))
		}
	}
	const most = 3
	if steps = group.Distinct(steps); len(steps) > most {
		steps = append(steps[:most-1], fmt.Sprintf("make %d more such edits", len(steps)-most+1))
	}
	return phrase.Capital(strings.Join(steps, "; ")) + "."
}

// restored returns the names of the releases that the files skip, and the state does not.
func (s *state) restored() []string {
	var names []string
	for _, c := range s.changes {
		names = append(names, c.was.SkipsBeyond(c.now)...)
	}
	return group.Distinct(names)
}
