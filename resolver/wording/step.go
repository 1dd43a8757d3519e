// Package wording turns the typed results of the other packages into sentences and commands.
// Nothing reads them back.
//
// Nothing in it is promised.
package wording

import (
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording/explain"
)

var fates = map[lifecycle.Fate]string{
	lifecycle.RunsUnlisted:         "runs where its authors did not publish it",
	lifecycle.BlocksClusterUpgrade: "blocks the cluster's next upgrade",
	lifecycle.LacksNode:            "risks having no node to run on",
	lifecycle.UncheckedByV1:        "risks failing once it runs: OLM v1 does not check what a bundle needs of the cluster",
	lifecycle.RefusedByV1:          "fails to install",
	lifecycle.FailsPlan:            "fails to install (the InstallPlan fails)",
	lifecycle.FailsInGroup:         "fails with UnsupportedOperatorGroup",
	lifecycle.StaysPending:         "stays Pending",
}

// Fate gives a predicate such as "stays Pending". It is empty for a bundle that runs.
func Fate(f lifecycle.Fate) string { return fates[f] }

// Harm gives a clause. It is empty for no harm.
func Harm(h lifecycle.Harm) string {
	switch h {
	case lifecycle.Stuck:
		return "the namespace is then stuck: nothing in it can install or upgrade any more, not even a fixed release"
	case lifecycle.BlocksOnUpgrade:
		return "any upgrade of that blocks the whole namespace"
	}
	return ""
}

// BundleNames returns the name of each pick's bundle.
func BundleNames(picks []solve.Pick) []string {
	return group.Map(picks, func(p solve.Pick) string { return p.Bundle.Name })
}

// StockOutcome continues the sentence "Stock OLM ...". It is empty where stock OLM agrees.
func StockOutcome(c advice.Comparison) string {
	if c.Agrees() {
		return ""
	}
	if harm := Harm(lifecycle.HarmOf(c.Stock.Changes())); harm != "" {
		return stockAction(c) + "; " + harm
	}
	return stockAction(c)
}

// stockAction says what stock OLM does that we do not.
func stockAction(c advice.Comparison) string {
	const ignoresServed = ", because it does not count APIs that the cluster serves"
	switch {
	case c.StockFailure != nil:
		return "fails: " + strings.TrimSuffix(Failure(*c.StockFailure)[1], ".")
	case c.ServedNeed != nil:
		return "finds no solution: it wants an operator for " + c.ServedNeed.String() + ", although the cluster serves it"
	case !c.Stock.Satisfiable:
		return "finds no solution: it wants an operator for a required API, although the cluster serves it"
	case len(c.Stock.UnmetByOLM) > 0:
		return overlooks(c.Stock.UnmetByOLM)
	}

	extra := BundleNames(group.Filter(c.Stock.Changes(), func(p solve.Pick) bool {
		return c.Ours.Satisfiable && len(p.Fit.Reasons) == 0 && !c.Ours.Has(p)
	}))
	unfit := unfitWithFates(c.Stock)
	switch {
	case unfit != "" && len(extra) > 0:
		return fmt.Sprintf("installs %s with %s", phrase.And(phrase.Few(extra, 4)), unfit)
	case unfit != "":
		return "installs " + unfit
	case len(extra) > 0:
		return "installs " + phrase.And(phrase.Few(extra, 6)) + ignoresServed
	}
	omitted := group.Filter(c.Ours.Changes(), func(p solve.Pick) bool { return !c.Stock.Has(p) })
	if len(omitted) == 0 {
		return "installs " + phrase.And(phrase.Few(BundleNames(c.Stock.Changes()), 6)) + ", which the cluster cannot run"
	}
	return "does not install " + phrase.And(BundleNames(omitted)) + ignoresServed
}

// unfitWithFates names the unfit changes of a step, and what becomes of them.
func unfitWithFates(s solve.Step) string {
	var clauses []string
	for _, alike := range group.By(s.Unfit(), lifecycle.FateOf) {
		fate := explain.Conjugate(Fate(lifecycle.FateOf(alike[0])), len(alike))
		clauses = append(clauses, phrase.And(BundleNames(alike))+", which "+fate)
	}
	return strings.Join(clauses, ", and ")
}

