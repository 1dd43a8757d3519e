package resolver

import (
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/internal/explain"
)

// Fate says what becomes of an unfit bundle that OLM installs, as a predicate: "stays Pending".
// It is empty for one that fits.
func (p Pick) Fate() string {
	if len(p.Fit.Reasons) == 0 {
		return ""
	}
	switch code := p.Fit.Reasons[0].Code; {
	case p.Fit.Reasons[0].Unlisted:
		return "runs where its authors did not publish it"
	case code == cluster.OpenShiftRelease:
		return "blocks the cluster's next upgrade"
	case code == cluster.Architecture:
		return "risks having no node to run on"
	case p.v1 && code == cluster.APINotServed:
		return "fails to install"
	case p.v1:
		return "risks failing once it runs: OLM v1 does not check what a bundle needs of the cluster"
	case code == cluster.APINotServed:
		return "fails to install (the InstallPlan fails)"
	case code == cluster.InstallMode:
		return "fails with UnsupportedOperatorGroup"
	}
	return "stays Pending"
}

// fates names the unfit changes of a step, and what becomes of them.
func (s Step) fates() string {
	var clauses []string
	for _, alike := range group.By(s.Unfit(), Pick.Fate) {
		names := group.Map(alike, func(p Pick) string { return p.Bundle.Name })
		clauses = append(clauses, phrase.And(names)+", which "+explain.Conjugate(alike[0].Fate(), len(alike)))
	}
	return strings.Join(clauses, ", and ")
}

// Harm says, as a clause, what follows for the namespace once a step with unfit bundles is
// installed. It is empty where the harm stays with those bundles.
func (s Step) Harm() string {
	failing := slices.DeleteFunc(s.Unfit(), func(p Pick) bool {
		code := p.Fit.Reasons[0].Code
		return p.v1 || code == cluster.OpenShiftRelease || code == cluster.Architecture
	})
	switch {
	case len(failing) == 0:
		return ""
	case slices.ContainsFunc(failing, func(p Pick) bool { return p.Action == Upgrade }):
		return "the namespace is then stuck: nothing in it can install or upgrade any more, not even a fixed release"
	}
	return "any upgrade of that blocks the whole namespace"
}
