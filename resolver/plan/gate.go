package plan

import (
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/plan/search"
	"github.com/olmsim/olmsim/resolver/solve"
)

// A gate makes rounds wait for a person: Manual approval in a namespace, or under OLM v1 the
// pinned version of one extension.
type gate struct {
	// pkg is the extension's, or empty for a namespace.
	pkg string
	// before is the moment that must not come about while the gate is open. It is nil if there is none.
	before *search.Moment
	// reason is a clause.
	reason string
	closed bool
}

// offer returns what OLM offers behind the gate.
func (g *gate) offer(m *search.Moment) []solve.Pick {
	return group.Filter(m.Next.Installs, func(p solve.Pick) bool { return g.pkg == "" || p.Bundle.Package == g.pkg })
}

// concerns reports whether what has led to a moment bears on the gate.
func (g *gate) concerns(m *search.Moment) bool {
	switch {
	case g.pkg != "" && m.Edit != nil:
		return m.Edit.Package == g.pkg
	case g.pkg != "" && m.Trial != nil:
		return m.Trial.Pick(g.pkg) != nil
	}
	return true
}

// newGate looks for the first round that must not simply happen. OLM does not pause between
// rounds, so the gate closes before the change that would trigger the rounds that lead there.
func (w *writer) newGate(t *search.Track, pkg string) *gate {
	g := &gate{pkg: pkg}
	if w.in.Stock {
		return g
	}
	moments := group.Filter(t.Moments, g.concerns)
	for i, m := range moments {
		var next *search.Moment
		if i+1 < len(moments) {
			next = moments[i+1]
		}
		if g.reason = w.whyWait(m, g.offer(m), next); g.reason == "" {
			continue
		}
		for moments[i].Trial != nil {
			i--
		}
		for moments[i].Edit != nil && moments[i-1].Edit != nil {
			i--
		}
		g.before = moments[i]
		break
	}
	return g
}

// whyWait says why OLM must not take an offer at once, or is empty. Next may be nil.
func (w *writer) whyWait(m *search.Moment, offer []solve.Pick, next *search.Moment) string {
	if len(offer) == 0 {
		return ""
	}
	if next == nil || next.Trial == nil {
		if refusals := w.tryOffer(m, offer).Refusals; len(refusals) > 0 {
			return "OLM would go on to " + refusals[0].Bundle.Name
		}
		return "OLM would go on to " + offer[0].Bundle.Name
	}
	if i := slices.IndexFunc(offer, func(p solve.Pick) bool { return len(next.Trial.Migrations[p.Bundle.Package]) > 0 }); i >= 0 {
		return offer[i].Bundle.Name + " must wait for a migration"
	}
	if i := slices.IndexFunc(offer, func(p solve.Pick) bool { return len(next.Trial.Kept[p.Bundle.Package]) > 0 }); i >= 0 {
		return offer[i].Bundle.Name + " would delete a CRD"
	}
	if i := slices.IndexFunc(offer, func(p solve.Pick) bool { return len(w.narrowedCRDs(p)) > 0 }); i >= 0 {
		return offer[i].Bundle.Name + " must wait until the custom resources are tested"
	}
	return ""
}

// narrowedCRDs names those of a pick's CRDs that the cluster's resources may not fit. OLM v1 does not test resources.
func (w *writer) narrowedCRDs(p solve.Pick) []string {
	if w.plan.OLM.ComparesSchemas() {
		return nil
	}
	return w.Stages[0].Library.NarrowedCRDs(p.From, p.Bundle)
}
