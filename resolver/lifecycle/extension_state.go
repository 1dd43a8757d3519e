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

// Extension is a ClusterExtension with its status. Its Catalogs name loaded catalogs, unless NotLoaded is set.
type Extension struct {
	solve.Extension
	// Selects names the ClusterCatalogs that it sees. It is empty for all.
	Selects   []string
	NotLoaded bool

	// Seen is what OLM v1 had reported when the cluster was read, until that is mended. It may be nil.
	Seen *ExtensionFault
	// Failed is why the last bundle that was simulated is not installed, or nil. The one before it stays.
	Failed *ExtensionFault
	// HalfApplied is the last bundle of which the API server has taken a part, until another is installed. Nothing rolls it back.
	HalfApplied *catalog.Bundle
	// Last is what the last simulated install has done.
	Last Hop

	// deleted names the Deployments that a person has deleted since the last install.
	deleted []string
}

// Hop is a bundle that OLM v1 has installed.
type Hop struct {
	solve.Pick
	// Deleted has the CRDs that went, with their resources, because the bundle lacks them.
	Deleted []fit.CustomKind
	// Unchecked has what the preflight would have refused, had it been on.
	Unchecked []fit.Obstacle
}

// Current returns the bundle with which Helm compares the next one, or nil.
func (x *Extension) Current() *catalog.Bundle { return cmp.Or(x.Installed, x.HalfApplied) }

// Sees reports whether the extension selects a ClusterCatalog.
func (x *Extension) Sees(name string) bool {
	return !x.NoCatalog && (len(x.Selects) == 0 || slices.Contains(x.Selects, name))
}

// outlivesCatalogs reports whether OLM v1 keeps the installed bundle, with no complaint, now that it has
// no catalog to ask. It compares the versions as text, so with a range it keeps retrying.
func (x *Extension) outlivesCatalogs() bool {
	return x.NoCatalog && x.Installed != nil && (x.Version == "" || x.Version == x.Installed.Version.String())
}

// Object is something on the cluster.
type Object struct {
	// Namespace is empty for a kind that has none.
	Namespace  string
	Kind, Name string
}

// ObjectIn returns a bundle's object as an extension in some namespace writes it.
func ObjectIn(namespace string, o cluster.Object) Object {
	if !fit.IsNamespaced(o.Kind) {
		namespace = ""
	}
	return Object{Namespace: namespace, Kind: o.Kind, Name: o.Name}
}

// ExtensionCause is a reason why OLM v1 keeps retrying an extension.
type ExtensionCause int

// The causes, in the order in which OLM v1 comes to them.
const (
	CatalogNotServed ExtensionCause = iota + 1
	NoMatch
	// NoEdge means that bundles match, and that none of them is a successor of the installed one.
	NoEdge
	CatalogTie
	HasDependency

	PullFailed
	// Unsupported means that OLM v1 cannot turn the bundle into plain objects.
	Unsupported
	APIUnserved
	ObjectExists
	PreflightRefused

	// From here to ApplyFailed, a part of the bundle has been written.

	NamespaceMissing
	// NotAdmitted means that an admission policy, an admission webhook or a quota refuses an object.
	NotAdmitted
	SelectorRefused
	ApplyFailed

	RightsMissing
	Unrecognised
	// RollingOut means that nothing is known to be wrong, and OLM v1 has not finished.
	RollingOut
)

// OfResolution reports whether OLM v1 stops before it has a bundle.
func (c ExtensionCause) OfResolution() bool { return c <= HasDependency }

// OfApply reports whether OLM v1 stops after it has begun to write.
func (c ExtensionCause) OfApply() bool { return NamespaceMissing <= c && c <= ApplyFailed }

// Outside reports whether another release must be expected to meet the cause too.
func (c ExtensionCause) Outside() bool {
	return c == NamespaceMissing || c == NotAdmitted || c == RightsMissing
}

// ExtensionFault is a cause with the facts behind it. Each of those is set only where it is known.
type ExtensionFault struct {
	Cause ExtensionCause
	// Bundle is the one that OLM v1 has chosen.
	Bundle *catalog.Bundle
	// Selection is set where our resolver finds no bundle.
	Selection *solve.Selection
	// Catalogs are those that tie, or that are not served.
	Catalogs []string
	// Reason is the verdict of the cluster on the bundle, and Obstacles that on its manifests.
	Reason    *cluster.Reason
	Obstacles []fit.Obstacle
	Missing   []Need
	// Conflict is set for ObjectExists.
	Conflict    *Conflict
	Deployments []string
	Refusal     *Refusal

	// Reported is set where only OLM's status tells of the fault.
	Reported bool
	// Message is that status, where it tells of the same fault.
	Message string
	// Outdated is set where the cluster, as it was read, has moved on from that message.
	Outdated bool
}

