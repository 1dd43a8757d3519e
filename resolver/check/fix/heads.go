package fix

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
)

func compareEntries(a, b *catalog.Entry) int { return catalog.CompareBundles(a.Bundle, b.Bundle) }

// joinHeads leaves a channel with one head, if one of its heads is its highest version.
func (d *draft) joinHeads(ref channelRef) error {
	v := d.state().view(ref)
	if slices.ContainsFunc(v.Channel.Entries, func(e *catalog.Entry) bool { return e.Bundle == nil }) {
		return errors.New("the channel lists a bundle that the package lacks, so its versions cannot be compared")
	}
	heads := slices.SortedFunc(slices.Values(v.Channel.Heads()), compareEntries)
	if len(heads) == 0 {
		return errors.New("only the authors can tell which edge of a cycle is the wrong one")
	}
	head, others := heads[len(heads)-1], heads[:len(heads)-1]
	if len(others) == 0 {
		return nil
	}
	if highest := slices.MaxFunc(v.Channel.Entries, compareEntries); highest.Bundle.Version.GT(head.Bundle.Version) {
		return fmt.Errorf("no head is the channel's highest version, %s, so only the authors can tell which is meant", highest.Bundle.VersionString())
	}
	if next := others[len(others)-1]; next.Bundle.Version.EQ(head.Bundle.Version) {
		return fmt.Errorf("%s and %s are of one version, so only the authors can tell which is meant", next.Name, head.Name)
	}
	c := newChain(v, head.Name)
	for _, other := range slices.Backward(others) {
		other = c.Entry(other.Name)
		c.descendTo(other.Bundle)
		if !d.splice(c, other) {
			if err := d.supersede(c, other); err != nil {
				return err
			}
			continue
		}
		c = newChain(d.state().view(ref), head.Name)
	}
	return d.connect(ref, nil)
}

// A chain is the replaces chain from a channel's true head, as far down as it has been followed.
type chain struct {
	view
	entries []*catalog.Entry
	// next is what the last of them replaces, or nil if the channel has no such entry.
	next *catalog.Entry
	// passed has the names at which the chain ends: those that are skipped, and its own.
	passed map[string]*catalog.Entry
}

func newChain(v view, head string) *chain {
	return &chain{view: v, passed: v.Channel.SkippedBy(), next: v.Entry(head)}
}

// descendTo follows the chain for as long as it is no older than a bundle.
func (c *chain) descendTo(b *catalog.Bundle) {
	for c.next != nil && c.passed[c.next.Name] == nil && catalog.CompareBundles(c.next.Bundle, b) >= 0 {
		e := c.next
		c.entries, c.passed[e.Name], c.next = append(c.entries, e), e, c.Entry(e.Replaces)
	}
}

// splice puts a head that branches off the chain into it, so that users get that release on their way.
// It does not if the release was meant to be passed over, or the edges cannot be written.
func (d *draft) splice(c *chain, other *catalog.Entry) bool {
	last := c.entries[len(c.entries)-1]
	l := link{other.Name, last.Name, catalog.EdgeReplaces}
	if last.Replaces == "" || d.banned[l] || declares(last, other.Bundle, catalog.EdgeSkips) || other.Bundle.Deprecation != "" || d.wasSkipped(c.view, other) {
		return false
	}
	relinks := c.Channel.Splice(c.entries[0], other)
	isFixed := func(r catalog.Relink) bool { return d.checkEditable(c.place(r.Entry)) != nil }
	if len(relinks) == 0 || relinks[0].Entry != last || slices.ContainsFunc(relinks, isFixed) {
		return false
	}
	for _, r := range relinks {
		_ = d.edit(c.place(r.Entry), func(edges *load.Edges) { edges.Replaces = r.Replaces }) // Each can be edited.
	}
	d.links = append(d.links, l)
	return true
}

// wasSkipped reports whether an entry was skipped in the base's channel.
func (d *draft) wasSkipped(v view, e *catalog.Entry) bool {
	return slices.ContainsFunc(d.start.inBase(v.listing), func(pkg *catalog.Package) bool {
		c := pkg.Channel(v.Channel.Name)
		return c != nil && c.SkippedBy()[e.Name] != nil
	})
}

