package resolver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/phrase"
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
	if !req.Stock && (req.Cluster != nil || ours.backtracked) {
		s.Step = r.Step(req.withStock(true))
		s.Differs = s.key() != ours.key()
	}
	if !s.Differs && len(s.Unfit()) == 0 {
		return s
	}
	s.action = r.stockAction(req, s.Step, ours)
	s.Outcome = s.action
	if harm := s.Harm(); harm != "" {
		s.Outcome += "; " + harm
	}
	if s.Differs && ours.Satisfiable && (!s.Satisfiable || len(s.Unfit()) > 0) {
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
	if stock.lapse != "" {
		return stock.lapse
	}
	var others []string
	for _, p := range stock.Changes() {
		if len(p.Fit.Reasons) == 0 && !ours.has(p) && ours.Satisfiable {
			others = append(others, p.Bundle.Name)
		}
	}
	switch fates := stock.fates(); {
	case fates != "" && len(others) > 0:
		return fmt.Sprintf("installs %s with %s", phrase.And(phrase.Few(others, 4)), fates)
	case fates != "":
		return "installs " + fates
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

func (r *Resolver) avoid(req Request, ours, stock Step) string {
	if way, ok := r.steer(req, ours); ok {
		return way.text
	}
	if !req.V1 && stock.Satisfiable && slices.ContainsFunc(stock.Unfit(), func(p Pick) bool { return p.Action == Upgrade }) {
		return "nothing gives this answer: Manual approval holds back the whole InstallPlan, the sound changes with the harmful one"
	}
	return "no setting of a subscription makes stock OLM give this answer"
}
