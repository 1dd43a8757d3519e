package lifecycle

import (
	"cmp"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/solve"
)

// An extensionController is OLM v1. It chooses a bundle for each extension alone, and then
// tries to write it (extension_apply.go).
type extensionController struct{ *Engine }

func (e extensionController) next(s *State, ns *Namespace, round *Round) {
	round.Request.Extensions = group.Filter(round.Request.Extensions, func(x solve.Extension) bool { return !ns.Extension(x.Package).NotLoaded })
	served := !slices.ContainsFunc(ns.Extensions, func(x Extension) bool { return len(s.unserved(&x)) > 0 })
	if served {
		round.Step = e.Step(round.Request)
	}
	changes := round.Changes()
	if !round.Satisfiable {
		round.Halt = Unsatisfiable
		for i := range ns.Extensions {
			if p, _ := e.choose(s, ns, &ns.Extensions[i], round.Request.Stock); p != nil && p.Action != solve.Keep {
				changes = append(changes, *p)
			}
		}
	}
	round.Installs = group.Filter(changes, func(p solve.Pick) bool {
		failed := ns.Extension(p.Bundle.Package).Failed
		return failed == nil || failed.Bundle != p.Bundle
	})
}

// unserved names the ClusterCatalogs that an extension selects, and that are not served.
func (s *State) unserved(x *Extension) []string {
	var names []string
	for _, c := range s.ClusterCatalogs {
		if c.Unreachable && x.Sees(c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

// Alone returns the request for one extension of a namespace.
func (s *State) Alone(ns *Namespace, x *Extension, stock bool) solve.Request {
	return solve.Request{Namespace: ns.Name, Extensions: []solve.Extension{x.Extension}, Cluster: ns.Cluster, Stock: stock, OLM: s.OLM}
}

// choose resolves one extension. Both results are nil where its catalogs are not at hand, or are gone.
func (e *Engine) choose(s *State, ns *Namespace, x *Extension, stock bool) (*solve.Pick, *ExtensionFault) {
	if names := s.unserved(x); len(names) > 0 {
		return nil, x.withEvidence(&ExtensionFault{Cause: CatalogNotServed, Catalogs: names})
	}
	if x.NotLoaded || x.outlivesCatalogs() {
		return nil, nil
	}
	req := s.Alone(ns, x, stock)
	if step := e.Step(req); step.Satisfiable {
		return &step.Picks[0], nil
	}
	selection := e.Select(req, x.Extension)
	fault := &ExtensionFault{Cause: NoMatch, Selection: &selection}
	switch best := selection.Best; {
	case len(selection.Faults) > 0, len(selection.Candidates) == 0:
	case len(best) > 1:
		fault.Cause, fault.Catalogs = CatalogTie, group.Map(best, func(c solve.Candidate) string { return c.Catalog.Name })
	case len(best) == 1:
		fault.Cause, fault.Bundle = HasDependency, best[0].Bundle
	case selection.Furthest()[0].Stopped == solve.Successor:
		fault.Cause = NoEdge
	}
	return nil, x.withEvidence(fault)
}

// withEvidence adds OLM's own message to a fault that it tells of. Its words for NoMatch and NoEdge are the same.
func (x *Extension) withEvidence(f *ExtensionFault) *ExtensionFault {
	unmatched := func(of *ExtensionFault) bool { return of.Cause == NoMatch || of.Cause == NoEdge }
	if seen := x.Seen; seen != nil && !seen.Outdated && (f.Same(seen) || unmatched(f) && unmatched(seen)) {
		f.Message = seen.Message
	}
	return f
}

// install leaves the bundle before one that fails.
func (e extensionController) install(s *State, namespace string, changes []solve.Pick) (failed []CSV) {
	for _, p := range changes {
		if e.attempt(s, namespace, p) != nil {
			failed = append(failed, CSV{Bundle: p.Bundle, Phase: v1alpha1.CSVPhaseFailed})
		}
	}
	return failed
}

// Course is what becomes of one extension.
type Course struct {
	Hops []Hop
	// Fault is why OLM v1 ends up retrying, or nil if it comes to rest. Tried is the pick that it fails to install, or nil.
	Fault *ExtensionFault
	Tried *solve.Pick
	// Doomed has the CRDs that go if that pick does succeed.
	Doomed []fit.CustomKind
}

// Follow lets stock OLM v1 take one extension as far as it goes.
func (e *Engine) Follow(s *State, namespace, pkg string) Course {
	var course Course
	had := append(group.Map(s.CRDs, func(c *CRD) fit.CustomKind { return fit.KindOf(c.CRD) }), e.currentKinds(s, s.Namespace(namespace).Extension(pkg))...)
	// A CRD that one hop brings and another drops is there for seconds, and cannot be annotated beforehand.
	existing := func(kinds []fit.CustomKind) []fit.CustomKind {
		return group.Filter(kinds, func(k fit.CustomKind) bool { return slices.ContainsFunc(had, k.Is) })
	}
	for {
		ns := s.Namespace(namespace)
		x := ns.Extension(pkg)
		p, fault := e.choose(s, ns, x, true)
		switch {
		case p == nil:
			course.Fault = cmp.Or(fault, e.stillSeen(s, ns, x, nil))
			return course
		case p.Action == solve.Keep && x.HalfApplied == nil:
			s.Edit(namespace).Extension(pkg).Failed = nil
			course.Fault = e.stillSeen(s, ns, x, p.Bundle)
			return course
		case slices.ContainsFunc(course.Hops, func(h Hop) bool { return h.Bundle == p.Bundle }): // The edges go round.
			return course
		}
		if course.Fault = e.attempt(s, namespace, *p); course.Fault != nil {
			course.Tried, course.Doomed = p, existing(e.Doomed(s, s.Namespace(namespace).Extension(pkg), p.Bundle))
			return course
		}
		hop := s.Namespace(namespace).Extension(pkg).Last
		hop.Deleted = existing(hop.Deleted)
		course.Hops = append(course.Hops, hop)
	}
}

// Trouble returns why OLM v1 does not get on with an extension now, or nil. A bundle that it has yet to try is no trouble.
func (e *Engine) Trouble(s *State, ns *Namespace, x *Extension, stock bool) *ExtensionFault {
	p, fault := e.choose(s, ns, x, stock)
	if fault == nil && !stock && (x.Seen != nil || x.Failed != nil) { // It is stock OLM that has tried something.
		p, fault = e.choose(s, ns, x, true)
	}
	switch {
	case p == nil:
		return cmp.Or(fault, e.stillSeen(s, ns, x, nil))
	case x.Failed != nil && x.Failed.Bundle == p.Bundle:
		return x.Failed
	case p.Action == solve.Keep && x.HalfApplied == nil:
		return e.stillSeen(s, ns, x, p.Bundle)
	case p.Action == solve.Keep || x.Seen != nil && x.Seen.Cause != RollingOut:
		return e.attempt(s.Clone(), ns.Name, *p)
	}
	return nil
}

// stillSeen returns what OLM v1 has reported of an extension, unless that is known not to hold for
// the bundle that it chooses now. The bundle is nil where the catalogs are not at hand.
func (e *Engine) stillSeen(s *State, ns *Namespace, x *Extension, chosen *catalog.Bundle) *ExtensionFault {
	seen := x.Seen
	if seen == nil || seen.Outdated {
		return nil
	}
	holds := true
	switch {
	case seen.Cause == CatalogNotServed:
	case seen.Cause.OfResolution(), seen.Cause == RollingOut:
		holds = chosen == nil
	case seen.Bundle == nil:
	case seen.Cause.Outside():
		holds = chosen == nil || chosen.Name == seen.Bundle.Name || x.Installed == nil || chosen.Name != x.Installed.Name
	case chosen == nil:
		holds = x.Allows(seen.Bundle.Version)
	default:
		holds = chosen.Name == seen.Bundle.Name
	}
	switch {
	case !holds, seen.Cause == PreflightRefused && x.SkipPreflight:
		return nil
	case seen.Cause == APIUnserved && !slices.ContainsFunc(seen.Missing, func(need Need) bool { return !s.serves(ns, need) }):
		return nil
	case seen.Cause == ObjectExists:
		return e.seenConflict(s, ns, x, chosen)
	}
	return seen
}

// observe finds out which release's CRDs are on the cluster, and whether one has been left half applied.
func (e extensionController) observe(s *State, namespaces []string) {
	for _, name := range namespaces {
		ns := s.Edit(name)
		for i := range ns.Extensions {
			x := &ns.Extensions[i]
			if x.Seen != nil && x.Seen.Cause.OfApply() {
				x.HalfApplied = x.Seen.Bundle
			}
			e.observeCRDs(s, x)
			refusesInstalled := x.Seen != nil && x.Seen.Cause == PreflightRefused && x.Installed != nil && x.Seen.Bundle != nil && x.Seen.Bundle.Name == x.Installed.Name
			if refusesInstalled { // The preflight runs only where Helm has something to do.
				x.HalfApplied = cmp.Or(x.HalfApplied, x.Installed)
			}
		}
	}
}

func (e *Engine) observeCRDs(s *State, x *Extension) {
	for _, kind := range e.Library.CustomKinds(x.Installed) {
		if old := s.crdOfKind(kind); old != nil && old.Release == nil { // A profile may not say whose it is.
			owned := *old
			owned.Release = new(x.Release())
			s.PutCRD(owned)
		}
	}
	for _, old := range group.Filter(s.CRDs, x.owns) {
		found := *old
		installed := e.Library.Manifests(x.Installed).CRD(old.Name)
		found.Manifest = cmp.Or(e.Library.Manifests(x.HalfApplied).CRD(old.Name), installed)
		if b := e.releaseWithSchema(x, old); b != nil {
			found.Manifest = e.Library.Manifests(b).CRD(old.Name)
			if installed != nil && found.Manifest != installed && x.Seen != nil {
				x.HalfApplied = cmp.Or(x.HalfApplied, b)
			}
		}
		s.PutCRD(found)
	}
}

// releaseWithSchema returns a release of an extension's package that has a CRD as the cluster does, or nil.
func (e *Engine) releaseWithSchema(x *Extension, crd *CRD) *catalog.Bundle {
	if crd.Schema == "" {
		return nil
	}
	for _, b := range slices.Concat([]*catalog.Bundle{x.Installed, x.HalfApplied}, e.Bundles(x.Package)) {
		if manifest := e.Library.Manifests(b).CRD(crd.Name); manifest != nil && cluster.SchemaDigest(manifest.Definition.Spec.Versions) == crd.Schema {
			return b
		}
	}
	return nil
}

// reconcile tries again what has failed, as OLM v1 keeps doing. It begins no other upgrade.
func (e extensionController) reconcile(s *State, _ string) {
	for _, ns := range slices.Clone(s.Namespaces) {
		for _, x := range ns.Extensions {
			if x.Failed == nil && x.HalfApplied == nil {
				continue
			}
			if p, _ := e.choose(s, ns, &x, true); p != nil && (p.Action == solve.Keep && x.HalfApplied != nil || x.Failed != nil && p.Bundle == x.Failed.Bundle) {
				e.attempt(s, ns.Name, *p)
			} else {
				s.Edit(ns.Name).Extension(x.Package).Failed = nil
			}
		}
	}
}

// clusterUpgraded forgets the failures, so that the next round has their bundles again.
func (extensionController) clusterUpgraded(s *State) {
	for _, each := range s.Namespaces {
		ns := s.Edit(each.Name)
		for i := range ns.Extensions {
			ns.Extensions[i].Failed = nil
		}
	}
}

// CRDsOf returns the kinds whose CRDs an extension has written, as far as they are known.
func (e *Engine) CRDsOf(s *State, x *Extension) []fit.CustomKind {
	kinds := e.currentKinds(s, x)
	for _, crd := range group.Filter(s.CRDs, x.owns) {
		if kind := fit.KindOf(crd.CRD); x.Current() != nil && !slices.ContainsFunc(kinds, kind.Is) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
