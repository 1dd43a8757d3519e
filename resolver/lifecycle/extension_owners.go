package lifecycle

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
)

// Conflict is the objects of a bundle that exist, and that are not its extension's.
// OLM v1 names one at a time. At most one of the owners is set.
type Conflict struct {
	// Objects are known to exist. Likely has the bundle's others of the kinds that an earlier install leaves behind.
	Objects, Likely []Object
	// Partial is set where the bundle's manifests are not at hand, so that there may be more.
	Partial bool

	// Extension names another extension that has one of them, and Release a Helm release that is no extension's.
	Extension string
	Release   *cluster.HelmRelease
	// UnderV0 has the CSVs of OLM v0 that have one of them.
	UnderV0 []Rival
}

func (x *Extension) owns(c *CRD) bool { return c.Release != nil && *c.Release == x.Release() }

// mayOwn reports whether a CRD's annotations name no release but the extension's, although one may be missing.
func (x *Extension) mayOwn(c *CRD) bool {
	return c.Release == nil || c.Release.Name == x.ObjectName() && cmp.Or(c.Release.Namespace, x.Namespace) == x.Namespace
}

// conflict returns the fault of a bundle with objects that are not its extension's, or nil.
// Helm does not ask whose those of the current release are.
func (e *Engine) conflict(s *State, ns *Namespace, x *Extension, b *catalog.Bundle) *ExtensionFault {
	current := x.Current()
	// Where nothing is known of the installed release, a CRD with no mark may be its own.
	unknown := x.Installed != nil && len(x.Installed.APIs)+len(x.Installed.Manifests) == 0
	var found []Object
	for _, kind := range e.Library.Lacking(cmp.Or(current, &catalog.Bundle{}), group.Distinct(e.Library.CustomKinds(b))) {
		if crd := s.crdOfKind(kind); crd != nil && !x.owns(crd) && (!unknown || crd.Release != nil) {
			found = append(found, Object{Kind: fit.CRDKind, Name: crd.Name})
		}
	}
	have := e.objectsOf(ns.Name, current)
	for _, o := range e.objectsOf(ns.Name, b) {
		if o.Kind != fit.CRDKind && !slices.Contains(have, o) && (slices.Contains(s.Foreign, o) || e.extensionWith(s, x, o) != "") {
			found = append(found, o)
		}
	}
	if len(found) == 0 {
		return nil
	}
	return &ExtensionFault{Cause: ObjectExists, Conflict: e.describeConflict(s, ns, x, b, found)}
}

// seenConflict returns the conflict that OLM v1 has reported, or nil if that object is the extension's by now.
func (e *Engine) seenConflict(s *State, ns *Namespace, x *Extension, chosen *catalog.Bundle) *ExtensionFault {
	fault := *x.Seen
	named := fault.Conflict.Objects[0]
	if crd := s.CRD(named.Name); named.Kind == fit.CRDKind && crd != nil && x.owns(crd) {
		return nil
	}
	fault.Conflict = e.describeConflict(s, ns, x, cmp.Or(chosen, fault.Bundle, &catalog.Bundle{}), nil)
	return &fault
}

func (e *Engine) objectsOf(namespace string, b *catalog.Bundle) []Object {
	return group.Map(e.Library.ObjectsV1(b), func(o cluster.Object) Object { return ObjectIn(namespace, o) })
}

// extensionWith names another extension that has written an object, or returns "".
func (e *Engine) extensionWith(s *State, asking *Extension, o Object) string {
	crd := s.CRD(o.Name)
	for _, ns := range s.Namespaces {
		if o.Namespace != "" && o.Namespace != ns.Name {
			continue
		}
		for i := range ns.Extensions {
			other := &ns.Extensions[i]
			switch {
			case other.Release() == asking.Release():
			case o.Kind == fit.CRDKind && crd != nil && other.owns(crd),
				slices.Contains(e.objectsOf(ns.Name, other.Installed), o),
				slices.Contains(e.objectsOf(ns.Name, other.HalfApplied), o):
				return other.ObjectName()
			}
		}
	}
	return ""
}

