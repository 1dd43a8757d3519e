package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/solve"
)

// ResolveText writes the result of each request: the answer, then why, then what to do.
func ResolveText(p *Page, results []resolver.Result) {
	for _, result := range results {
		p.namespaceHeading(result.Request.Namespace, len(results))
		others := result.Problems
		if result.Satisfiable {
			p.step(result)
			p.stock(result)
			p.gap()
			p.unchecked(result.Unchecked)
		} else {
			p.failure(result)
			others = others[1:]
		}
		for _, problem := range others {
			// What becomes of a bundle that does not fit is told with stock OLM's answer.
			if !problem.IsNote() && !problem.OfUnfit {
				p.problem(problem)
			}
		}
		p.trimGap()
	}
}

func (p *Page) failure(result resolver.Result) {
	start := p.out.Len()
	p.explanation(red, result.Cause.Lines)
	p.evidence(result.Cause.Evidence)
	p.stock(result)
	p.gap()
	// Remedies after the first are left to the JSON where they would not fit on a screen.
	for end, shown := p.out.Len(), len(result.Cause.Remedies); ; shown-- {
		p.out.Truncate(end)
		p.remedies(result.Cause.Remedies, shown, true)
		p.hints(result.Cause.Hints)
		if shown <= 1 || result.Stuck || bytes.Count(p.out.Bytes()[start:], []byte{'\n'}) <= screenful {
			return
		}
	}
}

// screenful is the number of lines that the account of a failure tries to keep to.
const screenful = 15

func (p *Page) unchecked(items []string) {
	if len(items) > 0 {
		p.text(faint, "Not checked: "+strings.Join(items, "; ")+".")
	}
}

func (p *Page) namespaceHeading(namespace string, of int) {
	if namespace != "" || of > 1 {
		p.gap()
		p.text(bold, "== namespace "+namespaceName(namespace))
	}
}

func (p *Page) explanation(s style, lines []string) {
	p.text(s, lines[0])
	p.gap()
	p.sentences(lines[1:])
}

// setting says for whom an answer holds: " on Kubernetes 1.30 with stock OLM v1".
func setting(c *cluster.Cluster, stock bool, generation olm.Generation) string {
	text := ""
	if c != nil {
		text = " on " + c.String()
	}
	if named := generation != olm.V0; named || stock {
		text += " with " + words(phrase.If(stock, "stock"), "OLM", phrase.If(named, generation.String()))
	}
	return text
}

func (p *Page) step(r resolver.Result) {
	req := r.Request
	count := map[solve.Action]int{}
	var rows [][]string
	for _, pick := range r.Picks {
		count[pick.Action]++
		rows = append(rows, []string{string(pick.Action), pick.Bundle.Name, pickDetail(req, pick)})
	}
	var changes []string
	for _, action := range []solve.Action{solve.Install, solve.Upgrade} {
		if count[action] > 0 {
			changes = append(changes, phrase.Count(count[action], string(action)))
		}
	}
	switch where := setting(req.Cluster, req.Stock, req.OLM); {
	case len(rows) == 0:
		p.text(bold, "Nothing is subscribed or installed.")
		return
	case len(changes) == 0:
		p.text(bold, "Nothing changes"+where+".")
	case r.NoPlan:
		p.text(bold, "OLM makes no InstallPlan"+where+", although its resolver finds "+phrase.And(changes)+".")
	default:
		p.text(bold, phrase.And(changes)+where+".")
	}
	p.gap()
	p.table(rows, func(i int) style {
		if r.Picks[i].Action == solve.Keep {
			return plain
		}
		return green
	})
	p.gap()
	if r.NeedsApproval && !r.NoPlan {
		p.text(plain, "The InstallPlan waits for approval: a subscription in the namespace is Manual.")
	}
	if r.Varies {
		p.text(yellow, "OLM's own answer can vary: it takes competing subscriptions in a random order, and this is one of the outcomes.")
	}
	for _, warning := range r.Warnings {
		p.row(yellow, "Warning: ", plain, warning)
	}
}

func pickDetail(req bind.Request, pick solve.Pick) string {
	var parts []string
	if pick.From != nil {
		parts = append(parts, "replaces "+pick.From.VersionString())
	}
	if pick.Action != solve.Keep {
		parts = append(parts, fmt.Sprintf("channel %s of %s", pick.Channel, pick.Catalog))
	}
	if pick.RequiredBy != nil {
		parts = append(parts, "required by "+pick.RequiredBy.Name)
	}
	if over := pick.PassedOver; over != nil {
		if reasons := req.Cluster.Fit(over).Reasons; len(reasons) > 0 && !req.Stock {
			parts = append(parts, over.VersionString()+" "+reasons[0].Message)
		} else {
			parts = append(parts, fmt.Sprintf("%s is held back (see olmsim why %s)", over.VersionString(), over.Name))
		}
	}
	return strings.Join(parts, "; ")
}

func (p *Page) stock(r resolver.Result) {
	if r.Stock.Outcome == "" {
		return
	}
	p.gap()
	p.text(yellow, "Stock OLM "+r.Stock.Outcome+".")
	if r.Stock.Avoid != "" {
		p.text(plain, "On a real cluster, "+r.Stock.Avoid+".")
	}
}
