package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
)

// Check is the report of a check, and how to show it. It has a method for each format.
type Check struct {
	*check.Report
	// Threshold is the least severity that fails the run.
	Threshold finding.Severity
	// Verbose lists the quiet findings, and all that was not checked.
	Verbose bool
	// ListsChanges gives each change a line, even where there is no finding.
	ListsChanges bool
	// Version is olmsim's.
	Version string
	// RepositoryPath returns a file's path from the root of its repository.
	RepositoryPath func(file string) string
	// Files has the text that the fixes edit.
	Files *patch.Files
}

// listed returns the findings that people read. A quiet one is among them if it fails the run and no other does.
func (c Check) listed() []finding.Finding {
	failureExplained := slices.ContainsFunc(c.Findings, func(f finding.Finding) bool { return !f.Quiet && f.Severity >= c.Threshold })
	return slices.DeleteFunc(slices.Clone(c.Findings), func(f finding.Finding) bool {
		explainsFailure := f.Severity >= c.Threshold && !failureExplained
		return f.Quiet && !c.Verbose && !explainsFailure
	})
}

// totals is one sentence that counts the findings.
func (c Check) totals() string {
	listed := c.listed()
	var counts []string
	for _, alike := range group.By(listed, func(f finding.Finding) finding.Severity { return f.Severity }) {
		counts = append(counts, phrase.Count(len(alike), alike[0].Severity.String()))
	}
	text := phrase.And(counts)
	quiet := len(c.Findings) - len(listed)
	switch {
	case len(listed) == 0 && quiet > 0:
		text = "Nothing to act on"
	case len(listed) == 0:
		text = "No findings"
	}
	if left := len(c.Left); left > 0 {
		text += fmt.Sprintf(" in the %d of %s that there was time for", c.Judged, phrase.Count(c.Judged+left, "package"))
	} else if c.Narrowed && c.Judged == 0 {
		text += phrase.If(len(c.Findings) == 0, ": the change bears on no package in these catalogs")
	} else if c.Narrowed {
		text += " in the " + phrase.Count(c.Judged, "package") + " that the change bears on"
	}
	if quiet > 0 {
		text += "; " + phrase.Count(quiet, "lesser finding") + " not listed"
	}
	if n := len(c.Existing); n > 0 {
		text += fmt.Sprintf("; %d that the base has too %s left out", n, phrase.Agree(n, "is", "are"))
	}
	if n := len(c.Suppressed); n > 0 {
		text += fmt.Sprintf("; %d suppressed", n)
	}
	return text + "."
}

// lastLine is the totals, what the rules lacked, and where to see more.
func (c Check) lastLine() string {
	if c.Verbose {
		return c.totals()
	}
	lacking := group.Distinct(group.Map(c.Unchecked, func(u check.Unchecked) string { return u.Lacking }))
	lacking = slices.DeleteFunc(lacking, func(what string) bool { return what == "" })
	line := c.totals()
	if len(lacking) > 0 {
		line += " Some rules lacked " + phrase.Or(lacking) + "."
	}
	if len(lacking) > 0 || len(c.listed()) < len(c.Findings) {
		line += " See -v."
	}
	return line
}

func uncheckedText(u check.Unchecked) string { return strings.Join(u.Rules, ", ") + ": " + u.Reason }
