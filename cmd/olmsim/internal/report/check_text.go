package report

import (
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
)

var severityStyles = map[check.Severity]style{check.Error: red, check.Warning: yellow, check.Note: faint}

// CheckText writes each finding as a compiler would, and then what changed, what was not checked, and the totals.
func CheckText(p *Page, r *check.Report) {
	for _, f := range r.Findings {
		p.out.WriteString(Plain(f.Position.String()) + ": " + p.paint(severityStyles[f.Severity], fmt.Sprintf("%s: [%s]", f.Severity, f.Rule)) + "\n")
		p.row(plain, "    ", plain, f.Message)
	}
	if r.Compared {
		p.gap()
		p.text(bold, phrase.Agree(min(len(r.Changes), 1), "Against the base:", "Nothing is added to the base, and no upgrade goes another way."))
		p.sentences(r.Changes)
	}
	if len(r.Unchecked) > 0 {
		p.gap()
		p.text(faint, "Not checked, or not in full:")
		for _, u := range r.Unchecked {
			p.hang(plain, "  ", 4, faint, uncheckedText(u))
		}
	}
	p.gap()
	p.text(bold, totals(r))
}

func uncheckedText(u check.Unchecked) string {
	return strings.Join(u.Rules, ", ") + ": " + u.Reason
}

func totals(r *check.Report) string {
	var parts []string
	for _, severity := range []check.Severity{check.Error, check.Warning, check.Note} {
		n := 0
		for _, f := range r.Findings {
			if f.Severity == severity {
				n++
			}
		}
		if n > 0 {
			parts = append(parts, phrase.Count(n, severity.String()))
		}
	}
	text := phrase.And(parts)
	if len(parts) == 0 {
		text = "No findings"
	}
	if n := len(r.Existing); n > 0 {
		text += fmt.Sprintf("; %d that the base has too %s left out", n, phrase.Agree(n, "is", "are"))
	}
	if n := len(r.Suppressed); n > 0 {
		text += fmt.Sprintf("; %d suppressed", n)
	}
	return text + "."
}

// RulesText lists rules.
func RulesText(p *Page, rules []*check.Rule) {
	for _, r := range rules {
		p.row(bold, pad(r.ID, 29)+pad(r.Severity.String(), 7), plain, r.Doc)
	}
}
