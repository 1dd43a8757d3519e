package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/runbook"
)

func bookOf(p *plan.Plan) runbook.Book {
	subject := runbook.Subject{Cluster: p.Clusters[0], OLM: p.OLM}
	for _, o := range p.Operators {
		if o.Bundle != nil {
			subject.Operators = append(subject.Operators, runbook.Operator{Namespace: o.Namespace, Package: o.Package, Bundle: o.Bundle.Name})
		}
	}
	return runbook.Write(subject, group.Map(p.Steps, func(s plan.Step) runbook.Action { return s.Action }))
}

// PlanScript writes a plan as a script for a POSIX shell.
func PlanScript(out *bytes.Buffer, p *plan.Plan) {
	book := bookOf(p)
	scriptStart(out, "Plan: "+PlanHeadline(p), book.Setup, book.Tasks)
	if len(planNotes(p))+len(p.Warnings) > 0 {
		out.WriteString("\n")
	}
	for _, note := range planNotes(p) {
		fmt.Fprintf(out, "%s >&2\n", printLine("Note: "+within(p, note.Namespace, note.Headline)+" "+strings.Join(note.Sentences(), " ")))
	}
	for _, warning := range p.Warnings {
		fmt.Fprintf(out, "%s >&2\n", printLine("Warning: "+warning+fullStop(warning)))
	}
	if items := planUnchecked(p); len(items) > 0 {
		fmt.Fprintf(out, "\n%s >&2\n", printLine("Not checked: "+strings.Join(items, "; ")+"."))
	}
	if len(book.Start) > 0 {
		fmt.Fprintf(out, "\n%s || exit\n", commandList(book.Start))
	}
	for i, s := range p.Steps {
		fmt.Fprintf(out, "\n%s\n", printLine(fmt.Sprintf("Step %d of %d: %s", i+1, len(p.Steps), within(p, s.Namespace, stepTitle(s)))))
		scriptTask(out, book.Tasks[i])
	}
	if p.Feasible && errorsLeft(p) == 0 {
		fmt.Fprintf(out, "\n%s\n", printLine("Done."))
	} else {
		fmt.Fprintf(out, "\n%s >&2\nfalse\n", printLine("Stopped: no further step can be taken. "+PlanHeadline(p)))
	}
}

// stepTitle completes the text of a round with its bundles.
func stepTitle(s plan.Step) string {
	if len(s.Hops) == 0 {
		return s.Text
	}
	return s.Text + " " + phrase.And(group.Map(s.Hops, func(h plan.Hop) string { return h.Bundle.Name }))
}
