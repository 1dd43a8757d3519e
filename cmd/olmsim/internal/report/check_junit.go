package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
)

// JUnit writes a test case for each finding, which fails from the threshold up, and one for
// each rule that found nothing, which is skipped if the rule lacked data.
func (c Check) JUnit(out *bytes.Buffer) {
	suite := junitSuite{Name: "olmsim check"}
	for _, rule := range c.Rules {
		found := false
		for _, f := range c.Findings {
			if f.Rule == rule.ID {
				suite.add(c.junitFinding(f))
				found = true
			}
		}
		whole := junitCase{Name: rule.ID, Class: rule.ID}
		if i := slices.IndexFunc(c.Unchecked, func(u check.Unchecked) bool { return slices.Contains(u.Rules, rule.ID) }); i >= 0 {
			whole.Skipped = &junitMessage{Message: Plain(c.Unchecked[i].Reason)}
		}
		if whole.Skipped != nil || !found {
			suite.add(whole)
		}
	}
	suite.write(out)
}

func (c Check) junitFinding(f finding.Finding) junitCase {
	name := Plain(strings.TrimSpace(f.Package + " " + f.Position.String()))
	text := Plain(fmt.Sprintf("%s: %s: %s", f.Position, f.Severity, f.Message))
	if f.Severity >= c.Threshold {
		return junitCase{Name: name, Class: f.Rule, Failure: &junitMessage{Plain(f.Message), text}}
	}
	return junitCase{Name: name, Class: f.Rule, Output: text}
}
