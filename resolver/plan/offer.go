package plan

import (
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/fit"
	"github.com/olmsim/olmsim/internal/wording/finding"
	"github.com/olmsim/olmsim/resolver"
)

// An offer is what stock OLM would do next in a state.
type offer struct {
	resolver.Step
	changes []resolver.Pick
	// from is the state with the pins that keep a fresh install off a bundle that cannot run.
	from, to state
	refusals []refusal
}

// A refusal is why a change must not be let through.
type refusal struct {
	resolver.Pick
	// reason is a predicate of the bundle, or else finding is set.
	reason  string
	finding *finding.Finding
}

// open reports whether there is a round, and it does no harm.
func (o *offer) open() bool { return len(o.changes) > 0 && len(o.refusals) == 0 }

func (o *offer) change(pkg string) *resolver.Pick {
	return resolver.Step{Picks: o.changes}.Pick(pkg)
}

func (o *offer) same(other *offer) bool {
	return slices.EqualFunc(o.changes, other.changes, func(a, b resolver.Pick) bool { return a.Bundle.Name == b.Bundle.Name })
}

func (u *unit) offer(s state) *offer { return u.offerWith(s, u.base.Orphans) }

// offerAlone is for a member that has nothing to do with the others.
func (u *unit) offerAlone(stage int, m member) *offer {
	return u.offerWith(state{stage, []member{m}}, nil)
}

func (u *unit) offerWith(s state, orphans []*catalog.Bundle) *offer {
	key := u.key(s)
	if len(orphans) == 0 {
		key += "\x00"
	}
	if known := u.offers[key]; known != nil {
		return known
	}
	req := u.request(s)
	req.Orphans = orphans
	o := u.judge(s, req)
	if unfit := o.Unfit(); !u.Stock && len(unfit) > 0 && !slices.ContainsFunc(unfit, func(p resolver.Pick) bool { return p.From != nil }) {
		if pinned, ok := u.resolvers[s.stage].Pinned(req); ok {
			if better := u.judge(u.absorb(s, pinned), pinned); better.open() {
				o = better
			}
		}
	}
	u.offers[key] = o
	return o
}

func (u *unit) judge(s state, req resolver.Request) *offer {
	o := &offer{Step: u.resolvers[s.stage].Step(req), from: s}
	o.changes, o.to = o.Changes(), u.absorb(s, req.After(o.Step))
	for i, m := range o.to.members {
		if m.installed != nil {
			o.to.members[i].pin = ""
		}
	}
	for _, p := range o.changes {
		if r, refused := u.refuse(p); refused {
			o.refusals = append(o.refusals, r)
		}
	}
	return o
}

func (u *unit) refuse(p resolver.Pick) (refusal, bool) {
	reasons := p.Fit.Reasons
	if u.v1 {
		reasons = slices.Concat(reasons, fit.RefusalsV1(p.Bundle, nil))
	}
	if len(reasons) > 0 {
		return refusal{Pick: p, reason: reasons[0].Message}, true
	}
	if p.From != nil {
		hop := u.checkHop(p.From, p.Bundle)
		if len(hop.Findings) > 0 && hop.Findings[0].Severity == finding.Error {
			return refusal{Pick: p, finding: &hop.Findings[0]}, true
		}
		if hop.Checked || !slices.Contains(u.base.Installed(), p.From) {
			return refusal{}, false
		}
	}
	// The profile stands in for the manifests of what is there now. With no stored version in
	// common, there is none to migrate to.
	for _, crd := range u.Stages[0].Profile.CRDs {
		for _, d := range u.library.CRDs(p.Bundle) {
			if d.Name == crd.Name && len(crd.Stored) > 0 && !slices.ContainsFunc(crd.Stored, func(v string) bool { return slices.Contains(d.Versions, v) }) {
				return refusal{Pick: p, reason: "drops every version that the cluster has stored of the CRD " + d.Name +
					" (" + strings.Join(crd.Stored, ", ") + "), so the API server refuses it (crd-stored-version-removed)"}, true
			}
		}
	}
	return refusal{}, false
}

// sentence says why the change must not be let through.
func (r refusal) sentence() string {
	if r.finding != nil {
		return r.finding.Message + " (" + r.finding.Rule + ")"
	}
	if r.RequiredBy != nil {
		return r.Bundle.Name + ", which " + r.RequiredBy.Name + " requires, " + r.reason + "."
	}
	return r.Bundle.Name + " " + r.reason + "."
}

// predicate is short enough for a table.
func (r refusal) predicate() string {
	if r.finding != nil {
		return "fails to install (" + r.finding.Rule + ")"
	}
	return r.reason
}