// supersede has an entry on the chain replace or skip another head.
func (d *draft) supersede(c *chain, other *catalog.Entry) error {
	b, last := other.Bundle, c.entries[len(c.entries)-1] // The head is among them.

	// Where the chain ends above the bundle, the missing edge is a replaces.
	if l := (link{b.Name, last.Name, catalog.EdgeReplaces}); c.next == nil && !d.banned[l] && !declares(last, b, catalog.EdgeSkips) {
		d.links, c.next = append(d.links, l), other
		return d.redirectReplaces(c.place(last), b)
	}
	declaresSkip := func(e *catalog.Entry) bool { return declares(e, b, catalog.EdgeSkips) }
	if d.start.input.Targets[c.target].Base != nil && d.start.isNew(c.place(other)) && !slices.ContainsFunc(c.entries, declaresSkip) {
		return fmt.Errorf("%s is new, and nobody would get it if it were skipped. It belongs in the replaces chain, under %s", b.Name, last.Name)
	}
	knowsOfIt := func(e *catalog.Entry) bool {
		return e.EdgeFrom(b) != "" || declares(e, b, catalog.EdgeReplaces, catalog.EdgeSkips, catalog.EdgeSkipRange)
	}
	// From the end, that is those that know of it and then the rest, each the nearest first.
	for _, e := range slices.Backward(slices.Concat(c.entries, group.Filter(c.entries, knowsOfIt))) {
		if l := (link{b.Name, e.Name, catalog.EdgeSkips}); !d.banned[l] {
			d.links = append(d.links, l)
			return d.add(c.view, option{to: e, kind: l.kind}, b)
		}
	}
	return fmt.Errorf("no release can take over from %s", b.Name)
}

// declares reports whether the CSV of an entry has an edge from a bundle, of one of some kinds.
func declares(e *catalog.Entry, from *catalog.Bundle, kinds ...catalog.EdgeKind) bool {
	csv := e.Bundle.CSV
	return csv != nil && slices.Contains(kinds, declaredBy(csv).On(e).EdgeFrom(from))
}

func declaredBy(csv *catalog.CSV) load.Edges {
	return load.Edges{Replaces: csv.Replaces, Skips: csv.Skips, SkipRange: csv.SkipRange}
}

// redirectReplaces has an entry replace a bundle. What it has replaced so far goes into its skips,
// since somebody may run that, unless it is the bundle's name mistyped.
func (d *draft) redirectReplaces(p place, b *catalog.Bundle) error {
	old := p.entry.Replaces
	isSlip := d.start.isSlip(p, b)
	keep := old != "" && !slices.Contains(p.entry.Skips, old) && !isSlip
	d.corrected[p.entry.Name] = d.corrected[p.entry.Name] || isSlip
	return d.edit(p, func(edges *load.Edges) {
		if edges.Replaces = b.Name; keep {
			edges.Skips = append(edges.Skips, old)
		}
	})
}

// isSlip reports whether an entry was meant to replace a bundle: it has that name mistyped, and no other is nearer.
func (s *subject) isSlip(p place, meant *catalog.Bundle) bool {
	name := p.entry.Replaces
	if name == "" || !misspells(name, meant, p.entry.Bundle) {
		return false
	}
	slips := levenshtein.ComputeDistance(name, meant.Name)
	isNearer := func(b *catalog.Bundle) bool {
		return b.Name == name || b.Name != p.entry.Name && levenshtein.ComputeDistance(name, b.Name) < slips
	}
	return !slices.ContainsFunc(s.bundles(p.listing), isNearer)
}

// misspells reports whether what a bundle replaces is a slip for the name of another, and not a release that is gone.
func misspells(name string, meant, replacer *catalog.Bundle) bool {
	const mostSlips, longest = 3, 253
	if len(name) > longest {
		return false
	}
	isNear := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(meant.Name)) <= mostSlips
	stem, text := catalog.SplitName(name)
	version, err := semver.Parse(text)
	switch ownStem, _ := catalog.SplitName(meant.Name); {
	case strings.TrimPrefix(name, "v") == meant.Version.String():
		return true
	case err != nil || version.GTE(replacer.Version) || stem != ownStem && isNear:
		return isNear
	}
	return version.String() == meant.Version.String()
}
