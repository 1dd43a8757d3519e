package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/wording"
)

// harms words the findings that a plan goes on in spite of, for the people who follow it.
var harms = map[string]string{
	"crd-schema-narrowed": "a CRD's schema is narrowed, which fails the upgrade if a custom resource does not fit it",
	"crd-removed":         "a CRD is left behind, with nothing to act on its resources",
	"crd-copies-differ":   "two copies of a CRD differ",
	"workload-recreated":  "the operator stops before its new pods start",
}

// hopWarnings has one line for each operator and rule. The runbook and the JSON have each finding in full.
func hopWarnings(p *plan.Plan) []string {
	type found struct{ namespace, pkg, rule, version string }
	var all []found
	for _, s := range p.Steps {
		for _, h := range s.Hops {
			for _, f := range h.Findings {
				if f.Severity < finding.Error {
					all = append(all, found{s.Namespace, h.Bundle.Package, f.Rule, h.Bundle.VersionString()})
				}
			}
		}
	}
	alike := group.By(all, func(f found) found { return found{f.namespace, f.pkg, f.rule, ""} })
	return group.Map(alike, func(each []found) string {
		f, versions := each[0], group.Distinct(group.Map(each, func(f found) string { return f.version }))
		return within(p, f.namespace, fmt.Sprintf("%s %s: %s (%s)", f.pkg, phrase.And(phrase.Few(versions, 4)), harms[f.rule], f.rule))
	})
}

func fullStop(text string) string {
	if strings.HasSuffix(text, ".") || strings.HasSuffix(text, ")") {
		return ""
	}
	return "."
}

func severalNamespaces(p *plan.Plan) bool {
	return slices.ContainsFunc(p.Operators, func(o *plan.Operator) bool { return o.Namespace != p.Operators[0].Namespace })
}

// within says where something happens, if there is more than one place.
func within(p *plan.Plan, namespace, text string) string {
	if namespace == "" || !severalNamespaces(p) || strings.HasPrefix(text+" ", namespace+" ") {
		return text
	}
	return "[" + namespace + "] " + text
}

// untoldProblems returns the errors and warnings that outlast a plan, and that its explanation leaves out.
func untoldProblems(p *plan.Plan) []plan.Problem {
	return group.Filter(p.Problems, func(each plan.Problem) bool { return !each.Removed && !each.Explained && !each.IsNote() })
}

// planNotes returns the explanation, and the problems that it leaves out as more notes.
func planNotes(p *plan.Plan) []plan.Note {
	return slices.Concat(p.Explanation, group.Map(untoldProblems(p), func(each plan.Problem) plan.Note {
		return plan.Note{Namespace: each.Namespace, Headline: each.Lines[0], Lines: each.Lines[1:], Remedies: each.Remedies}
	}))
}

func remedyLead(r wording.Remedy) string {
	if r.Proved {
		return "This works"
	}
	return "Try this"
}

// PlanHeadline is the answer in a sentence or two.
func PlanHeadline(p *plan.Plan) string {
	left := errorsLeft(p)
	return planOutcome(p) + phrase.If(p.Feasible && left > 0, fmt.Sprintf(" No step removes %s on the cluster.", phrase.Count(left, "error")))
}

func errorsLeft(p *plan.Plan) int {
	return len(group.Filter(p.Problems, func(each plan.Problem) bool { return !each.Removed && each.IsError() }))
}

func planOutcome(p *plan.Plan) string {
	first, last := p.Clusters[0], p.Clusters[len(p.Clusters)-1]
	where := setting(first, p.Stock, p.OLM)
	counts := stepCounts(p)
	switch {
	case first != last && p.Feasible:
		return fmt.Sprintf("%s reaches %s%s in %s.", first, last.Minor(), setting(nil, p.Stock, p.OLM), phrase.And(counts))
	case first != last && p.Clusters[p.Furthest] == last:
		return fmt.Sprintf("%s can reach %s%s, but not with every operator as it should be.", first, last.Minor(), setting(nil, p.Stock, p.OLM))
	case first != last:
		lead := "There is no plan"
		if p.Stock {
			lead = "Left to itself, OLM finds no way"
		} else if !p.Proved {
			lead = "No plan was found"
		}
		return fmt.Sprintf("%s from %s to %s. The furthest that can be reached is %s.", lead, first, last.Minor(), p.Clusters[p.Furthest].Minor())
	case !p.Feasible && p.Stock:
		return "Left to itself, OLM does not reach a working state" + setting(first, false, p.OLM) + "."
	case !p.Feasible:
		return "There is no plan" + where + "."
	case len(counts) == 0:
		return "There is no round to take" + where + "."
	}
	return phrase.And(counts) + where + "."
}

func stepCounts(p *plan.Plan) []string {
	var counts []string
	for _, each := range []struct {
		kind plan.Kind
		noun string
	}{{plan.Round, "round"}, {plan.ChannelChange, "channel change"}, {plan.ClusterUpgrade, "cluster upgrade"}, {plan.Manual, "manual step"}} {
		if n := len(slices.DeleteFunc(slices.Clone(p.Steps), func(s plan.Step) bool { return s.Kind != each.kind })); n > 0 {
			counts = append(counts, phrase.Count(n, each.noun))
		}
	}
	return counts
}

func approval(p *plan.Plan, s plan.Step) string {
	if s.NeedsApproval {
		return p.OLM.Words().Gated
	}
	return "automatic"
}

func hopText(p *plan.Plan, h plan.Hop) string {
	text := fmt.Sprintf("install %s %s", h.Bundle.Package, h.Bundle.VersionString())
	if h.From != nil {
		text = fmt.Sprintf("%s %s → %s", h.Bundle.Package, h.From.VersionString(), h.Bundle.VersionString())
	}
	details := []string{h.Channel}
	if h.RequiredBy != nil {
		details = append(details, "required by "+h.RequiredBy.Name)
	}
	if h.Pinned && p.OLM.PinsByVersion() {
		details = append(details, "pinned")
	} else if h.Pinned {
		details = append(details, "as startingCSV")
	}
	return text + " (" + strings.Join(details, ", ") + ")"
}

func planUnchecked(p *plan.Plan) []string {
	var items []string
	if p.Clusters[0] == nil {
		items = append(items, "whether bundles can run, because no cluster was given")
	}
	if p.Unchecked > 0 {
		items = append(items, fmt.Sprintf("CRDs and workloads on %d of %s (no manifests; see --bundles and --pull)", p.Unchecked, phrase.Count(p.Hops, "hop")))
	}
	bare := slices.DeleteFunc(slices.Clone(p.Operators), func(op *plan.Operator) bool { return op.Bundle == nil || len(op.Bundle.Manifests) > 0 })
	if len(bare) > 0 && p.Clusters[0] != nil {
		names := group.Distinct(group.Map(bare, func(op *plan.Operator) string { return op.Package }))
		items = append(items, "removed APIs in the manifests of "+phrase.And(phrase.Few(names, 3)))
	}
	items = append(items, wording.Sketches(p.Sketches)...)
	if len(p.Clusters) > 1 {
		items = append(items, "the APIs that operators call as they run")
	}
	if !p.Proved {
		items = append(items, "every order of steps (the search reached its limit, so a better plan may exist)")
	}
	return items
}
