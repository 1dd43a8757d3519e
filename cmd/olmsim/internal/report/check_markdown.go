package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
)

// markdownEscaper keeps text from becoming markup, HTML, a link or, on GitHub, a mention.
var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8203;", "#", "#&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.",
)

func markdown(text string) string { return markdownEscaper.Replace(Plain(text)) }

// commentLimit keeps a report within the 65,536 characters of a comment on GitHub.
const commentLimit = 60_000

// Markdown writes a report as a comment for a pull request.
func (c Check) Markdown(out *bytes.Buffer) {
	fmt.Fprintf(out, "### olmsim check\n\n%s\n", c.lastLine())
	rows := group.Map(c.listed(), func(f finding.Finding) string {
		at := f.Position
		at.File = c.RepositoryPath(at.File)
		return fmt.Sprintf("| %s | `%s` | %s | %s |", f.Severity, f.Rule, markdown(at.String()), markdown(f.Message))
	})
	item := func(text string) string { return "- " + markdown(text) }
	markdownSection(out, "| Severity | Rule | Where | What |\n|---|---|---|---|", rows, commentLimit*5/8)
	markdownSection(out, "**Fixes**\n", c.fixesMarkdown(), commentLimit*3/4)
	markdownSection(out, "**Against the base**\n", group.Map(c.Changes, item), commentLimit*7/8)
	if c.Verbose {
		markdownSection(out, "**Not checked, or not in full**\n", group.Map(group.Map(c.Unchecked, uncheckedText), item), commentLimit)
	}
}

// markdownSection writes as many of the lines as keep the whole comment within a number of bytes.
func markdownSection(out *bytes.Buffer, heading string, lines []string, limit int) {
	if len(lines) > 0 {
		out.WriteString("\n" + heading + "\n")
	}
	for i, line := range lines {
		if out.Len()+len(line) > limit {
			fmt.Fprintf(out, "\n%d more are left out; `-o json` has them all.\n", len(lines)-i)
			return
		}
		out.WriteString(line + "\n")
	}
}

// RulesMarkdown lists rules as the table in the manual.
func RulesMarkdown(out *bytes.Buffer, rules []*check.Rule) {
	out.WriteString("| Rule | Severity | Finds |\n|---|---|---|\n")
	for _, r := range rules {
		fmt.Fprintf(out, "| `%s` | %s | %s |\n", r.ID, r.Severity, r.Doc)
	}
}
