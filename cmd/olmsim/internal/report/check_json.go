package report

import (
	"bytes"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
)

type checkJSON struct {
	Findings   []findingJSON   `json:"findings"`
	Existing   []findingJSON   `json:"existing"`
	Suppressed []findingJSON   `json:"suppressed"`
	Unchecked  []uncheckedJSON `json:"unchecked"`
	Changes    []string        `json:"changes"`
}

type findingJSON struct {
	Rule     string         `json:"rule"`
	Severity check.Severity `json:"severity"`
	Package  string         `json:"package"`
	Bundle   string         `json:"bundle"`
	Bundles  []string       `json:"bundles"`
	Channels []string       `json:"channels"`
	Message  string         `json:"message"`
	File     string         `json:"file"`
	Line     int            `json:"line"`
	Reason   string         `json:"reason,omitempty"`
}

type uncheckedJSON struct {
	Rules  []string `json:"rules"`
	Reason string   `json:"reason"`
}

// CheckJSON writes a report as JSON.
func CheckJSON(out *bytes.Buffer, r *check.Report) {
	writeJSON(out, checkJSON{
		findingsJSON(r.Findings), findingsJSON(r.Existing), findingsJSON(r.Suppressed),
		group.Map(r.Unchecked, func(u check.Unchecked) uncheckedJSON { return uncheckedJSON(u) }), r.Changes,
	})
}

func findingsJSON(findings []check.Finding) []findingJSON {
	return group.Map(findings, func(f check.Finding) findingJSON {
		return findingJSON{f.Rule, f.Severity, f.Package, f.Bundle, f.Bundles, f.Channels, f.Message, f.Position.File, f.Position.Line, f.Reason}
	})
}

type ruleJSON struct {
	ID       string         `json:"id"`
	Severity check.Severity `json:"severity"`
	Doc      string         `json:"doc"`
}

// RulesJSON lists rules as JSON.
func RulesJSON(out *bytes.Buffer, rules []*check.Rule) {
	writeJSON(out, struct {
		Rules []ruleJSON `json:"rules"`
	}{group.Map(rules, func(r *check.Rule) ruleJSON { return ruleJSON{r.ID, r.Severity, r.Doc} })})
}
