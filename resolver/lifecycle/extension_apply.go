package lifecycle

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/solve"
)

// An application is one attempt of OLM v1 to write a bundle.
type application struct {
	*Engine
	state     *State
	namespace *Namespace
	extension *Extension
	bundle    *catalog.Bundle
	// obstacles has what the manifests alone show to fail.
	obstacles []fit.Obstacle
}

// attempt has OLM v1 install a pick. It returns why that fails, or nil.
func (e *Engine) attempt(s *State, namespace string, p solve.Pick) *ExtensionFault {
	ns := s.Edit(namespace)
	x := ns.Extension(p.Bundle.Package)
	a := application{Engine: e, state: s, namespace: ns, extension: x, bundle: p.Bundle, obstacles: e.obstacles(s, p.From, p.Bundle)}

	narrowed := a.preflight()
	fault := cmp.Or(a.convert(), a.unservedAPIs(), e.conflict(s, ns, x, p.Bundle))
	if fault == nil && len(narrowed) > 0 && !x.SkipPreflight {
		fault = &ExtensionFault{Cause: PreflightRefused, Obstacles: narrowed}
	}
	// What OLM has reported may have a cause that we cannot work out.
	seen := e.stillSeen(s, ns, x, p.Bundle)
	if seen != nil && (fault == nil && !seen.Cause.OfApply() || fault != nil && seen.Cause < fault.Cause) {
		fault = new(*seen)
	}
	deleted := e.Doomed(s, x, p.Bundle)
	if fault == nil {
		fault = a.write()
		if seen != nil && (fault == nil || seen.Cause < fault.Cause) {
			fault = new(*seen)
		}
	}
	if fault != nil {
		fault.Bundle = p.Bundle
		if x.Failed = x.withEvidence(fault); fault.Cause.OfApply() {
			x.HalfApplied = p.Bundle
		}
		return x.Failed
	}

	s.CRDs = group.Filter(s.CRDs, func(c *CRD) bool { return !slices.ContainsFunc(deleted, fit.KindOf(c.CRD).Is) })
	x.Last = Hop{Pick: p, Deleted: deleted, Unchecked: narrowed}
	x.Installed, x.HalfApplied = p.Bundle, nil
	x.Seen, x.Failed, x.deleted = nil, nil, nil
	return nil
}

// Doomed returns the kinds whose CRDs OLM v1 deletes once it has installed a bundle for an extension.
func (e *Engine) Doomed(s *State, x *Extension, b *catalog.Bundle) []fit.CustomKind {
	return group.Filter(e.Library.Lacking(b, e.currentKinds(s, x)), func(k fit.CustomKind) bool { return !s.keeps(k) })
}

// currentKinds returns those whose CRDs are in the release with which Helm compares the next one.
func (e *Engine) currentKinds(s *State, x *Extension) []fit.CustomKind {
	current := x.Current()
	if current != nil && len(current.APIs)+len(current.Manifests) == 0 { // No catalog may have it any more.
		return group.Map(group.Filter(s.CRDs, x.owns), func(c *CRD) fit.CustomKind { return fit.KindOf(c.CRD) })
	}
	return group.Distinct(group.Map(e.Library.CustomKinds(current), func(k fit.CustomKind) fit.CustomKind {
		if crd := s.crdOfKind(k); crd != nil {
			return fit.KindOf(crd.CRD)
		}
		return k
	}))
}

func (a application) obstaclesOf(kinds ...fit.Kind) []fit.Obstacle {
	return group.Filter(a.obstacles, func(o fit.Obstacle) bool { return slices.Contains(kinds, o.Kind) })
}

// convert returns why OLM v1 cannot turn the bundle into plain objects, or nil.
func (a application) convert() *ExtensionFault {
	if refusals := fit.RefusalsV1(a.bundle, a.namespace.Cluster); len(refusals) > 0 {
		return &ExtensionFault{Cause: Unsupported, Reason: &refusals[0]}
	}
	found := a.obstaclesOf(fit.CRDCopiesDiffer, fit.InvalidCSV, fit.InvalidWebhook, fit.OwnedCRDMissing, fit.UnsupportedKind)
	// A resource of the bundle's own CRD is no obstacle once the cluster has that.
	found = group.Filter(found, func(o fit.Obstacle) bool { return o.API == catalog.API{} || a.state.CRDOf(o.API) == nil })
	if len(found) > 0 {
		return &ExtensionFault{Cause: Unsupported, Obstacles: found}
	}
	return nil
}

