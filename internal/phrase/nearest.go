package phrase

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxCompared bounds the quadratic edit distance. Kubernetes names are no longer.
const maxCompared = 253

// Nearest returns the known name that is most like name, or "" if none is known.
// A name that contains the other wins, since people drop prefixes and suffixes more often than
// they mistype.
func Nearest(name string, known []string) string {
	fold := func(s string) string { return strings.ToLower(s[:min(len(s), maxCompared)]) }
	name = fold(name)
	best, bestCost := "", 0
	for _, candidate := range known {
		folded := fold(candidate)
		cost := levenshtein.ComputeDistance(name, folded) * maxCompared
		if len(name) >= 3 && strings.Contains(folded, name) {
			cost = min(cost, maxCompared+len(folded)-len(name))
		}
		if best == "" || cost < bestCost {
			best, bestCost = candidate, cost
		}
	}
	return best
}

// DidYouMean returns a clause to append to a message about an unknown name.
func DidYouMean(name string, known []string) string {
	if near := Nearest(name, known); near != "" {
		return fmt.Sprintf("; the nearest is %q", near)
	}
	return ""
}

// Mistyped returns the one known name that name is surely a slip for, or "": it differs only in
// case, or by an edit or two that are few for its length.
func Mistyped(name string, known []string) string {
	allowed := min(2, len(name)/4)
	var near []string
	for _, candidate := range known {
		if len(name) <= maxCompared && levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)) <= allowed {
			near = append(near, candidate)
		}
	}
	if len(near) != 1 {
		return ""
	}
	return near[0]
}
