package index

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// Validate applies operator-registry's rule to a channel: from the one head, replaces must reach
// every entry that is not skipped. Unlike OLM, it stops at the first skipped entry.
// With a warning the catalog is served, and OLM fails on this channel.
func Validate(c *catalog.Channel) (faults, warnings []catalog.Fault) {
	walk, fault := c.Walk()
	skipped := c.SkippedBy()
	if cut := slices.IndexFunc(walk, func(e *catalog.Entry) bool { return skipped[e.Name] != nil }); cut >= 0 {
		walk = walk[:cut]
		if fault != nil {
			warnings = append(warnings, *fault)
		}
	} else if fault != nil {
		return []catalog.Fault{*fault}, nil
	}
	reached := map[*catalog.Entry]bool{}
	for _, e := range walk {
		reached[e] = true
	}
	for _, e := range c.Entries {
		if !reached[e] && skipped[e.Name] == nil {
			message := fmt.Sprintf("%s is stranded in channel %s: no entry skips it, and the replaces chain from the head ends at %s",
				e.Name, c.Name, walk[len(walk)-1].Name)
			faults = append(faults, catalog.Fault{Position: e.Position, Bundle: e.Name, Message: message, Detail: "stranded"})
		}
	}
	return faults, warnings
}