// describeConflict adds to some objects the one that OLM has named, and finds out whose they are.
func (e *Engine) describeConflict(s *State, ns *Namespace, x *Extension, b *catalog.Bundle, objects []Object) *Conflict {
	if seen := x.Seen; seen != nil && seen.Cause == ObjectExists && (seen.Bundle == nil || seen.Bundle.Name == b.Name) {
		objects = group.Distinct(slices.Concat(objects, seen.Conflict.Objects))
	}
	if len(b.APIs)+len(b.Manifests) == 0 { // The CRDs that OLM v0 has left of the same package stand in for the bundle's.
		for _, crd := range s.CRDs {
			if o := (Object{Kind: fit.CRDKind, Name: crd.Name}); crd.Release == nil && crd.leftByV0(x.Package) && !slices.Contains(objects, o) {
				objects = append(slices.Clip(objects), o)
			}
		}
	}
	c := &Conflict{Objects: objects, Partial: !fit.ListsManifests(b)}
	have := e.objectsOf(ns.Name, x.Current())
	c.Likely = group.Filter(e.objectsOf(ns.Name, b), func(o Object) bool {
		if crd := s.CRD(o.Name); o.Kind == fit.CRDKind && (crd != nil || s.AllCRDs) {
			return false
		}
		return fit.OutlivesCSV(o.Kind) && !slices.Contains(objects, o) && !slices.Contains(have, o)
	})
	for _, o := range objects {
		c.Extension = cmp.Or(c.Extension, e.extensionWith(s, x, o))
		if crd := s.CRD(o.Name); o.Kind == fit.CRDKind && crd != nil && !x.mayOwn(crd) {
			c.Release = crd.Release
		}
	}
	if c.Extension = cmp.Or(c.Extension, s.twinOf(x)); c.Extension != "" {
		c.Release = nil
	} else if c.Release == nil && s.Beside != nil {
		c.UnderV0 = s.rivalsUnderV0(x, objects)
	}
	return c
}

// leftByV0 reports whether OLM v0 has installed a CRD for a package, and for no other.
func (c *CRD) leftByV0(pkg string) bool {
	return slices.Equal(group.Distinct(c.UnderV0), []string{pkg})
}

// twinOf names another extension that has the same package, or returns "".
func (s *State) twinOf(x *Extension) string {
	for _, ns := range s.Namespaces {
		if other := ns.Extension(x.Package); other != nil && other.Release() != x.Release() && other.Current() != nil {
			return other.ObjectName()
		}
	}
	return ""
}

// rivalsUnderV0 returns the CSVs of an extension's package, and those that own one of some CRDs.
func (s *State) rivalsUnderV0(x *Extension, objects []Object) []Rival {
	var rivals []Rival
	for _, ns := range s.Beside.Namespaces {
		for _, csv := range ns.CSVs {
			ownsOne := slices.ContainsFunc(objects, func(o Object) bool {
				crd := s.CRD(o.Name)
				return o.Kind == fit.CRDKind && crd != nil && slices.ContainsFunc(csv.Bundle.APIs, crd.defines)
			})
			if ownsOne || csv.Bundle.Package == x.Package {
				rivals = append(rivals, Rival{Namespace: ns.Name, CSV: csv.Name()})
			}
		}
		// Where CSVs were not read, a Subscription tells of one.
		if sub := ns.Subscription(x.Package); sub != nil && ns.CSV(sub.Installed) == nil {
			rivals = append(rivals, Rival{Namespace: ns.Name, CSV: cmp.Or(sub.Installed, sub.Current, sub.Package)})
		}
	}
	return rivals
}

// PlansInstalling names the InstallPlans that would make a CSV again, if it were deleted for a move to OLM v1.
func (ns *Namespace) PlansInstalling(csv string) []string {
	var names []string
	for _, plan := range ns.Plans {
		if !plan.Failed() && !plan.Waiting() && slices.Contains(plan.Bundles, csv) {
			names = append(names, plan.Name)
		}
	}
	return names
}
