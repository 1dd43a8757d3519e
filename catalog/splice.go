package catalog

import "slices"

// A Relink has an entry replace another release than it did.
type Relink struct {
	Entry    *Entry
	Replaces string
}

// Splice returns what puts a hotfix into the replaces chain, under the lowest entry that is newer.
// The hotfix is an entry that nothing replaces or skips. The result is nil if what that newer
// entry has replaced so far would not lead to the hotfix, or if that would claim a new jump.
// Every entry must have its bundle.
func (c *Channel) Splice(head, hotfix *Entry) []Relink {
	var above *Entry
	skipped := c.SkippedBy()
	for _, e := range c.descend(head) {
		if !e.Bundle.NewerThan(hotfix.Bundle) {
			break
		}
		above = e
	}
	if above == nil || skipped[above.Name] != nil {
		return nil
	}
	links := []Relink{{above, hotfix.Name}}

	// The hotfix may be the last of several, which hang from the chain together.
	branch := c.descend(hotfix)
	replacesIt := func(e *Entry) bool { return e.Replaces == above.Replaces }
	below, last := c.Entry(above.Replaces), branch[len(branch)-1]
	skipsIt := slices.Contains(hotfix.Skips, above.Replaces)
	switch {
	case above.Replaces == "" && !above.mayFollow(hotfix.Bundle):
		return nil
	case above.Replaces == "" || slices.ContainsFunc(branch, replacesIt):
		return links
	case skipsIt && below != nil && hotfix.Replaces == "": // It takes the place of what it skips.
		return append(links, Relink{hotfix, below.Replaces})
	case skipsIt:
		return links
	case below != nil && last.Replaces == "" && last.Bundle.NewerThan(below.Bundle):
		return append(links, Relink{last, below.Name})
	}
	return nil
}

// mayFollow reports whether the first entry of a chain has an edge from a lower bundle, or is a minor from it at most.
func (e *Entry) mayFollow(lower *Bundle) bool {
	from, to := lower.Version, e.Bundle.Version
	return e.EdgeFrom(lower) != "" || from.Major == to.Major && to.Minor-from.Minor <= 1
}

// descend follows replaces from an entry, until that names no entry or one that has been met.
func (c *Channel) descend(from *Entry) []*Entry {
	unmet := make(map[string]*Entry, len(c.Entries))
	for _, e := range c.Entries {
		unmet[e.Name] = e
	}
	var chain []*Entry
	for e := from; e != nil; e = unmet[e.Replaces] {
		chain = append(chain, e)
		delete(unmet, e.Name)
	}
	return chain
}