func overlooks(unmet []solve.Choice) string {
	missed := group.Map(unmet, func(c solve.Choice) string {
		if c.Subscription != nil {
			return "the subscription to " + c.Subscription.String()
		}
		return fmt.Sprintf("the need of %s for %s", explain.Name(c.Dependent.Bundle), c.Requirement)
	})
	return fmt.Sprintf("overlooks %s in this step, by a fault in its search", phrase.And(missed))
}

// Avoidance continues the sentence "On a real cluster, ...". It is empty where nothing needs avoiding.
func Avoidance(c advice.Comparison) string {
	switch c.Avoidance {
	case advice.BySteering:
		return steering(c.Remedy.Steering)
	case advice.AllOrNothing:
		return "nothing gives this answer: Manual approval holds back the whole InstallPlan, the sound changes with the harmful one"
	case advice.NoSetting:
		return "no setting of " + c.Request.OLM.Words().AnAsker + " makes stock OLM give this answer"
	}
	return ""
}

// Warnings lists what a person should know about the bundles of a step. Phases may be nil.
func Warnings(step solve.Step, on *cluster.Cluster, phases map[*catalog.Bundle]cluster.Status) []string {
	var out []string
	if len(step.UnmetByOLM) > 0 {
		out = append(out, "OLM "+overlooks(step.UnmetByOLM))
	}
	if step.NotRetraced {
		out = append(out, "OLM must backtrack here, and the problem is too large to retrace its search: this is the best solution, and OLM may miss it")
	}
	for _, p := range step.Picks {
		name := p.Bundle.Name
		out = append(out, notRunning(p, phases)...)
		for _, reason := range p.Fit.Reasons {
			out = append(out, name+phrase.If(p.Action == solve.Keep, " stays installed although it")+" "+reason.Message)
		}
		for _, doubt := range p.Fit.Doubts {
			out = append(out, name+" "+doubt.String())
		}
		if p.OLM.RefusesAfterChoosing() && p.Action != solve.Keep {
			for _, reason := range fit.RefusalsV1(p.Bundle, on) {
				out = append(out, name+" "+reason.Message)
			}
			if fit.MayRefuseV1(p.Bundle, on) {
				out = append(out, name+" "+WebhooksUnknown)
			}
		}
		out = append(out, deprecations(p)...)
	}
	return out
}

// notRunning warns of a CSV that is there and does not run, whatever its Subscription reports.
func notRunning(p solve.Pick, phases map[*catalog.Bundle]cluster.Status) []string {
	if status := phases[p.From]; status.Failing() {
		return []string{fmt.Sprintf("%s is %s: upgrading from it leaves the namespace stuck until that CSV is deleted", p.From.Name, status)}
	}
	if status := phases[p.Bundle]; p.Action == solve.Keep && status.Failing() {
		return []string{fmt.Sprintf("%s is %s: the operator does not run, even if its Subscription says AtLatestKnown", p.Bundle.Name, status)}
	}
	return nil
}

func deprecations(p solve.Pick) []string {
	var out []string
	add := func(subject, message string) {
		if message != "" {
			out = append(out, fmt.Sprintf("%s is deprecated: %s", subject, phrase.OneLine(message)))
		}
	}
	b := p.Bundle
	if home := p.Home; home != nil {
		add("package "+home.Name, home.Deprecation)
		if c := home.Channel(p.Channel); c != nil {
			add(fmt.Sprintf("channel %s/%s", home.Name, c.Name), c.Deprecation)
		}
		if listed := home.Bundle(b.Name); listed != nil {
			b = listed
		}
	}
	add(b.Name, b.Deprecation)
	return out
}

// Sketches says what was not checked of bundles whose CSV is a sketch. It is empty if there are none.
func Sketches(bundles []*catalog.Bundle) []string {
	if len(bundles) == 0 {
		return nil
	}
	names := group.Distinct(group.Map(bundles, catalog.NameOf))
	return []string{"what is left out of " + phrase.And(phrase.Few(names, 3)) + " (a CSV without displayName is taken for a sketch)"}
}

// OtherOrders is what is not checked where OLM takes a pick back, and no order that was tried gives another answer.
const OtherOrders = "whether OLM's answer varies (it takes a pick back here, and not every order of its search was tried)"
