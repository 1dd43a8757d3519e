package catalog

import (
	"fmt"
	"regexp"
	"sort"
	"strings"

	"github.com/blang/semver/v4"
)

// Range is a set of versions in the syntax of OLM v0. The zero Range is empty.
type Range struct {
	text     string
	contains semver.Range
}

type rangeError struct{ text, cause string }

func (e *rangeError) Error() string {
	return fmt.Sprintf("%q is not a version range such as \">=1.2.0 <2.0.0\" (%s)", e.text, e.cause)
}

var holdsVersion = regexp.MustCompile(`\d\.`)

// ParseRange reads a range. On error the result is empty, and keeps its text.
func ParseRange(text string) (Range, error) {
	contains, err := semver.ParseRange(text)
	// The library takes an empty alternative, and returns a function that panics.
	for alternative := range strings.SplitSeq(text, "||") {
		if !holdsVersion.MatchString(alternative) {
			return Range{text: text}, &rangeError{text, "a version is missing"}
		}
	}
	if err != nil {
		cause := err.Error()
		return Range{text: text}, &rangeError{text, strings.TrimSpace(cause[strings.LastIndex(cause, ":")+1:])}
	}
	return Range{text, contains}, nil
}

func (r Range) String() string { return r.text }

// Contains reports whether v is in the range. A pre-release is an ordinary version.
func (r Range) Contains(v semver.Version) bool { return r.contains != nil && r.contains(v) }

// plainBounds leaves out alternatives, and the odd operators that the library takes before a wildcard.
var plainBounds = regexp.MustCompile(`^ *(([<>!=]=? *)?\d[\w.+-]*( +|$))+$`)

// narrow cuts entries, which are sorted by version, down to a stretch that holds all that the
// range contains. It keeps a long channel with a skipRange on every entry from costing the
// square of its length.
func (r Range) narrow(entries []*Entry) []*Entry {
	if r.contains == nil {
		return nil
	}
	if !plainBounds.MatchString(r.text) {
		return entries
	}
	for bound := range strings.SplitSeq(r.text, " ") {
		within, err := semver.ParseRange(bound)
		if err != nil || !holdsVersion.MatchString(bound) {
			continue
		}
		switch bound[0] {
		case '>':
			entries = entries[sort.Search(len(entries), func(i int) bool { return within(entries[i].Bundle.Version) }):]
		case '<':
			entries = entries[:sort.Search(len(entries), func(i int) bool { return !within(entries[i].Bundle.Version) })]
		}
	}
	return entries
}
