package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/resolver/check"
)

// CheckJUnit writes a test case for each finding, which fails from the threshold up, and one for
// each rule that found nothing, which is skipped if the rule lacked data.
func CheckJUnit(out *bytes.Buffer, r *check.Report, threshold check.Severity) {
	suite := junitSuite{Name: "olmsim check"}
	for _, rule := range r.Rules {
		before := suite.Tests
		for _, f := range r.Findings {
			if f.Rule != rule.ID {
				continue
			}
			text := Plain(fmt.Sprintf("%s: %s: %s", f.Position, f.Severity, f.Message))
			c := junitCase{Name: Plain(strings.TrimSpace(f.Package + " " + f.Position.String())), Class: rule.ID, Output: text}
			if f.Severity >= threshold {
				c.Failure, c.Output = &junitMessage{Plain(f.Message), text}, ""
			}
			suite.add(c)
		}
		c := junitCase{Name: rule.ID, Class: rule.ID}
		if i := slices.IndexFunc(r.Unchecked, func(u check.Unchecked) bool { return slices.Contains(u.Rules, rule.ID) }); i >= 0 {
			c.Skipped = &junitMessage{Message: Plain(r.Unchecked[i].Reason)}
		}
		if c.Skipped != nil || suite.Tests == before {
			suite.add(c)
		}
	}
	suite.write(out)
}
