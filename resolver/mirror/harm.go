package mirror

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/solve"
)

// A trial has a cluster's two plans: on the whole catalogs, and on the mirror.
type trial struct {
	Subject
	attempt
}

// A harm is what a mirror does to one operator of a cluster, or to its upgrade.
type harm struct {
	finding.Finding
	namespace string
	// from is the bundle on which the mirror leaves a stranded operator. It may be nil.
	from *catalog.Bundle
	// packages are those to widen. Stage is where the harm shows.
	packages []string
	stage    int
}

// operator returns what becomes of an operator on the mirror, or nil.
func (t trial) operator(whole *plan.Operator) *plan.Operator {
	same := func(op *plan.Operator) bool { return op.Namespace == whole.Namespace && op.Package == whole.Package }
	if i := slices.IndexFunc(t.outcome.Operators, same); i >= 0 {
		return t.outcome.Operators[i]
	}
	return nil
}

// bundleAt returns the bundle with which an operator ends a stage, or nil.
func bundleAt(op *plan.Operator, stage int) *catalog.Bundle {
	if op == nil || stage >= len(op.Stays) || len(op.Stays[stage].Bundles) == 0 {
		return nil
	}
	bundles := op.Stays[stage].Bundles
	return bundles[len(bundles)-1]
}

func (s Subject) subject(op *plan.Operator, name string, stage int) string {
	return name + phrase.If(op.Namespace != "", " in "+op.Namespace) +
		phrase.If(len(s.Input.Stages) > 1, fmt.Sprintf(", with the catalog for %s,", s.Plan.Clusters[stage]))
}

// harms returns the operators that are stranded or, if there are none, the upgrades that are blocked:
// one operator that does not resolve stops all of its namespace.
func (t trial) harms() []harm {
	if stranded := t.stranded(); len(stranded) > 0 {
		return stranded
	}
	return t.blocked()
}

// channelsOf returns the channels that the cluster, as it is, names for an operator.
// It reports whether a Subscription or a ClusterExtension asks for the operator at all.
func (s Subject) channelsOf(op *plan.Operator) (channels []string, asked bool) {
	for _, r := range group.Filter(s.Input.Requests, func(r bind.Request) bool { return !r.OLM.IsNamespaced() || r.Namespace == op.Namespace }) {
		for _, each := range group.Filter(r.Subscriptions, func(each solve.Subscription) bool { return each.Package == op.Package }) {
			channels, asked = append(channels, each.Channel), true
		}
		for _, each := range group.Filter(r.Extensions, func(each solve.Extension) bool { return each.Package == op.Package }) {
			channels, asked = append(channels, each.Channels...), true
		}
	}
	return channels, asked
}

// blocked returns the upgrades that the whole catalogs allow and the mirror does not: the cluster's
// own, or else those of operators that end short of the mirror's head.
func (t trial) blocked() []harm {
	stage := min(t.Plan.Furthest, t.outcome.Furthest)
	behind := group.Filter(t.Plan.Operators, func(op *plan.Operator) bool {
		return catalog.NameOf(bundleAt(t.operator(op), stage)) != catalog.NameOf(bundleAt(op, stage))
	})
	names := func(ops []*plan.Operator) []string {
		return group.Map(ops, func(op *plan.Operator) string { return op.Package })
	}
	f := finding.Finding{Rule: check.ImageSetBlockedUpgrade, Severity: finding.Error}
	if t.outcome.Furthest < t.Plan.Furthest {
		next := t.Plan.Clusters[stage+1]
		blockers := group.Filter(t.outcome.Operators, func(op *plan.Operator) bool {
			return stage+1 < len(op.Stays) && op.Stays[stage+1].Status == plan.Blocked
		})
		f.Message = fmt.Sprintf("The mirror keeps the cluster from %s, which it reaches with the whole catalogs.%s", next, firstCause(t.outcome))
		if len(blockers) == 0 {
			return []harm{{Finding: f, packages: names(t.Plan.Operators), stage: stage}}
		}
		f.Package, f.Channels = blockers[0].Package, []string{blockers[0].Channel}
		return []harm{{Finding: f, namespace: blockers[0].Namespace, packages: names(blockers), stage: stage}}
	}

	var harms []harm
	for _, op := range behind {
		onMirror := t.operator(op)
		if onMirror == nil || op.Bundle == nil || onMirror.Head == nil || catalog.NameOf(onMirror.Bundle) == onMirror.Head.Name {
			continue
		}
		if onMirror.Bundle != nil && catalog.CompareBundles(onMirror.Bundle, op.Bundle) > 0 {
			continue
		}
		f.Package, f.Channels = op.Package, []string{onMirror.Channel}
		f.Message = fmt.Sprintf("%s gets to %s with the whole catalogs, and on the mirror %s%s.", t.subject(op, op.Package, stage), op.Bundle.VersionString(),
			cmp.Or(phrase.If(onMirror.Bundle != nil, "stops at "+catalog.NameOf(onMirror.Bundle)), "is not installed"), phrase.If(onMirror.Stop != "", ": "+onMirror.Stop))
		neighbours := group.Filter(behind, func(other *plan.Operator) bool { return other.Namespace == op.Namespace })
		harms = append(harms, harm{Finding: f, namespace: op.Namespace, packages: names(neighbours), stage: stage})
	}
	return harms
}
