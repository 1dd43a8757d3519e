// Package finding words the obstacles to an install or an upgrade, for package check and for the engines that cannot import it.
package finding

import "github.com/olmsim/olmsim/catalog"

// Finding is the obstacles that share a cause, in words.
type Finding struct {
	Rule     string
	Severity Severity
	Message  string
	Position catalog.Position
}

// Severity has the values of check.Severity.
type Severity int

// The severities, least first.
const (
	Note Severity = iota + 1
	Warning
	Error
)
