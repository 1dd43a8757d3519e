package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/resolver/check"
)

// markdownEscaper keeps text from becoming markup, HTML, a link or, on GitHub, a mention.
var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8203;", "#", "#&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.",
)

func markdown(text string) string { return markdownEscaper.Replace(Plain(text)) }

// commentLimit keeps a report within the 65,536 characters of a comment on GitHub.
const commentLimit = 60_000

// CheckMarkdown writes a report as a comment for a pull request.
func CheckMarkdown(out *bytes.Buffer, r *check.Report) {
	fmt.Fprintf(out, "### olmsim check\n\n%s\n", totals(r))
	section := func(head string, n, limit int, line func(int) string) {
		if n > 0 {
			out.WriteString("\n" + head + "\n")
		}
		for i := range n {
			next := line(i)
			if out.Len()+len(next) > limit {
				fmt.Fprintf(out, "\n%d more are left out; `-o json` has them all.\n", n-i)
				return
			}
			out.WriteString(next + "\n")
		}
	}
	section("| Severity | Rule | Where | What |\n|---|---|---|---|", len(r.Findings), commentLimit*3/4, func(i int) string {
		f := r.Findings[i]
		return fmt.Sprintf("| %s | `%s` | %s | %s |", f.Severity, f.Rule, markdown(f.Position.String()), markdown(f.Message))
	})
	section("**Against the base**\n", len(r.Changes), commentLimit*7/8, func(i int) string { return "- " + markdown(r.Changes[i]) })
	section("**Not checked, or not in full**\n", len(r.Unchecked), commentLimit, func(i int) string { return "- " + markdown(uncheckedText(r.Unchecked[i])) })
}

// RulesMarkdown lists rules as the table in the manual.
func RulesMarkdown(out *bytes.Buffer, rules []*check.Rule) {
	out.WriteString("| Rule | Severity | Finds |\n|---|---|---|\n")
	for _, r := range rules {
		fmt.Fprintf(out, "| `%s` | %s | %s |\n", r.ID, r.Severity, r.Doc)
	}
}