// Same reports whether two faults, of which the second may be nil, are of one cause and one bundle.
func (f *ExtensionFault) Same(other *ExtensionFault) bool {
	name := func(of *ExtensionFault) string { return cmp.Or(of.Bundle, &catalog.Bundle{}).Name }
	return other != nil && f.Cause == other.Cause && name(f) == name(other)
}

// The changes below are a person's.

// Adopt gives some objects the label and the annotations of an extension's Helm release.
func (s *State) Adopt(namespace, pkg string, objects []Object) {
	release := s.Namespace(namespace).Extension(pkg).Release()
	s.Foreign = group.Filter(s.Foreign, func(o Object) bool { return !slices.Contains(objects, o) })
	for _, o := range objects {
		if old := s.CRD(o.Name); old != nil && o.Kind == fit.CRDKind {
			adopted := *old
			adopted.Release = &release
			s.PutCRD(adopted)
		}
	}
	s.MendExtension(namespace, pkg, ObjectExists)
}

// KeepCRD annotates the CRD of a kind, so that it outlasts a release which lacks it.
func (s *State) KeepCRD(apiGroup, kind string) {
	s.kept = append(slices.Clip(s.kept), fit.CustomKind{Group: apiGroup, Kind: kind})
}

// keeps reports whether the CRD of a kind has that annotation.
func (s *State) keeps(k fit.CustomKind) bool {
	crd := s.crdOfKind(k)
	return crd != nil && crd.Keep || slices.ContainsFunc(s.kept, k.Is)
}

func (s *State) crdOfKind(k fit.CustomKind) *CRD {
	if k.CRD != "" {
		return s.CRD(k.CRD)
	}
	return s.CRDOf(catalog.API{Group: k.Group, Kind: k.Kind})
}

// DeleteDeployments deletes some of an extension's Deployments, which OLM v1 then creates anew.
func (s *State) DeleteDeployments(namespace, pkg string, names []string) {
	x := s.Edit(namespace).Extension(pkg)
	x.deleted = slices.Concat(x.deleted, names)
	s.MendExtension(namespace, pkg, SelectorRefused)
}

// MendExtension removes what OLM v1 was seen to report of an extension, if that has the given cause.
func (s *State) MendExtension(namespace, pkg string, cause ExtensionCause) {
	if x := s.Edit(namespace).Extension(pkg); x.Seen != nil && x.Seen.Cause == cause {
		x.Seen = nil
	}
}

// DeleteExtension deletes an extension, and with it every CRD that it has written, even one that is annotated to be kept.
func (s *State) DeleteExtension(namespace, pkg string) {
	ns := s.Edit(namespace)
	if x := ns.Extension(pkg); x.Current() != nil {
		s.CRDs = group.Filter(s.CRDs, func(c *CRD) bool { return !x.owns(c) })
	}
	ns.Extensions = slices.DeleteFunc(ns.Extensions, func(x Extension) bool { return x.Package == pkg })
}

// ServeClusterCatalog has a ClusterCatalog serve its image.
func (s *State) ServeClusterCatalog(name string) {
	s.ClusterCatalogs = group.Map(s.ClusterCatalogs, func(c CatalogSource) CatalogSource {
		if c.Name == name {
			c.Unreachable, c.State = false, ""
		}
		return c
	})
	s.forgetCatalogFailure(name)
}

// DisableClusterCatalog makes a ClusterCatalog Unavailable, so that OLM v1 passes over it.
func (s *State) DisableClusterCatalog(name string) {
	s.ClusterCatalogs = group.Filter(s.ClusterCatalogs, func(c CatalogSource) bool { return c.Name != name })
	s.forgetCatalogFailure(name)
}

func (s *State) forgetCatalogFailure(name string) {
	for _, ns := range s.Namespaces {
		for _, x := range ns.Extensions {
			if x.Seen != nil && slices.Contains(x.Seen.Catalogs, name) {
				s.MendExtension(ns.Name, x.Package, CatalogNotServed)
			}
		}
	}
}

// CreateCRD applies a CRD by hand, so that it is no extension's.
func (e *Engine) CreateCRD(s *State, manifest *fit.CRD) {
	created := CRD{Read: true, Manifest: manifest}
	created.update(manifest)
	s.PutCRD(created)
}
