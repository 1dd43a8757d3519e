package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/plan/search"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// The codes of the problems that a plan has and diagnose has not.
const (
	codeEndsUnfit      = "ends-unfit"
	codeNotUpgradeable = "cluster-not-upgradeable"
	codeCatalogRetired = "catalog-retired"
	codeUnplanned      = "unplanned-blocker"
)

// leave adds a warning that no step removes. The plan's Warnings must tell of it.
func (w *writer) leave(p wording.Problem) {
	p.Severity = finding.Warning
	w.plan.Problems = append(w.plan.Problems, Problem{Problem: p, Explained: true})
}

// addUnfit lists the operators that end on a release which does not fit, unless a problem is left with them already.
func (w *writer) addUnfit() {
	for _, op := range w.plan.Operators {
		known := slices.ContainsFunc(w.plan.Problems, func(p Problem) bool {
			return !p.Removed && !p.IsNote() && !p.Forecast && p.Namespace == op.Namespace && slices.Contains(p.Packages, op.Package)
		})
		if op.Bundle == nil || known {
			continue
		}
		if reasons := w.Unfit(op.Namespace, w.course.Furthest, op.Bundle); len(reasons) > 0 {
			w.leave(wording.Problem{
				Code: codeEndsUnfit, Namespace: op.Namespace, Object: w.objectOf(op.Package, op.Bundle.Name), Packages: []string{op.Package},
				Lines: []string{op.Bundle.Name + " stays installed although it " + reasons[0].Message + "."},
			})
		}
	}
}

func (w *writer) objectOf(pkg, bundle string) string {
	name := pkg
	if w.plan.OLM.CreatesCSVs() {
		name = bundle
	}
	return w.plan.OLM.Words().OperatorKind + "/" + name
}

// addNotUpgradeable tells of the ClusterVersion's Upgradeable=False, where the plan upgrades the cluster.
func (w *writer) addNotUpgradeable() {
	state := w.in.Stages[0].Profile.ClusterVersion
	condition := state.NotUpgradeable
	if condition == nil || w.course.Furthest == 0 {
		return
	}
	reasons := cmp.Or(strings.Join(group.Distinct(state.Reasons), ", "), condition.Reason)
	text := "the cluster reports Upgradeable=False" + phrase.If(reasons != "", " ("+reasons+")") +
		", and starts no upgrade to " + w.version(1).Minor() + " until that is gone" +
		phrase.If(condition.Message != "", ": "+strings.TrimSuffix(phrase.OneLine(condition.Message), "."))
	w.warn("", "%s", text)
	// The steps move the operators that are in the way, and have a person acknowledge the gates.
	if state.HasOtherObstacle() {
		w.leave(wording.Problem{Code: codeNotUpgradeable, Object: "ClusterVersion/version", Lines: []string{phrase.Capital(text) + "."}})
	}
}

// addRetiredCatalogs tells of each Subscription to a catalog that the plan's target no longer has.
func (w *writer) addRetiredCatalogs() {
	for _, source := range group.Filter(w.in.Sources, func(s Source) bool { return s.RetiredAt > 0 }) {
		for _, request := range w.in.Requests {
			for _, sub := range group.Filter(request.Subscriptions, func(sub solve.Subscription) bool { return sub.Catalog == source.Name }) {
				text := fmt.Sprintf("%s comes from %s, which %s no longer has. It gets no upgrade there, and nothing in its namespace resolves "+
					"once that catalog is gone: move its Subscription to another catalog first", sub.Package, source.Name, w.version(source.RetiredAt))
				w.warn(request.Namespace, "%s", text)
				w.leave(wording.Problem{
					Code: codeCatalogRetired, Namespace: request.Namespace, Object: "CatalogSource/" + source.Name, Packages: []string{sub.Package},
					Lines: []string{text + "."},
				})
			}
		}
	}
}

// addUnplanned tells of the namespaces that were not asked about, where the plan upgrades the cluster under them.
func (w *writer) addUnplanned() {
	if w.course.Furthest == 0 {
		return
	}
	var others []string
	for _, ns := range w.Start.Namespaces {
		if slices.Contains(w.Namespaces, ns.Name) || len(ns.Bundles()) == 0 {
			continue
		}
		others = append(others, ns.Name)
		for _, b := range ns.Bundles() {
			for stage := range w.course.Furthest {
				reason, blocks := w.Blocks(ns.Name, stage, b)
				if !blocks {
					continue
				}
				text, pkg := fmt.Sprintf("the cluster cannot leave %s with %s in %s, which %s", w.version(stage), b.Name, ns.Name, reason.Message), search.PackageOf(b)
				w.warn("", "%s", text)
				w.leave(wording.Problem{
					Code: codeUnplanned, Namespace: ns.Name, Object: w.objectOf(pkg, b.Name), Packages: []string{pkg},
					Lines: []string{phrase.Capital(text) + "."},
				})
				break
			}
		}
	}
	if len(others) > 0 {
		w.warn("", "this plan has no steps for the operators in %s: plan without --namespace before the cluster is upgraded", phrase.And(phrase.Few(others, 6)))
	}
}
