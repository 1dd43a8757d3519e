// Package phrase builds the small pieces of English that messages share.
package phrase

import (
	"fmt"
	"slices"
	"strings"
)

// And joins items as "a, b and c".
func And(items []string) string { return join(items, " and ") }

// Or joins items as "a, b or c".
func Or(items []string) string { return join(items, " or ") }

func join(items []string, last string) string {
	n := len(items)
	if n < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:n-1], ", ") + last + items[n-1]
}

// Few shortens items to at most limit, of which the last counts the rest.
func Few(items []string, limit int) []string {
	if len(items) <= limit {
		return items
	}
	return append(items[:limit-1:limit-1], fmt.Sprintf("%d more", len(items)-limit+1))
}

// Count gives "1 bundle" or "2 bundles".
func Count(n int, noun string) string {
	return fmt.Sprintf("%d %s", n, Agree(n, noun, noun+"s"))
}

// Agree picks the form that goes with n things.
func Agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// OneLine collapses every run of white space, so that a catalog's prose fits in a sentence.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// Ends shortens items to at most limit by leaving out the middle.
func Ends(items []string, limit int) []string {
	if len(items) <= limit {
		return items
	}
	half := (limit - 1) / 2
	return slices.Concat(items[:half], []string{fmt.Sprintf("(%d more)", len(items)-2*half)}, items[len(items)-half:])
}

// If returns text where it applies, and otherwise nothing.
func If(applies bool, text string) string {
	if applies {
		return text
	}
	return ""
}

// Capital starts a sentence with a word of our own. A name must keep its case.
func Capital(s string) string {
	if s == "" {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// Edges lists what a channel's entry declares. It is empty if that is nothing.
func Edges(replaces string, skips []string, skipRange string) string {
	var parts []string
	if replaces != "" {
		parts = append(parts, "replaces "+replaces)
	}
	if len(skips) > 0 {
		parts = append(parts, "skips "+strings.Join(skips, ", "))
	}
	if skipRange != "" {
		parts = append(parts, "skipRange "+skipRange)
	}
	return strings.Join(parts, "; ")
}
