package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// Channel is a named upgrade graph over some of a package's bundles.
type Channel struct {
	Name    string
	Entries []*Entry
	// LeftOut has the bundle directories that name the channel, and that its head does not lead back to.
	LeftOut []*Bundle
	// Deprecation is the message from olm.deprecations, or empty.
	Deprecation string
	Position    Position
}

// Entry is a bundle's place in one channel: the edges that lead to it.
type Entry struct {
	Name      string
	Replaces  string
	Skips     []string
	SkipRange Range
	Bundle    *Bundle `cbor:"-"`
	Position  Position
	// Lines tells where in the file of Position each edge is written.
	Lines EdgeLines
	// Origin tells what kind of text that is.
	Origin Origin
}

// Origin is where the edges of an entry come from.
type Origin int

// The origins.
const (
	OriginChannel        Origin = iota // an olm.channel object, in a catalog or a template
	OriginCSV                          // the CSV of a bundle directory
	OriginSemverMode                   // the order of the versions, and the CSV's olm.skipRange
	OriginReleaseConfig                // the release-config.yaml of a bundle directory
	OriginSemverTemplate               // the lists of a semver template
	OriginSubstitution                 // the substitutions of a template
	OriginPlacement                    // whoever has asked for the bundle to be added
)

// EdgeLines has the lines of an entry's fields. One is 0 where the field is absent or implied.
type EdgeLines struct{ Replaces, Skips, SkipRange int }

// Entry returns the entry with the given name, or nil.
func (c *Channel) Entry(name string) *Entry {
	if i := slices.IndexFunc(c.Entries, func(e *Entry) bool { return e.Name == name }); i >= 0 {
		return c.Entries[i]
	}
	return nil
}

// Heads returns the entries that no entry replaces or skips. A sound channel has exactly one.
// A skipRange plays no part.
func (c *Channel) Heads() []*Entry {
	superseded := c.SkippedBy()
	for _, e := range c.Entries {
		superseded[e.Replaces] = e
	}
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e *Entry) bool { return superseded[e.Name] != nil })
}

// SkippedBy maps each name in a skips list to an entry that lists it.
func (c *Channel) SkippedBy() map[string]*Entry {
	skipped := map[string]*Entry{}
	for _, e := range c.Entries {
		for _, name := range e.Skips {
			skipped[name] = e
		}
	}
	return skipped
}

// Walk follows replaces from the head for as long as it names an entry. Where the channel has no
// single head, or the walk meets itself, it returns the fault and the entries up to there.
func (c *Channel) Walk() ([]*Entry, *Fault) {
	heads := c.Heads()
	if len(heads) != 1 {
		return nil, c.headsFault(heads)
	}
	byName := make(map[string]*Entry, len(c.Entries))
	for _, e := range c.Entries {
		byName[e.Name] = e
	}
	var walk []*Entry
	step := map[*Entry]int{}
	for e := heads[0]; e != nil; e = byName[e.Replaces] {
		if first, seen := step[e]; seen {
			last := walk[len(walk)-1]
			message := fmt.Sprintf("channel %s has a cycle in its replaces chain, through %s", c.Name, listEntries(walk[first:]))
			return walk, &Fault{Kind: FaultCycle, Position: last.Position, Bundle: last.Name, Message: message}
		}
		step[e] = len(walk)
		walk = append(walk, e)
	}
	return walk, nil
}

// Chain returns the entries that OLM v0 chooses from, best first: the walk from the head without
// the entries that any entry skips. Version numbers play no part.
func (c *Channel) Chain() ([]*Entry, *Fault) {
	walk, fault := c.Walk()
	skipped := c.SkippedBy()
	return slices.DeleteFunc(walk, func(e *Entry) bool { return skipped[e.Name] != nil }), fault
}

func (c *Channel) headsFault(heads []*Entry) *Fault {
	fault := &Fault{Kind: FaultHeads, Position: c.Position}
	switch {
	case len(c.Entries) == 0:
		fault.Kind, fault.Message = FaultInvalid, fmt.Sprintf("channel %s has no entries", c.Name)
	case len(heads) == 0:
		fault.Message = fmt.Sprintf("channel %s has no head: every entry is replaced or skipped, so its edges form a cycle", c.Name)
	default:
		fault.Message = fmt.Sprintf("channel %s has %d heads, %s: all but one must be replaced or skipped", c.Name, len(heads), listEntries(heads))
		fault.Detail = "nothing replaces or skips " + strings.Join(strayHeads(heads), ", ")
		if slices.ContainsFunc(c.Edges(), func(e Edge) bool { return e.Kind == EdgeSkipRange && slices.Contains(heads, e.From) }) {
			fault.Message += ", and a skipRange does not count"
		}
		if e := c.danglingEntry(); e != nil {
			fault.Message += fmt.Sprintf("; %s replaces %s, which is not in the channel", e.Name, e.Replaces)
		}
	}
	return fault
}

// strayHeads names all but the highest, which is most likely the one that was meant.
func strayHeads(heads []*Entry) []string {
	heads = slices.Clone(heads)
	if !slices.ContainsFunc(heads, func(e *Entry) bool { return e.Bundle == nil }) {
		slices.SortFunc(heads, func(a, b *Entry) int { return CompareBundles(a.Bundle, b.Bundle) })
		heads = heads[:len(heads)-1]
	}
	return entryNames(heads)
}

// danglingEntry returns the highest entry that replaces a name which the channel lacks, or nil.
// The lowest entry does not count, since what it replaces may well have been pruned.
func (c *Channel) danglingEntry() *Entry {
	entries := slices.DeleteFunc(slices.Clone(c.Entries), func(e *Entry) bool { return e.Bundle == nil })
	slices.SortFunc(entries, func(a, b *Entry) int { return CompareBundles(b.Bundle, a.Bundle) })
	listed := map[string]bool{"": true}
	for _, e := range c.Entries {
		listed[e.Name] = true
	}
	for _, e := range entries[:max(len(entries)-1, 0)] {
		if !listed[e.Replaces] {
			return e
		}
	}
	return nil
}

func entryNames(entries []*Entry) []string {
	return group.Map(entries, func(e *Entry) string { return e.Name })
}

func listEntries(entries []*Entry) string { return phrase.And(phrase.Few(entryNames(entries), 6)) }

// FaultAsStartingCSV returns why OLM cannot start a subscription with the entry, or nil.
// OLM ranks that one entry as a channel, which then has no head if the entry supersedes itself.
func (e *Entry) FaultAsStartingCSV() *Fault {
	if e.Replaces != e.Name && !slices.Contains(e.Skips, e.Name) {
		return nil
	}
	return &Fault{Position: e.Position, Bundle: e.Name, Message: e.Name + " replaces or skips itself, so OLM cannot take it as a startingCSV"}
}
