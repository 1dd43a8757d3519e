package resolver

import (
	"fmt"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/olmv1"
)

// Warnings lists what a person should know about the bundles of a step.
func (req Request) Warnings(step Step) []string {
	var out []string
	if step.lapse != "" {
		out = append(out, "OLM "+step.lapse)
	}
	for _, p := range step.Picks {
		out = append(out, req.notRunning(p)...)
		for _, reason := range p.Fit.Reasons {
			if p.Action == Keep {
				out = append(out, fmt.Sprintf("%s stays installed although it %s", p.Bundle.Name, reason.Message))
			} else {
				out = append(out, p.Bundle.Name+" "+reason.Message)
			}
		}
		for _, doubt := range p.Fit.Doubts {
			out = append(out, p.Bundle.Name+" "+doubt)
		}
		if req.V1 && p.Action != Keep {
			for _, reason := range olmv1.Refusals(p.Bundle) {
				out = append(out, p.Bundle.Name+" "+reason.Message)
			}
		}
		out = append(out, p.deprecations()...)
	}
	return out
}

// notRunning warns of a CSV that is there and does not run, whatever its Subscription reports.
func (req Request) notRunning(p Pick) []string {
	if status := req.Phases[p.From]; status.Failing() {
		return []string{fmt.Sprintf("%s is %s: upgrading from it leaves the namespace stuck until that CSV is deleted", p.From.Name, status)}
	}
	if status := req.Phases[p.Bundle]; p.Action == Keep && status.Failing() {
		return []string{fmt.Sprintf("%s is %s: the operator does not run, even if its Subscription says AtLatestKnown", p.Bundle.Name, status)}
	}
	return nil
}

func (p Pick) deprecations() []string {
	var out []string
	add := func(subject, message string) {
		if message != "" {
			out = append(out, fmt.Sprintf("%s is deprecated: %s", subject, phrase.OneLine(message)))
		}
	}
	b := p.Bundle
	if p.home != nil {
		add("package "+p.home.Name, p.home.Deprecation)
		if c := p.home.Channel(p.Channel); c != nil {
			add(fmt.Sprintf("channel %s/%s", p.home.Name, c.Name), c.Deprecation)
		}
		if listed := p.home.Bundle(b.Name); listed != nil {
			b = listed
		}
	}
	add(b.Name, b.Deprecation)
	return out
}
