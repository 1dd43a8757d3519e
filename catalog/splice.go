package catalog

import "slices"

// A Relink has an entry replace another release than it did.
type Relink struct {
	Entry    *Entry
	Replaces string
}

// Splice returns what puts a hotfix into the replaces chain, under the lowest entry that is newer.
// The hotfix is an entry that nothing replaces or skips. The result is nil if what that newer
// entry has replaced so far would not lead to the hotfix. Every entry must have its bundle.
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
	if above.Replaces == "" || slices.ContainsFunc(branch, replacesIt) {
		return links
	}
	below, last := c.Entry(above.Replaces), branch[len(branch)-1]
	switch {
	case below == nil || !last.Bundle.NewerThan(below.Bundle) && !slices.Contains(hotfix.Skips, below.Name):
		return nil
	case !slices.Contains(hotfix.Skips, below.Name) && last.Replaces == "":
		return append(links, Relink{last, below.Name})
	case !slices.Contains(hotfix.Skips, below.Name):
		return nil
	case hotfix.Replaces == "" && below.Replaces != "": // It takes the place of what it skips.
		return append(links, Relink{hotfix, below.Replaces})
	}
	return links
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
