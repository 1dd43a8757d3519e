package runbook

import (
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
)

// Repairs is some remedies as commands for one POSIX shell. Like a Book, it can be run again from any point.
type Repairs struct {
	// Setup and Start are as in a Book.
	Setup string
	Start []string
	// Chapters has one for each remedy.
	Chapters []Chapter
}

// Chapter is the work of one remedy.
type Chapter struct {
	// Recovery, unless it is empty, is a command that prints why the Tasks must be left out, or nothing.
	Recovery string
	Tasks    []Task
	// End waits until the problem is gone.
	End string
}

// WriteRepairs returns the commands for some remedies, in order.
func WriteRepairs(procedures []Procedure) Repairs {
	var start writer
	repairs := Repairs{Start: []string{call("expect_cluster", "")}}
	var calls []string
	for _, p := range procedures {
		if !p.remedy.OfV1() { // An extension's namespace may be what is missing.
			repairs.Start = append(repairs.Start, start.inNamespace("expect_namespace", p.remedy.Namespace))
		}
		chapter := p.chapter()
		repairs.Chapters = append(repairs.Chapters, chapter)
		calls = slices.Concat(calls, []string{chapter.Recovery, chapter.End}, slices.Concat(group.Map(chapter.Tasks, Task.calls)...))
	}
	repairs.Start = start.orRefusal(Task{Commands: group.Distinct(repairs.Start)}).Commands
	repairs.Setup = setup(append(calls, repairs.Start...), nil)
	return repairs
}

// chapter takes no step at all if one of them has a name that cannot go into a command.
func (p Procedure) chapter() Chapter {
	w := &writer{actions: p.actions}
	var chapter Chapter
	if p.remedy.OfV1() {
		chapter.Recovery, chapter.End = p.chapterV1(w)
	} else {
		chapter.Recovery, chapter.End = p.recovery(w), p.end(w)
	}
	for w.at = range p.actions {
		chapter.Tasks = append(chapter.Tasks, w.task())
	}
	if w.unusable != "" {
		return Chapter{End: w.orRefusal(Task{}).Commands[0]}
	}
	return chapter
}

// operator returns the package of a problem that is over once that runs, or "" for any other problem.
func operator(p *problem.Problem) string {
	switch {
	case p == nil || p.Forecast != nil || p.Subscription == nil:
	case p.Failing != nil, p.Code == problem.OrphanConflict, p.Code == problem.CSVDeleted:
		return p.Subscription.Package
	}
	return ""
}

// recovery is left out where the remedy has more to do than to get its one operator running.
func (p Procedure) recovery(w *writer) string {
	r, pkg := p.remedy, operator(p.remedy.Problem)
	afterwards := slices.ContainsFunc(r.Edits, func(edit advice.Edit) bool {
		unlink, ok := edit.(advice.RemoveReplaces)
		return ok && unlink.Afterwards
	})
	if pkg == "" || r.Compound || afterwards {
		return ""
	}
	known := []string{r.Problem.Subscription.Current}
	for _, csv := range r.Before.Namespace(r.Namespace).CSVs {
		if csv.Bundle.Package == pkg {
			known = append(known, csv.Name())
		}
	}
	recovery := w.inNamespace("recovery", r.Namespace, append([]string{pkg}, group.Distinct(known)...)...)
	for _, action := range p.actions {
		// Where no CSV is in its way, the copy brings the operator back before the old Subscription is deleted.
		if renewal, ok := action.(renew); ok && len(r.DeletedCSVs()) == 0 {
			return renewal.unlessHalfDone(recovery)
		}
	}
	return recovery
}

// end expects a sound namespace, but for what the remedy is known to leave.
func (p Procedure) end(w *writer) string {
	r := p.remedy
	after := r.After.Namespace(r.Namespace)

	running := slices.Clone(p.returning)
	if sub := after.Subscription(operator(r.Problem)); sub != nil && after.CSV(sub.Installed) != nil {
		running = append(running, sub.Package)
	}
	var replaced, excused []string
	for _, pick := range r.Installs {
		if pick.From != nil && !after.Manual() {
			replaced = append(replaced, pick.From.Name)
		}
	}
	for _, csv := range after.CSVs {
		if csv.Fault.Cause != lifecycle.NoCause || after.Successor(&csv) != nil {
			excused = append(excused, csv.Name())
		}
	}
	for _, left := range r.Leaves {
		if left.Subscription != nil {
			excused = append(excused, left.Subscription.ObjectName())
		}
		if left.Code == problem.ResolutionFailed {
			excused = append(excused, "ResolutionFailed")
		}
	}
	list := func(names []string) string { return strings.Join(w.names(group.Distinct(names)...), " ") }
	return call("await_mended", r.Namespace, list(running), list(replaced), list(excused))
}
