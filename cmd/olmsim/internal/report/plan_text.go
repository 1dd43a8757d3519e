package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/plan"
)

// PlanText writes a plan for people: the answer, what stands in the way, the steps, and what is known.
func PlanText(page *Page, p *plan.Plan) {
	page.headline(PlanHeadline(p), p.Feasible && !p.LeavesError())
	if !p.Feasible {
		page.planNotes(p)
	}
	page.steps(p)
	if p.Feasible {
		page.planNotes(p)
	}
	for _, each := range untoldProblems(p) {
		each.Lines = slices.Concat([]string{within(p, each.Namespace, each.Lines[0])}, each.Lines[1:])
		page.problem(each.Problem)
	}
	page.gap()
	page.operators(p)
	page.gap()
	for _, warning := range slices.Concat(p.Warnings, hopWarnings(p)) {
		page.row(yellow, "Warning: ", plain, warning+fullStop(warning))
	}
	page.gap()
	page.unchecked(planUnchecked(p))
	page.trimGap()
}

func (p *Page) planNotes(pl *plan.Plan) {
	for _, note := range pl.Explanation {
		p.gap()
		p.text(yellow, within(pl, note.Namespace, note.Headline))
		p.sentences(note.Sentences())
		for _, remedy := range note.Remedies {
			p.remedy("  "+remedyLead(remedy)+": ", remedy)
		}
	}
}

func (p *Page) steps(pl *plan.Plan) {
	digits := len(fmt.Sprint(len(pl.Steps)))
	for i := 0; i < len(pl.Steps); i++ {
		s := pl.Steps[i]
		if i == 0 || s.Stage != pl.Steps[i-1].Stage {
			if p.gap(); len(pl.Clusters) > 1 {
				p.text(bold, "On "+pl.Clusters[s.Stage].String())
			}
		}
		lead := fmt.Sprintf("  %*d. ", digits, i+1)
		title := within(pl, s.Namespace, fmt.Sprintf("Round %d, %s:", s.Round, approval(pl, s)))
		switch run := likeRounds(pl.Steps[i:]); {
		case s.Kind != plan.Round:
			p.row(plain, lead, plain, within(pl, s.Namespace, s.Text))
		case len(run) >= shortestFold:
			h, versions := s.Hops[0], group.Map(run, func(s plan.Step) string { return s.Hops[0].Bundle.VersionString() })
			p.row(plain, lead, plain, within(pl, s.Namespace, fmt.Sprintf("Rounds %d to %d, each %s: %s %s → %s (%s)", s.Round, s.Round+len(run)-1,
				approval(pl, s), h.Bundle.Package, h.From.VersionString(), strings.Join(versions, " → "), h.Channel)))
			i += len(run) - 1
		case len(s.Hops) == 1:
			p.row(plain, lead, plain, title+" "+hopText(pl, s.Hops[0]))
		default:
			p.row(plain, lead, plain, title)
			for _, hop := range s.Hops {
				p.row(plain, strings.Repeat(" ", len(lead)+2), plain, hopText(pl, hop))
			}
		}
	}
}

// likeRounds returns the first steps, for as long as each is one more plain upgrade of the same operator.
func likeRounds(steps []plan.Step) []plan.Step {
	first := steps[0]
	end := slices.IndexFunc(steps, func(s plan.Step) bool {
		return len(s.Hops) != 1 || s.Hops[0].From == nil || s.Hops[0].Pinned || s.Namespace != first.Namespace || s.NeedsApproval != first.NeedsApproval ||
			s.Hops[0].Bundle.Package != first.Hops[0].Bundle.Package || s.Hops[0].Channel != first.Hops[0].Channel
	})
	if end < 0 {
		return steps
	}
	return steps[:end]
}

func (p *Page) operators(pl *plan.Plan) {
	if len(pl.Operators) == 0 {
		p.text(plain, "Nothing is subscribed or installed.")
		return
	}
	p.table(operatorTable(pl), faintHeader)
	if legend := markLegend(pl); legend != "" {
		p.text(faint, "  "+legend)
	}
}
