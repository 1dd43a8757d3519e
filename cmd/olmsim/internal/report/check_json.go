package report

import (
	"bytes"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
)

type checkJSON struct {
	Findings   []findingJSON   `json:"findings"`
	Existing   []findingJSON   `json:"existing"`
	Suppressed []findingJSON   `json:"suppressed"`
	Unchecked  []uncheckedJSON `json:"unchecked"`
	Changes    []string        `json:"changes"`
}

type findingJSON struct {
	Rule     string           `json:"rule"`
	Severity finding.Severity `json:"severity"`
	Package  string           `json:"package"`
	Bundle   string           `json:"bundle"`
	Bundles  []string         `json:"bundles"`
	Channels []string         `json:"channels"`
	Message  string           `json:"message"`
	File     string           `json:"file"`
	Line     int              `json:"line"`
	Reason   string           `json:"reason,omitempty"`
	Quiet    bool             `json:"quiet,omitzero"`
	// Places has every place at which the finding holds, File and Line among them.
	Places []placeJSON `json:"places"`
	Fix    *fixJSON    `json:"fix,omitempty"`
	NoFix  string      `json:"noFix,omitempty"`
}

type placeJSON struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

type uncheckedJSON struct {
	Rules  []string `json:"rules"`
	Reason string   `json:"reason"`
}

// JSON writes all of a report, quiet findings included.
func (c Check) JSON(out *bytes.Buffer) {
	writeJSON(out, checkJSON{
		Findings:   findingsJSON(c.Findings),
		Existing:   findingsJSON(c.Existing),
		Suppressed: findingsJSON(c.Suppressed),
		Unchecked:  group.Map(c.Unchecked, func(u check.Unchecked) uncheckedJSON { return uncheckedJSON{u.Rules, u.Reason} }),
		Changes:    c.Changes,
	})
}

func findingsJSON(findings []finding.Finding) []findingJSON {
	return group.Map(findings, func(f finding.Finding) findingJSON {
		var places []placeJSON
		for _, o := range f.Occurrences {
			places = append(places, placeJSON(o.Position))
		}
		if len(places) == 0 {
			places = append(places, placeJSON(f.Position))
		}
		return findingJSON{
			Rule: f.Rule, Severity: f.Severity, Package: f.Package,
			Bundle: f.Bundle, Bundles: f.Bundles, Channels: f.Channels,
			Message: f.Message, File: f.Position.File, Line: f.Position.Line,
			Reason: f.Reason, Quiet: f.Quiet, Places: group.Distinct(places),
			Fix: fixJSONOf(f.Fix), NoFix: f.NoFix,
		}
	})
}

type ruleJSON struct {
	ID       string           `json:"id"`
	Severity finding.Severity `json:"severity"`
	Doc      string           `json:"doc"`
}

// RulesJSON lists rules as JSON.
func RulesJSON(out *bytes.Buffer, rules []*check.Rule) {
	writeJSON(out, struct {
		Rules []ruleJSON `json:"rules"`
	}{group.Map(rules, func(r *check.Rule) ruleJSON { return ruleJSON{r.ID, r.Severity, r.Doc} })})
}
