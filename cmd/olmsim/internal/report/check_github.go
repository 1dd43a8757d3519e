package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/finding"
)

var (
	githubMessageEscaper  = strings.NewReplacer("%", "%25")
	githubPropertyEscaper = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	githubCommands        = map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Note: "notice"}
)

func githubMessage(text string) string { return githubMessageEscaper.Replace(Plain(text)) }

// GitHub writes the findings as workflow commands, which GitHub Actions shows as annotations.
func (c Check) GitHub(out *bytes.Buffer) {
	for _, f := range inTurns(c.listed()) {
		file := githubPropertyEscaper.Replace(Plain(c.RepositoryPath(f.Position.File)))
		fmt.Fprintf(out, "::%s file=%s,line=%d,title=%s::%s\n",
			githubCommands[f.Severity], file, max(f.Position.Line, 1), f.Rule, githubMessage(f.Message))
	}
	// Even these go out as commands: in a plain line, the runner would act on a "##[" from a catalog.
	notice := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(out, "::notice title=%s::%s\n", title, strings.Join(group.Map(lines, githubMessage), "%0A"))
		}
	}
	notice("Against the base", c.Changes)
	if c.Verbose {
		notice("Not checked", group.Map(c.Unchecked, uncheckedText))
	}
	fmt.Fprintln(out, c.lastLine())
}

// inTurns keeps the most severe findings first, and within a severity takes one of each rule in turn.
// GitHub shows only ten annotations of a kind, and one rule should not use them all up.
func inTurns(findings []finding.Finding) []finding.Finding {
	var ordered []finding.Finding
	for _, alike := range group.By(findings, func(f finding.Finding) finding.Severity { return f.Severity }) {
		byRule := group.By(alike, func(f finding.Finding) string { return f.Rule })
		for turn, taken := 0, 0; taken < len(alike); turn++ {
			for _, ofRule := range byRule {
				if turn < len(ofRule) {
					ordered = append(ordered, ofRule[turn])
					taken++
				}
			}
		}
	}
	return ordered
}
