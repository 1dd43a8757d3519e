package resolver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Stock is what unmodified OLM does with a request.
type Stock struct {
	Step
	// Differs is set where that is not the answer beside it.
	Differs bool
	// Outcome continues the sentence "Stock OLM ...". It is empty where stock OLM gives the
	// answer beside it and that can run.
	Outcome string
	// Avoid, where it differs from a satisfiable answer, says how to get an answer that runs from
	// a real cluster, or that there is no way.
	Avoid string

	action string // Outcome without the harm that follows
}

func (r *Resolver) compareWithStock(req Request, ours Step) Stock {
	s := Stock{Step: ours}
	if !req.Stock && req.Cluster != nil {
		s.Step = r.Step(req.withStock(true))
		s.Differs = s.key() != ours.key()
	}
	if !s.Differs && len(s.unfit()) == 0 {
		return s
	}
	s.action = r.stockAction(req, s.Step, ours)
	s.Outcome = s.action
	var harms []string
	for _, p := range s.unfit() {
		harms = append(harms, p.Harm())
	}
	if harm := cmp.Or(harms...); harm != "" {
		s.Outcome += "; " + harm
	}
	if s.Differs && ours.Satisfiable && (!s.Satisfiable || len(s.unfit()) > 0) {
		s.Avoid = r.avoid(req, ours, s.Step)
	}
	return s
}

// stockAction says what stock OLM does that we do not.
func (r *Resolver) stockAction(req Request, stock, ours Step) string {
	if !stock.Satisfiable {
		if req.V1 {
			return "fails: " + strings.TrimSuffix(r.diagnoseV1(req.withStock(true)).lines[1], ".")
		}
		return "finds no solution: it wants an operator for " + r.servedNeeds(req, ours) + ", although the cluster serves it"
	}
	var clauses, others []string
	for _, p := range stock.Changes() {
		if len(p.Fit.Reasons) > 0 {
			clauses = append(clauses, fmt.Sprintf("%s, which %s", p.Bundle.Name, p.Fate()))
		} else if !ours.has(p) && ours.Satisfiable {
			others = append(others, p.Bundle.Name)
		}
	}
	switch {
	case len(clauses) > 0:
		return "installs " + strings.Join(slices.Concat(clauses, phrase.Few(others, 4)), ", and ")
	case len(others) > 0:
		return "installs " + phrase.And(phrase.Few(others, 6)) + ", because it does not count APIs that the cluster serves"
	}
	var omitted []string
	for _, p := range ours.Changes() {
		if !stock.has(p) {
			omitted = append(omitted, p.Bundle.Name)
		}
	}
	return "does not install " + phrase.And(omitted) + ", because it does not count APIs that the cluster serves"
}

// servedNeeds names an API that a step's bundles require and only the cluster provides.
func (r *Resolver) servedNeeds(req Request, step Step) string {
	for _, p := range step.Picks {
		for _, need := range p.Bundle.Requirements {
			if !slices.ContainsFunc(step.Picks, func(q Pick) bool { return need.Passes(q.Bundle) }) && req.Cluster.Serves(need.API) {
				return need.String()
			}
		}
	}
	return "a required API"
}

// Fate says what becomes of an unfit bundle that OLM installs, as a predicate: "stays Pending".
func (p Pick) Fate() string {
	if len(p.Fit.Reasons) == 0 {
		return ""
	}
	switch code := p.Fit.Reasons[0].Code; {
	case code == cluster.OpenShiftRelease:
		return "blocks the cluster's next upgrade"
	case code == cluster.Architecture:
		return "may have no node to run on"
	case p.v1 && code == cluster.APINotServed:
		return "fails to install"
	case p.v1:
		return "may not work: OLM v1 does not check what a bundle needs of the cluster"
	case code == cluster.APINotServed:
		return "fails its InstallPlan"
	case code == cluster.InstallMode:
		return "fails with UnsupportedOperatorGroup"
	}
	return "stays Pending"
}

// Harm says, as a clause, what follows for the namespace once OLM installs an unfit bundle. It is
// empty where the harm stays with the bundle.
func (p Pick) Harm() string {
	if p.v1 || len(p.Fit.Reasons) == 0 {
		return ""
	}
	switch code := p.Fit.Reasons[0].Code; {
	case code == cluster.OpenShiftRelease || code == cluster.Architecture:
		return ""
	case p.Action == Upgrade:
		return "the namespace is then stuck: nothing in it can install or upgrade any more, not even a fixed release"
	}
	return "if a successor is then published, the whole namespace is stuck until that CSV is deleted"
}

func (r *Resolver) avoid(req Request, ours, stock Step) string {
	if way, ok := r.steer(req, ours); ok {
		return way.text
	}
	if !req.V1 && stock.Satisfiable && slices.ContainsFunc(stock.unfit(), func(p Pick) bool { return p.Action == Upgrade }) {
		return "nothing gives this answer: Manual approval holds back the whole InstallPlan, the sound changes with the harmful one"
	}
	return "no setting of a subscription makes stock OLM give this answer"
}
