package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/runbook"
)

const howToPaste = `Paste these functions into bash (not zsh), and then each step. The functions change
nothing until a step calls them. A step checks what it expects, and stops with the cause; go on only
once it has ended without a stop. It is safe to paste a step again.`

// PlanMarkdown writes a plan as a runbook.
func PlanMarkdown(out *bytes.Buffer, p *plan.Plan) {
	fmt.Fprintf(out, "# Upgrade runbook\n\n**%s**\n", markdown(PlanHeadline(p)))
	if len(planNotes(p))+len(p.Warnings) > 0 {
		out.WriteString("\n## Read first\n\n")
	}
	for _, note := range planNotes(p) {
		fmt.Fprintf(out, "- **%s** %s\n", markdown(within(p, note.Namespace, note.Headline)), markdown(strings.Join(note.Sentences(), " ")))
		for _, remedy := range note.Remedies {
			fmt.Fprintf(out, "  - %s: %s\n", remedyLead(remedy), markdown(remedy.TextWithLosses()))
			codeBlock(out, "    ", strings.Split(commandList(remedy.Procedure.Links()), "\n")...)
		}
	}
	for _, warning := range p.Warnings {
		fmt.Fprintf(out, "- Warning: %s\n", markdown(warning+fullStop(warning)))
	}
	book := bookOf(p)
	if book.Setup != "" {
		out.WriteString("\n## Before you start\n\n" + howToPaste + "\n\n<details><summary>The functions</summary>\n")
		codeBlock(out, "", strings.Split(book.Setup, "\n")...)
		out.WriteString("\n</details>\n\nCheck that kubectl's context is the cluster that the plan is for")
		unnamed := slices.ContainsFunc(p.Operators, func(o *plan.Operator) bool { return o.Namespace == "" })
		out.WriteString(phrase.If(unnamed && p.OLM.IsNamespaced(), ". In these commands, `''` stands for that context's namespace") + ":\n")
		codeBlock(out, "", strings.Split(commandList(book.Start), "\n")...)
	}
	for i, s := range p.Steps {
		if i == 0 || s.Stage != p.Steps[i-1].Stage {
			fmt.Fprintf(out, "\n## Steps%s\n", markdown(setting(p.Clusters[s.Stage], false, olm.V0)))
		}
		lead := fmt.Sprintf("%d. ", i+1)
		indent := strings.Repeat(" ", len(lead))
		fmt.Fprintf(out, "\n%s%s\n", lead, markdown(within(p, s.Namespace, s.Text)))
		for _, hop := range s.Hops {
			fmt.Fprintf(out, "%s- Bundle %s: %s\n", indent, markdown(hop.Bundle.Name), markdown(hopText(p, hop)))
			for _, f := range hop.Findings {
				fmt.Fprintf(out, "%s  - %s `%s`: %s\n", indent, f.Severity, f.Rule, markdown(f.Message))
			}
		}
		markdownTask(out, indent, book.Tasks[i])
	}
	out.WriteString("\n## What is known\n\n")
	markdownTable(out, operatorTable(p))
	fmt.Fprintf(out, "\n%s\n", markLegend(p))
	if items := planUnchecked(p); len(items) > 0 {
		fmt.Fprintf(out, "\nNot checked: %s.\n", markdown(strings.Join(items, "; ")))
	}
}

func markdownTask(out *bytes.Buffer, indent string, task runbook.Task) {
	markdownInstructions(out, indent, task.ByPerson)
	commands := task.Commands
	if task.Check != "" {
		fmt.Fprintf(out, "\n%sThen:\n", indent)
		commands = append([]string{task.Check}, commands...)
	}
	codeBlock(out, indent, strings.Split(commandList(commands), "\n")...)
	markdownInstructions(out, indent, task.Afterwards)
}

func markdownInstructions(out *bytes.Buffer, indent string, instructions []runbook.Instruction) {
	for _, each := range instructions {
		fmt.Fprintf(out, "\n%s%s\n", indent, markdown(each.Text))
		codeBlock(out, indent, each.Commands...)
		fence(out, indent, "text", each.Sample)
	}
}

func codeBlock(out *bytes.Buffer, indent string, commands ...string) {
	fence(out, indent, "sh", commands)
}

// fence needs no longer fence for what it holds, since none of our lines starts with a backtick.
func fence(out *bytes.Buffer, indent, language string, lines []string) {
	if strings.Join(lines, "") == "" {
		return
	}
	fmt.Fprintf(out, "\n%s```%s\n", indent, language)
	for _, line := range lines {
		out.WriteString(indent + Plain(line) + "\n")
	}
	out.WriteString(indent + "```\n")
}

func markdownTable(out *bytes.Buffer, rows [][]string) {
	for i, row := range rows {
		fmt.Fprintf(out, "| %s |\n", strings.Join(group.Map(row, markdown), " | "))
		if i == 0 {
			out.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
}
