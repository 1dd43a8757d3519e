package mirror

import (
	"cmp"
	"fmt"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/plan"
)

// checkWhole says what goes wrong for a cluster on any mirror. The comparison of plans shows nothing there.
func (c *checker) checkWhole(s Subject) {
	const notTheCause = "the mirror is not the cause"
	before := len(c.found)
	for _, op := range group.Filter(s.Plan.Operators, s.isStrandedAnyway) {
		h := harm{Finding: finding.Finding{Rule: check.ImageSetStranded, Severity: finding.Warning, Package: op.Package, NoFix: notTheCause}, stage: s.Plan.Furthest}
		h.Message = fmt.Sprintf("%s is stranded even with the whole catalogs: %s.", s.subject(op, cmp.Or(catalog.NameOf(op.Bundle), op.Package), h.stage), op.Stop)
		h.Position = c.placeOf(s, h)
		c.reportOf(s, h.Finding)
	}
	f := finding.Finding{Position: c.Set.Place.Position, NoFix: notTheCause}
	switch {
	case s.Plan.Furthest < len(s.Input.Stages)-1:
		f.Rule, f.Severity = check.ImageSetBlockedUpgrade, finding.Error
		f.Message = fmt.Sprintf("The cluster does not get past %s even with the whole catalogs, so the set is checked only that far.%s",
			s.Plan.Clusters[s.Plan.Furthest], firstCause(s.Plan))
		c.reportOf(s, f)
	case !s.Plan.Feasible && len(c.found) == before:
		f.Rule, f.Severity = check.ImageSetUnchecked, finding.Warning
		f.Message = fmt.Sprintf("The operators do not settle even with the whole catalogs, so the set is checked only for the steps that can be taken.%s",
			firstCause(s.Plan))
		c.reportOf(s, f)
	}
}

func (c *checker) reportOf(s Subject, f finding.Finding) {
	c.reportOnce(cause{cluster: s.Cluster, detail: f.Message}, f).clusters = []*Cluster{s.Cluster}
}

// isStrandedAnyway reports whether an operator ends with no channel, or behind its head with no edge that leads on.
func (s Subject) isStrandedAnyway(op *plan.Operator) bool {
	if _, asked := s.channelsOf(op); !asked || op.Head == nil {
		return asked
	}
	return op.Stranded && op.Head.NewerThan(op.Bundle)
}

func firstCause(p *plan.Plan) string {
	if len(p.Explanation) == 0 {
		return ""
	}
	note := p.Explanation[0]
	return " " + note.Headline + phrase.If(len(note.Lines) > 0, " "+cmp.Or(note.Lines...))
}