// certificateAPI is that of the certificates which OLM v1 makes for webhooks. On OpenShift it needs none.
var certificateAPI = catalog.APIOf("cert-manager.io/v1", "Certificate")

// unservedAPIs returns the fault of a bundle with an object that the dry run cannot place, or nil.
func (a application) unservedAPIs() *ExtensionFault {
	ns := a.namespace
	if reason := a.reasonOf(ns, a.bundle, cluster.APINotServed); reason != nil {
		return &ExtensionFault{Cause: APIUnserved, Reason: reason}
	}
	if !a.state.AllAPIs || ns.Cluster.KubeMinor() == 0 {
		return nil
	}
	var needs []Need
	for _, doubt := range a.Fit(ns.Cluster, a.bundle).Doubts {
		if doubt.IsOfManifest() {
			needs = append(needs, Need{API: doubt.API})
		}
	}
	if a.bundle.CSV != nil && len(a.bundle.CSV.Webhooks) > 0 && !ns.Cluster.IsOpenShift() {
		needs = append(needs, Need{API: certificateAPI})
	}
	if missing := group.Filter(group.Distinct(needs), func(need Need) bool { return !a.state.serves(ns, need) }); len(missing) > 0 {
		return &ExtensionFault{Cause: APIUnserved, Missing: missing}
	}
	return nil
}

// manifestCRDs leaves out those that are only sketched.
func (a application) manifestCRDs() []*fit.CRD {
	return group.Filter(a.Library.CRDs(a.bundle), func(manifest *fit.CRD) bool { return manifest.Name != "" && manifest.Scope != "" })
}

// preflight compares the bundle's CRDs with those on the cluster, which a release that has failed may have written.
func (a application) preflight() []fit.Obstacle {
	var found []fit.Obstacle
	for _, manifest := range a.manifestCRDs() {
		old := a.state.CRD(manifest.Name)
		if old == nil {
			continue
		}
		if o := a.refusalOf(old, manifest); o != nil && o.Kind != fit.CRDKindChanged {
			found = append(found, *o)
		}
		if old.Manifest != nil {
			found = append(found, a.Library.Preflight(old.Manifest, manifest)...)
		}
	}
	return found
}

func (a application) refusalOf(old *CRD, manifest *fit.CRD) *fit.Obstacle {
	o := refusal(old, manifest)
	if o != nil {
		o.OLM = a.state.OLM
	}
	return o
}

// write applies all that the API server takes. It returns why that is not all, or nil.
func (a application) write() *ExtensionFault {
	refused := append(a.writeCRDs(), a.obstaclesOf(fit.InvalidObject, fit.InvalidWorkload, fit.RoleRefChanged, fit.FieldImmutable)...)
	selectors := group.Filter(a.obstaclesOf(fit.SelectorChanged), func(o fit.Obstacle) bool { return !slices.Contains(a.extension.deleted, o.Name) })
	switch {
	case a.namespace.Missing:
		return &ExtensionFault{Cause: NamespaceMissing}
	case len(refused) > 0:
		return &ExtensionFault{Cause: ApplyFailed, Obstacles: refused}
	case len(selectors) > 0:
		return &ExtensionFault{Cause: SelectorRefused, Obstacles: selectors, Deployments: group.Map(selectors, func(o fit.Obstacle) string { return o.Name })}
	}
	return nil
}

func (a application) writeCRDs() (refused []fit.Obstacle) {
	s := a.state
	if !fit.HasManifests(a.bundle) {
		s.assumeServed(a.bundle.APIs)
	}
	for _, manifest := range a.manifestCRDs() {
		var written CRD
		if old := s.CRD(manifest.Name); old != nil {
			if o := a.refusalOf(old, manifest); o != nil {
				refused = append(refused, *o)
				continue
			}
			written = *old
		}
		written.update(manifest)
		written.Conversion, written.applied = conversionOf(manifest), true
		written.Manifest, written.Schema, written.Release = manifest, "", new(a.extension.Release())
		s.PutCRD(written)
	}
	a.serveConversions(s, a.namespace.Name, &CSV{Bundle: a.bundle})
	return refused
}
