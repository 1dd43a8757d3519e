package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/plan"
)

// PlanMarkdown writes a plan as a runbook.
func PlanMarkdown(out *bytes.Buffer, p *plan.Plan) {
	fmt.Fprintf(out, "# Upgrade runbook\n\n**%s**\n", markdown(PlanHeadline(p)))
	if len(p.Explanation)+len(p.Warnings) > 0 {
		out.WriteString("\n## Read first\n\n")
	}
	for _, note := range p.Explanation {
		fmt.Fprintf(out, "- **%s** %s\n", markdown(within(p, note.Namespace, note.Headline)), markdown(strings.Join(note.Lines, " ")))
		for _, remedy := range note.Remedies {
			fmt.Fprintf(out, "  - This works: %s\n", markdown(remedy.Text))
			codeBlock(out, "    ", remedy.Command)
		}
	}
	for _, warning := range p.Warnings {
		fmt.Fprintf(out, "- Warning: %s\n", markdown(warning+fullStop(warning)))
	}
	for i, s := range p.Steps {
		if i == 0 || s.Stage != p.Steps[i-1].Stage {
			fmt.Fprintf(out, "\n## Steps%s\n", markdown(setting(p.Clusters[s.Stage], false, false)))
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
		codeBlock(out, indent, s.Commands...)
	}
	out.WriteString("\n## What is known\n\n")
	markdownTable(out, operatorTable(p))
	fmt.Fprintf(out, "\n%s\n", statusLegend)
	if items := planUnchecked(p); len(items) > 0 {
		fmt.Fprintf(out, "\nNot checked: %s.\n", markdown(strings.Join(items, "; ")))
	}
}

// codeBlock needs no longer fence for what it holds, since no line of a command starts with a backtick.
func codeBlock(out *bytes.Buffer, indent string, commands ...string) {
	if strings.Join(commands, "") == "" {
		return
	}
	fmt.Fprintf(out, "\n%s```sh\n", indent)
	for _, command := range commands {
		out.WriteString(indent + Plain(command) + "\n")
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
