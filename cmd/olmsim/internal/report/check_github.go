package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
)

// githubEscaper is for the message of a workflow command, and githubPropertyEscaper for its properties.
var (
	githubEscaper         = strings.NewReplacer("%", "%25")
	githubPropertyEscaper = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// CheckGitHub writes the findings as workflow commands, which GitHub Actions shows as annotations.
func CheckGitHub(out *bytes.Buffer, r *check.Report) {
	commands := map[check.Severity]string{check.Error: "error", check.Warning: "warning", check.Note: "notice"}
	for _, f := range r.Findings {
		fmt.Fprintf(out, "::%s file=%s,line=%d,title=%s::%s\n", commands[f.Severity],
			githubPropertyEscaper.Replace(Plain(f.Position.File)), f.Position.Line, f.Rule, githubEscaper.Replace(Plain(f.Message)))
	}
	// Even these go out as commands: in a plain line, the runner would act on a "##[" from a catalog.
	notice := func(title string, lines []string) {
		for i, line := range lines {
			lines[i] = githubEscaper.Replace(Plain(line))
		}
		if len(lines) > 0 {
			fmt.Fprintf(out, "::notice title=%s::%s\n", title, strings.Join(lines, "%0A"))
		}
	}
	notice("Against the base", slices.Clone(r.Changes))
	notice("Not checked", group.Map(r.Unchecked, uncheckedText))
	fmt.Fprintln(out, totals(r))
}
