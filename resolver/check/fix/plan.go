package fix

import (
	"errors"
	"slices"

	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/finding"
)

// Plan is fixes that can be made together.
type Plan struct {
	// Summaries has that of each fix.
	Summaries []string
	Edits     []patch.Edit
	Jumps     []finding.Jump
	// Restored is as in a Fix.
	Restored []string
	// Mended counts the findings that they remove.
	Mended int
	// Unmended has the findings for which no edit is safe, each with the reason.
	Unmended []finding.Finding
	// Unasked has the rules whose warnings may have a fix, and were not named.
	Unasked []string
}

// Plan mends all that is Wanted and can be, one fix on top of another. That includes what a fix brings to light,
// so nothing is left for a second run. Fixes that findings come with are taken as they are.
func (m *Mender) Plan(findings []finding.Finding) (Plan, error) {
	unasked := group.Filter(findings, func(f finding.Finding) bool { return !m.Wanted(f) && !f.Quiet && (m.mayMend(f) || f.Fix != nil) })
	findings = group.Filter(findings, m.Wanted)
	plans, err := group.Parallel(m.Packages(findings), func(name string) (Plan, error) {
		return interrupt.Run(func() Plan { return m.planPackage(name) })
	})
	all := Plan{Unasked: group.Distinct(group.Map(unasked, func(f finding.Finding) string { return f.Rule }))}
	for _, p := range plans {
		all.add(p)
	}
	overlaps := func(e patch.Edit) bool {
		return slices.ContainsFunc(all.Edits, func(taken patch.Edit) bool { return patch.Overlap(e, taken) })
	}
	for _, f := range findings {
		if f.Fix != nil && !slices.ContainsFunc(f.Fix.Edits, overlaps) {
			all.add(Plan{Summaries: []string{f.Fix.Summary}, Edits: f.Fix.Edits, Jumps: f.Fix.Jumps, Mended: 1})
		} else if f.NoFix != "" {
			all.Unmended = append(all.Unmended, f)
		}
	}
	return all, err
}

func (p *Plan) add(more Plan) {
	p.Summaries = append(p.Summaries, more.Summaries...)
	p.Edits = append(p.Edits, more.Edits...)
	p.Jumps = append(p.Jumps, more.Jumps...)
	p.Restored = append(p.Restored, more.Restored...)
	p.Mended += more.Mended
	p.Unmended = append(p.Unmended, more.Unmended...)
}

func (m *Mender) planPackage(name string) Plan {
	var plan Plan
	start := m.newState(name)
	now := start
	for before := (*state)(nil); now != before; {
		before, plan.Unmended = now, nil
		for _, f := range before.open() {
			if !now.has(f) {
				continue
			}
			next, err := now.mend(f)
			if err == nil {
				plan.Summaries = append(plan.Summaries, now.summaryTo(next))
				plan.Mended += len(slices.DeleteFunc(now.open(), next.has))
				now = next
			} else if !errors.Is(err, errNoEdgeAtFault) {
				f.NoFix = err.Error()
				plan.Unmended = append(plan.Unmended, f)
			}
		}
	}
	plan.Edits, _ = now.text() // Each step has made sure of them.
	plan.Jumps, plan.Restored = start.distinctJumpsTo(now), now.restored()
	return plan
}
