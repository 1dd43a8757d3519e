// Package finding has the values in which checks, plans and diagnoses say that something is wrong.
package finding

import (
	"cmp"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Finding is one cause of trouble.
type Finding struct {
	Rule     string
	Severity Severity
	Package  string
	// Bundle is the newest of Bundles, or empty. On an edge, these are the bundles that it leads to.
	Bundle   string
	Bundles  []string
	Channels []string
	// Message says what will happen to whom, and how to fix it.
	Message  string
	Position catalog.Position
	// Reason is that of the suppression, for a suppressed finding.
	Reason string
	// Quiet is set for a finding that is counted and not listed where people read. It is about releases
	// that nobody can still be sent to, is a matter of style, or repeats another finding.
	Quiet bool
	// Occurrences has each of the things that the finding stands for.
	Occurrences []Occurrence
	// Fix is nil where none is known. NoFix then says why, if a fix was looked for.
	// A fix depends on the text of the sources, so check.Run sets neither.
	Fix   *Fix
	NoFix string
}

// Occurrence is one place at which a finding holds. Its fields are empty where they do not apply.
type Occurrence struct {
	// Target is an index into the targets of the check.
	Target  int
	Channel string
	// Bundle is where an edge leads, if From is set.
	Bundle, From *catalog.Bundle
	Cluster      *cluster.Cluster
	Position     catalog.Position
}

// Compare orders findings by severity, most severe first, and then by package and position.
func Compare(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(b.Severity, a.Severity),
		cmp.Compare(a.Package, b.Package),
		cmp.Compare(a.Position.File, b.Position.File),
		cmp.Compare(a.Position.Line, b.Position.Line),
	)
}
