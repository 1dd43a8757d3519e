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

// MarshalBinary implements encoding.BinaryMarshaler.
func (r Range) MarshalBinary() ([]byte, error) { return []byte(r.text), nil }

// UnmarshalBinary implements encoding.BinaryUnmarshaler. As with ParseRange, a bad range keeps its text.
func (r *Range) UnmarshalBinary(text []byte) error {
	if len(text) > 0 {
		*r, _ = ParseRange(string(text))
	}
	return nil
}

// Contains reports whether v is in the range. A pre-release is an ordinary version.
func (r Range) Contains(v semver.Version) bool { return r.contains != nil && r.contains(v) }

// plainBounds leaves out alternatives, and the odd operators that the library takes before a wildcard.
var plainBounds = regexp.MustCompile(`^ *(([<>!=]=? *)?\d[\w.+-]*( +|$))+$`)

// Span returns the bounds of a stretch of bundles, which are sorted oldest first, outside of which
// the range contains nothing. The range may leave out some bundles of the stretch too.
func (r Range) Span(sorted []*Bundle) (first, end int) {
	if r.contains == nil {
		return 0, 0
	}
	end = len(sorted)
	if !plainBounds.MatchString(r.text) {
		return 0, end
	}
	for bound := range strings.SplitSeq(r.text, " ") {
		within, err := semver.ParseRange(bound)
		if err != nil || !holdsVersion.MatchString(bound) {
			continue
		}
		rest := sorted[first:end]
		switch bound[0] {
		case '>':
			first += sort.Search(len(rest), func(i int) bool { return within(rest[i].Version) })
		case '<':
			end = first + sort.Search(len(rest), func(i int) bool { return !within(rest[i].Version) })
		}
	}
	return first, end
}

// Limits returns the indexes at which the range starts or ceases to contain some bundles, which are
// sorted oldest first.
func (r Range) Limits(sorted []*Bundle) []int {
	first, end := r.Span(sorted)
	holds := func(i int) bool { return first <= i && i < end && r.Contains(sorted[i].Version) }
	hasNoHoles := plainBounds.MatchString(r.text) && !strings.Contains(r.text, "!")
	if hasNoHoles && holds(first) && holds(end-1) {
		return []int{first, end}
	}
	var limits []int
	for i := first; i <= end; i++ {
		if holds(i) != holds(i-1) {
			limits = append(limits, i)
		}
	}
	return limits
}
