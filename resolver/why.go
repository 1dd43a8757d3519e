package resolver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/explain"
)

// Answer says why one step does or does not hold a bundle.
type Answer struct {
	Namespace   string
	Satisfiable bool
	Chosen      bool
	// Involved is set where the namespace has, asks for or gets some bundle of that package.
	Involved bool
	// Cause is the first of the causes that Lines tells of.
	Cause Cause
	// Lines is a headline and then sentences.
	Lines []string
}

// Cause sorts the answers to "why".
type Cause string

// The causes. The first three are of a chosen bundle.
const (
	CauseSubscribed    Cause = "subscribed"
	CauseRequired      Cause = "required"
	CauseInstalled     Cause = "installed"
	CauseUpgraded      Cause = "upgraded"
	CauseUnfit         Cause = "unfit"
	CauseDeprecated    Cause = "deprecated"
	CauseSkipped       Cause = "skipped"
	CauseOffChain      Cause = "off-chain"
	CauseNotRequested  Cause = "not-requested"
	CauseNoEdge        Cause = "no-edge"
	CauseOutranked     Cause = "outranked"
	CauseHeldBack      Cause = "held-back"
	CauseUnsatisfiable Cause = "unsatisfiable"
)

func (a *Answer) say(cause Cause, format string, args ...any) {
	if a.Cause == "" {
		a.Cause = cause
	}
	a.Lines = append(a.Lines, fmt.Sprintf(format, args...))
}

// A subject is the bundle in question. Its source is nil if it is only known as installed.
type subject struct {
	*catalog.Bundle
	source *source
}

// Why explains what becomes of the bundle with the given name. With no catalog name, the bundle
// is taken from whichever catalog bears most on the request.
func (r *Resolver) Why(req Request, catalogName, name string) (Answer, error) {
	step := r.Step(req)
	b, err := r.subject(req, step, catalogName, name)
	if err != nil {
		return Answer{}, err
	}
	pick := step.Pick(b.Package)
	if i := slices.IndexFunc(step.Picks, func(p Pick) bool { return p.Bundle.Name == name }); i >= 0 { // A CSV made by hand has no package.
		pick = &step.Picks[i]
	}
	a := Answer{Namespace: req.Namespace, Satisfiable: step.Satisfiable}
	a.Involved = pick != nil || req.subscription(b.Package) != nil || req.extension(b.Package) != nil
	a.Chosen = pick != nil && pick.Bundle.Name == name && (pick.Action == Keep || pick.Catalog == b.source.Name)
	a.Lines = []string{whyHeadline(b, pick, a.Chosen)}

	switch {
	case pick != nil && pick.From != nil && pick.From.Name == name:
		a.say(CauseUpgraded, "It is installed, and this step upgrades it to %s.", pick.Bundle.VersionString())
		return a, nil
	case a.Chosen || b.source == nil:
	case b.source.Package(b.Package).Broken():
		a.Cause, a.Lines = CauseUnsatisfiable, append(a.Lines, faultLines(b.source.Package(b.Package).Faults)...)
		return a, nil
	case !req.Stock:
		for _, reason := range req.Cluster.Fit(b.Bundle).Reasons {
			a.say(CauseUnfit, "It %s.", reason.Message)
		}
	}
	switch {
	case b.source == nil && !a.Chosen:
	case req.V1:
		r.whyV1(req, b, &a)
	default:
		r.newProblem(req).why(b, &a)
	}
	if !step.Satisfiable {
		lines := r.diagnose(req).lines
		a.say(CauseUnsatisfiable, "Nothing at all is chosen: %s", lines[0])
		a.Lines = append(a.Lines, lines[1:]...)
	}
	if a.Chosen {
		a.Lines = append(a.Lines, req.Warnings(Step{Picks: []Pick{*pick}})...)
	} else {
		r.whyInTheEnd(req, step, b, &a)
	}
	return a, nil
}

func whyHeadline(b subject, pick *Pick, chosen bool) string {
	switch {
	case !chosen && pick != nil && pick.Bundle.Name == b.Name:
		return fmt.Sprintf("%s from %s is not chosen; the one from %s is.", b.Name, b.source.Name, pick.Catalog)
	case !chosen && pick != nil && pick.Action == Keep:
		return fmt.Sprintf("%s is not chosen; %s stays.", b.Name, pick.Bundle.Name)
	case !chosen && pick != nil:
		return fmt.Sprintf("%s is not chosen; %s is.", b.Name, pick.Bundle.Name)
	case !chosen:
		return b.Name + " is not chosen."
	case pick.Action == Keep:
		return b.Name + " stays installed."
	case pick.Action == Upgrade:
		return fmt.Sprintf("%s is chosen, as the upgrade from %s.", b.Name, pick.From.Name)
	}
	return b.Name + " is chosen."
}

// whyInTheEnd adds what later steps, and stock OLM, do with the bundle.
func (r *Resolver) whyInTheEnd(req Request, step Step, b subject, a *Answer) {
	var path []string
	for later := range r.onward(req) {
		if p := later.Pick(b.Package); p != nil && p.Action != Keep {
			if path = append(path, p.Bundle.VersionString()); p.Bundle.Name == b.Name && len(path) > 1 {
				a.say(a.Cause, "OLM gets there in later steps: %s.", strings.Join(phrase.Ends(path, 8), " → "))
				break
			}
		}
	}
	if stock := r.compareWithStock(req, step); stock.Differs {
		if p := stock.Pick(b.Package); p != nil && p.Bundle.Name == b.Name {
			a.say(a.Cause, "Stock OLM %s.", stock.Outcome)
		}
	}
}

func (r *Resolver) subject(req Request, step Step, catalogName, name string) (subject, error) {
	if catalogName != "" && r.source(catalogName) == nil {
		return subject{}, r.unknownCatalog(catalogName)
	}
	var found []subject
	for _, s := range r.ranked(nil, "") {
		for _, pkg := range s.Packages {
			if b := pkg.Bundle(name); b != nil && (catalogName == "" || catalogName == s.Name) {
				found = append(found, subject{b, s})
			}
		}
	}
	if len(found) > 0 {
		picked := func(b subject) bool { return step.has(Pick{Bundle: b.Bundle, Catalog: b.source.Name}) }
		subscribed := func(b subject) bool {
			sub := req.subscription(b.Package)
			return sub != nil && sub.Catalog == b.source.Name
		}
		return slices.MinFunc(found, func(a, b subject) int {
			return 2*trueFirst(picked(a), picked(b)) + trueFirst(subscribed(a), subscribed(b))
		}), nil
	}
	for _, b := range req.Installed() {
		if b.Name == name {
			return subject{Bundle: b}, nil
		}
	}
	where := ""
	if catalogName != "" {
		where = " in catalog " + catalogName
	}
	return subject{}, fmt.Errorf("unknown bundle %q%s%s", name, where, r.nearestBundle(name))
}

func (b subject) String() string { return explain.Name(b.Bundle) }
