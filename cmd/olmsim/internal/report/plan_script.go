package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/runbook"
)

const scriptHeader = `#
# This changes the cluster of kubectl's current context. Each step checks what it expects, and the
# script stops with the cause if that fails (exit 1) or if a person must act (exit 3). Run it again
# to go on from there. OLMSIM_TIMEOUT is the number of seconds that a wait may take; it is 900.
#
# The steps are at the end. What is in single quotes is meant as it stands, be it a $ or a backslash.
# shellcheck disable=SC2016,SC1003,SC1112
`

const askPerson = `
# ask_person LINE... says what only a person can do.
ask_person() {
  printf '%s\n' '' 'Stopped: this step is for a person.' "$@" 'Then run this script again.' >&2
  return 3
}
`

func bookOf(p *plan.Plan) runbook.Book {
	subject := runbook.Subject{Cluster: p.Clusters[0], V1: p.V1}
	for _, o := range p.Operators {
		if o.Bundle != nil {
			subject.Operators = append(subject.Operators, runbook.Operator{Namespace: o.Namespace, Package: o.Package, Bundle: o.Bundle.Name})
		}
	}
	return runbook.Write(subject, group.Map(p.Steps, func(s plan.Step) runbook.Action { return s.Action }))
}

// commandList joins commands so that each runs only if the one before has succeeded.
func commandList(commands []string) string {
	return strings.Join(group.Map(commands, Plain), " &&\n  ")
}

// PlanScript writes a plan as a script for a POSIX shell.
func PlanScript(out *bytes.Buffer, p *plan.Plan) {
	book := bookOf(p)
	// Each comment starts with a word of ours, so that none is a directive to shellcheck.
	fmt.Fprintf(out, "#!/bin/sh\n# Plan: %s\n%s", Plain(PlanHeadline(p)), scriptHeader)
	if book.Setup != "" {
		fmt.Fprintf(out, "\n%s\n", book.Setup)
	}
	if slices.ContainsFunc(book.Tasks, func(t runbook.Task) bool { return t.Check != "" }) {
		out.WriteString(askPerson)
	}
	if len(planNotes(p))+len(p.Warnings) > 0 {
		out.WriteString("\n")
	}
	for _, note := range planNotes(p) {
		fmt.Fprintf(out, "%s >&2\n", printLine("Note: "+within(p, note.Namespace, note.Headline)+" "+strings.Join(note.Lines, " ")))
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

func scriptTask(out *bytes.Buffer, task runbook.Task) {
	if task.Check != "" {
		fmt.Fprintf(out, "%s || ask_person \\\n  %s || exit\n", task.Check, instructionWords(task.ByPerson))
	}
	if len(task.Commands) > 0 {
		fmt.Fprintf(out, "%s || exit\n", commandList(task.Commands))
	}
	if len(task.Afterwards) > 0 {
		fmt.Fprintf(out, "printf '%%s\\n' 'For a person, unless it is done:' \\\n  %s\n", instructionWords(task.Afterwards))
	}
}

// instructionWords returns a shell word for each line of some instructions.
func instructionWords(instructions []runbook.Instruction) string {
	var lines []string
	for _, each := range instructions {
		lines = append(lines, "  "+each.Text)
		for _, line := range slices.Concat(each.Commands, each.Sample) {
			lines = append(lines, "      "+line)
		}
	}
	return strings.Join(group.Map(lines, shellText), " \\\n  ")
}

func shellText(text string) string { return shellescape.Quote(Plain(text)) }

func printLine(text string) string { return `printf '%s\n' ` + shellText(text) }
