package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// Rule is one kind of check.
type Rule struct {
	ID string
	// Severity is the highest that its findings have.
	Severity Severity
	// Doc says what it finds.
	Doc string

	run func(*pass)
}

// Rules returns every rule.
func Rules() []*Rule {
	return []*Rule{
		invalidCatalog,
		channelHeads,
		channelCycle,
		invalidRange,
		invalidMinKubeVersion,
		invalidMaxOpenShiftVersion,

		stranded,
		unresolvable,
		channelDeadEnd,
		csvEdgeIgnored,
		installModeDropped,
		versionRegression,
		versionGap,
		deprecatedDefault,

		minKubeVersion,
		nativeAPI,
		apiNotServed,
		openShiftVersion,
		architecture,
		blockedUpgrade,

		nextCatalogGap,

		publishedBundleChanged,
		publishedBundleRemoved,
		channelRemoved,
		upgradePathLost,
	}
}

// Select returns the rules named in only, or all if it is empty, without those named in skip.
func Select(only, skip []string) ([]*Rule, error) {
	for _, id := range slices.Concat(only, skip) {
		if err := checkID(id); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(Rules(), func(r *Rule) bool {
		return len(only) > 0 && !slices.Contains(only, r.ID) || slices.Contains(skip, r.ID)
	}), nil
}

func checkID(id string) error {
	if known := group.Map(Rules(), func(r *Rule) string { return r.ID }); !slices.Contains(known, id) {
		return fmt.Errorf("unknown rule %q%s", id, phrase.DidYouMean(id, known))
	}
	return nil
}

// Severity says how sure the harm is. The zero value is none.
type Severity int

// The severities, least first.
const (
	Note    Severity = iota + 1 // worth knowing
	Warning                     // likely to break, or breaks for some
	Error                       // will break
)

var severityNames = []string{Note: "note", Warning: "warning", Error: "error"}

func (s Severity) String() string { return severityNames[s] }

// MarshalText implements encoding.TextMarshaler.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Severity) UnmarshalText(text []byte) error {
	if *s = Severity(max(slices.Index(severityNames, string(text)), 0)); *s == 0 {
		return fmt.Errorf("%q is not error, warning or note", text)
	}
	return nil
}
