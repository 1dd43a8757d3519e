package report

import (
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
)

var severityStyles = map[finding.Severity]style{finding.Error: red, finding.Warning: yellow, finding.Note: faint}

const nothingAdded = "Nothing is added to the base, and no upgrade goes another way."

// Text writes each finding as a compiler would, and then what changed and the totals.
// With nothing to list, that takes two lines at most.
func (c Check) Text(p *Page) {
	listed := c.listed()
	if len(listed) == 0 && !c.Verbose && !c.ListsChanges {
		if c.Compared {
			p.line(plain, c.changesInOneLine())
		}
		p.line(bold, c.lastLine())
		return
	}
	for i, f := range listed {
		label := fmt.Sprintf("%s: [%s]", f.Severity, f.Rule)
		p.out.WriteString(Plain(f.Position.String()) + ": " + p.paint(severityStyles[f.Severity], label) + "\n")
		p.row(plain, "    ", plain, f.Message)
		c.fixText(p, f, listed[:i])
	}
	c.fixAdvice(p, listed)
	// Nothing is worked out for a package that has a fault, so an error may hide a change.
	if c.Compared && (len(c.Changes) > 0 || !c.Fails(finding.Error)) {
		c.changesText(p)
	}
	if c.Verbose && len(c.Unchecked) > 0 {
		p.gap()
		p.text(faint, "Not checked, or not in full:")
		for _, u := range c.Unchecked {
			p.hang(plain, "  ", 4, faint, uncheckedText(u))
		}
	}
	p.gap()
	p.text(bold, c.lastLine())
}

func (c Check) changesInOneLine() string {
	const most = 3 // That is all there is to say of one new bundle.
	if len(c.Changes) == 0 {
		return nothingAdded
	}
	return "Against the base: " + strings.Join(c.firstChanges(most), " ")
}

// firstChanges returns some of the changes, and a sentence that counts the others.
func (c Check) firstChanges(most int) []string {
	if c.Verbose || len(c.Changes) <= most {
		return c.Changes
	}
	return append(c.Changes[:most:most], "-v lists "+phrase.Count(len(c.Changes)-most, "more change")+".")
}

func (c Check) changesText(p *Page) {
	const most = 12
	p.gap()
	if len(c.Changes) == 0 {
		p.text(bold, nothingAdded)
		return
	}
	p.text(bold, "Against the base:")
	p.sentences(c.firstChanges(most))
}

// RulesText lists rules.
func RulesText(p *Page, rules []*check.Rule) {
	for _, r := range rules {
		p.row(bold, pad(r.ID, 29)+pad(r.Severity.String(), 7), plain, r.Doc)
	}
}
