package report

import (
	"bytes"

	"github.com/olmsim/olmsim/resolver"
)

// WhyText writes the answer for each namespace.
func WhyText(p *Page, answers []*resolver.Answer) {
	for _, a := range answers {
		p.namespaceHeading(a.Namespace, len(answers))
		p.explanation(bold, a.Lines)
	}
}

type whyJSON struct {
	Bundle      string         `json:"bundle"`
	Satisfiable bool           `json:"satisfiable"`
	Chosen      bool           `json:"chosen"`
	Cause       resolver.Cause `json:"cause"`
	Explanation []string       `json:"explanation"`
}

// WhyJSON writes the answers of one or more namespaces as one. The bundle is chosen if any of them chooses it.
func WhyJSON(out *bytes.Buffer, bundle string, answers []*resolver.Answer) {
	all := whyJSON{Bundle: bundle, Satisfiable: true, Cause: answers[0].Cause}
	for _, a := range answers {
		all.Satisfiable = all.Satisfiable && a.Satisfiable
		if a.Chosen && !all.Chosen {
			all.Chosen, all.Cause = true, a.Cause
		}
		if len(answers) > 1 {
			a.Lines = inNamespace(a.Namespace, a.Lines)
		}
		all.Explanation = append(all.Explanation, a.Lines...)
	}
	writeJSON(out, all)
}
