package finding

import (
	"fmt"
	"slices"
)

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
	i := slices.Index(severityNames, string(text))
	if i < int(Note) {
		return fmt.Errorf("%q is not error, warning or note", text)
	}
	*s = Severity(i)
	return nil
}
