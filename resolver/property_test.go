package resolver

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
)

// randomWorld returns up to four packages of up to four versions, and a request.
func randomWorld(random *rand.Rand) (spec, request string) {
	packages := []string{"a", "b", "c", "d"}[:2+random.IntN(3)]
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	chance := func(in int) bool { return random.IntN(in) == 0 }
	request = "kube=" + pick("1.20", "1.25", "1.30") + pick("", " api=X")
	for i, pkg := range packages {
		versions := []string{"1.0.0", "2.0.0", "3.0.0", "4.0.0"}[:1+random.IntN(4)]
		spec += fmt.Sprintf("%s/s: %s\n", pkg, strings.Join(versions, " "))
		for _, v := range versions {
			for _, fact := range []string{
				"kube " + pick("1.22.0", "1.28.0"), "owns " + pick("X", "Y"), pick("uses X", "uses Y", "native X"),
				"needs " + pick(packages...) + " " + pick(">=", "<=", "") + pick("1.0.0", "2.0.0", "3.0.0"),
			} {
				if chance(4) {
					spec += fmt.Sprintf("%s %s: %s\n", pkg, v, fact)
				}
			}
			if chance(4) {
				spec += fmt.Sprintf("%s/s %s: range <%[2]s\n", pkg, v)
			}
		}
		if len(versions) > 2 && chance(3) {
			spec += fmt.Sprintf("%s/s %s: skips 1.0.0\n", pkg, versions[len(versions)-1])
		}
		if i == 0 || chance(2) {
			request += " " + pkg
		}
		if chance(3) {
			request += fmt.Sprintf(" %s%s.v%s", pick("+", "+", "+", "+", "!"), pkg, pick(versions...))
		}
	}
	return spec, request
}

// allowed judges a set of bundles by the rules as the documentation states them.
func allowed(c *catalog.Catalog, req Request, set []*catalog.Bundle) bool {
	installed := req.Installed()
	owned := map[catalog.API]bool{}
	for _, b := range set {
		channel := c.Package(b.Package).Channels[0]
		if !slices.Contains(installed, b) && (len(req.Cluster.Fit(b).Reasons) > 0 || channel.SkippedBy()[b.Name] != nil) {
			return false
		}
		for _, api := range b.APIs {
			if owned[api] {
				return false
			}
			owned[api] = true
		}
		for _, r := range b.Requirements {
			served := r.Kind == catalog.RequiresAPI && req.Cluster.Serves(r.API) && !slices.ContainsFunc(installed, r.Passes)
			if !served && !slices.ContainsFunc(set, r.Passes) {
				return false
			}
		}
	}
	for _, sub := range req.Subscriptions {
		if !slices.ContainsFunc(set, func(b *catalog.Bundle) bool {
			if b.Package != sub.Package || slices.Contains(req.Orphans, b) {
				return false
			}
			return sub.Installed == nil || sub.Installed == b || c.Package(b.Package).Channels[0].Entry(b.Name).EdgeFrom(sub.Installed) != ""
		}) {
			return false
		}
	}
	return !slices.ContainsFunc(req.Orphans, func(b *catalog.Bundle) bool { return !slices.Contains(set, b) })
}

// anyAllowed tries every set of at most one bundle of each package.
func anyAllowed(c *catalog.Catalog, req Request, rest []*catalog.Package, set []*catalog.Bundle) bool {
	if len(rest) == 0 {
		return allowed(c, req, set)
	}
	return anyAllowed(c, req, rest[1:], set) || slices.ContainsFunc(rest[0].Bundles, func(b *catalog.Bundle) bool {
		return anyAllowed(c, req, rest[1:], append(set, b))
	})
}

func TestAgainstBruteForce(t *testing.T) {
	const rounds = 1500
	satisfiable := 0
	for seed := range uint64(rounds) {
		spec, request := randomWorld(rand.New(rand.NewPCG(seed, 0)))
		r := world(t, spec)
		c, req := r.catalogs[0], ask(t, r, request)
		result := r.Resolve(req)
		if result.Satisfiable != anyAllowed(c, req, c.Packages, nil) ||
			result.Satisfiable && (len(result.Unfit()) > 0 || !allowed(c, req, bundlesOf(result.Picks))) {
			t.Fatalf("seed %d: %s gives %s in\n%s", seed, request, answer(result.Step), spec)
		}
		if result.Satisfiable {
			satisfiable++
		} else {
			checkFailure(t, fmt.Sprint("seed ", seed), r, req, result)
		}
		checkWhy(t, fmt.Sprint("seed ", seed), r, req, result)
	}
	if satisfiable < rounds/4 || satisfiable > rounds*3/4 {
		t.Errorf("%d of %d are satisfiable: the generator is lopsided", satisfiable, rounds)
	}
}

// checkWhy makes sure that Why has a cause for every bundle, and agrees with the step.
func checkWhy(t *testing.T, id string, r *Resolver, req Request, result Result) {
	for _, c := range r.catalogs {
		for _, name := range bundleNames(c.Packages...) {
			a, err := r.Why(req, c.Name, name)
			chosen := slices.ContainsFunc(result.Picks, func(p Pick) bool { return p.Bundle.Name == name && (p.Action == Keep || p.Catalog == c.Name) })
			if err != nil || a.Chosen != chosen || a.Cause == "" || len(a.Lines) < 2 {
				t.Errorf("%s: why %s:%s: %+v, %v", id, c.Name, name, a, err)
			}
		}
	}
}

// checkFailure makes sure that the conflict is minimal and that each remedy works under stock OLM.
func checkFailure(t *testing.T, id string, r *Resolver, req Request, result Result) {
	for _, remedy := range result.Remedies {
		step := r.Step(remedy.proof)
		held := strings.Contains(remedy.Text, "do not approve")
		if !remedy.proof.Stock || !step.Satisfiable || len(step.Unfit()) > 0 && !held || !r.Step(remedy.proof.withStock(false)).Satisfiable {
			t.Errorf("%s: %q gives %s", id, remedy.Text, answer(step))
		}
	}
	if req.V1 {
		return
	}
	p := r.newProblem(req)
	rules := p.conflict()
	if obeyable(p, rules, nil) {
		t.Errorf("%s: the conflict is none", id)
	}
	for i := range rules {
		if !obeyable(p, slices.Concat(rules[:i], rules[i+1:]), nil) {
			t.Errorf("%s: the conflict does without its part %d:\n%s", id, i, account(result))
		}
	}
}

// obeyable searches, without the solver, for nodes to add to chosen so that all rules hold.
func obeyable(p *problem, rules []*rule, chosen []*node) bool {
	count := func(nodes []*node) int {
		return len(slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !slices.Contains(chosen, n) }))
	}
	var open *choice
	for _, r := range rules {
		switch r.kind {
		case ruleUnfit, ruleDeprecated:
			if count(r.nodes) > 0 {
				return false
			}
		case rulePackage, ruleAPI:
			if count(r.nodes) > 1 {
				return false
			}
		case ruleDemand, ruleNeed:
			if (r.kind == ruleDemand || count(r.nodes) > 0) && count(p.options(r.choice)) == 0 {
				open = r.choice
			}
		}
	}
	return open == nil || slices.ContainsFunc(p.options(open), func(n *node) bool { return obeyable(p, rules, append(chosen, n)) })
}
