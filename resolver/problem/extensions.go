package problem

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
)

// The problems that only OLM v1 has, beside those of extensionCodes.
const (
	CatalogNotServed Code = "catalog-not-served"
	CatalogOutdated  Code = "catalog-outdated"
	// Retrying is a failure whose message is not recognised. With no Fault, it is one that the rest of the state does not bear out.
	Retrying           Code = "extension-retrying"
	ExtensionUnderWay  Code = "install-under-way"
	ExtensionDuplicate Code = "extension-duplicate"
	ExtensionInvalid   Code = "extension-invalid"
	// CRDDeleted and FieldsDropped are what an upgrade that succeeds destroys. Both have a Hop.
	CRDDeleted    Code = "crd-deleted"
	FieldsDropped Code = "crd-fields-dropped"
)

// extensionCodes names the problem of an extension by its cause.
var extensionCodes = map[lifecycle.ExtensionCause]Code{
	lifecycle.CatalogNotServed: CatalogNotServed,
	lifecycle.NoMatch:          ResolutionFailed,
	lifecycle.NoEdge:           "no-upgrade-edge",
	lifecycle.CatalogTie:       "catalog-tie",
	lifecycle.HasDependency:    "dependency-unsupported",
	lifecycle.PullFailed:       UnpackFailed,
	lifecycle.Unsupported:      "bundle-unsupported",
	lifecycle.APIUnserved:      csvCodes[lifecycle.MissingAPI],
	lifecycle.ObjectExists:     "object-exists",
	lifecycle.PreflightRefused: "crd-preflight-refused",
	lifecycle.NamespaceMissing: "namespace-missing",
	lifecycle.NotAdmitted:      Refused,
	lifecycle.SelectorRefused:  csvCodes[lifecycle.SelectorChanged],
	lifecycle.ApplyFailed:      csvCodes[lifecycle.InstallFailed],
	lifecycle.RightsMissing:    "rights-missing",
	lifecycle.Unrecognised:     Retrying,
}

// OfV1 reports whether the problem is one of OLM v1. Each of those stands alone.
func (p *Problem) OfV1() bool {
	return p.Object.Kind == KindExtension || p.Object.Kind == KindClusterCatalog
}

func ofExtension(code Code, severity finding.Severity, x *lifecycle.Extension) *Problem {
	return &Problem{Code: code, Severity: severity, Namespace: x.Namespace, Object: Object{KindExtension, x.ObjectName()}, Extension: x}
}

func ofFault(x *lifecycle.Extension, fault *lifecycle.ExtensionFault) *Problem {
	p := ofExtension(extensionCodes[fault.Cause], finding.Error, x)
	p.Fault = fault
	return p
}

func (v *Survey) findExtensions() {
	ns := v.Namespace
	var unresolved []*Problem
	for i := range ns.Extensions {
		x := &ns.Extensions[i]
		switch fault := v.Trouble(v.State, ns, x, v.Round.Request.Stock); {
		case fault != nil && fault.Cause != lifecycle.RollingOut:
			p := ofFault(x, fault)
			if v.Problems = append(v.Problems, p); fault.Selection != nil {
				unresolved = append(unresolved, p)
			}
		case x.Seen != nil && x.Seen.Cause == lifecycle.RollingOut:
			v.Problems = append(v.Problems, ofExtension(ExtensionUnderWay, finding.Note, x))
		}
	}
	for _, p := range unresolved {
		req := v.Round.Request
		if len(v.Problems) > 1 {
			req = v.State.Alone(ns, p.Extension, req.Stock)
		}
		p.Failure = &solve.Failure{Request: req, Catalogs: v.Catalogs, Extensions: []solve.Selection{*p.Fault.Selection}}
	}
	for i := range ns.Duplicates {
		p := ofExtension(ExtensionDuplicate, finding.Error, &ns.Duplicates[i])
		p.Original = ns.Extension(p.Extension.Package).ObjectName()
		v.Problems = append(v.Problems, p)
	}
}

// StillReported returns the failures that OLM v1 reports, and that none of the survey's problems accounts for.
// Either it has yet to try again, or the cluster's catalogs are not the given ones.
func (v *Survey) StillReported() []*Problem {
	var problems []*Problem
	for i := range v.Namespace.Extensions {
		x := &v.Namespace.Extensions[i]
		accounted := slices.ContainsFunc(v.Problems, func(p *Problem) bool { return p.Extension == x && p.Code != Stranded })
		if x.Seen != nil && !accounted {
			problems = append(problems, ofExtension(Retrying, finding.Error, x))
		}
	}
	return problems
}

// extensionsAhead follows each extension to its end, since what stops one stops no other.
func extensionsAhead(e *lifecycle.Engine, s *lifecycle.State, namespace string) []*Problem {
	var problems []*Problem
	ns, after := s.Namespace(namespace), s.Clone()
	// What an upgrade deletes must be known before whatever holds it up is mended.
	for _, c := range s.ClusterCatalogs {
		if c.Unreachable {
			after.ServeClusterCatalog(c.Name)
		}
	}
	for i := range ns.Extensions {
		x := &ns.Extensions[i]
		forecast := func(p *Problem, pick solve.Pick, round int) {
			p.Forecast = &Forecast{Namespace: namespace, Installs: []solve.Pick{pick}, Round: round, Stock: true}
			problems = append(problems, p)
		}
		course := e.Follow(after, namespace, x.Package)
		for n, hop := range course.Hops {
			for _, p := range destroyedBy(x, hop) {
				forecast(p, hop.Pick, n+1)
			}
		}
		if course.Tried == nil {
			continue
		}
		if len(course.Hops) > 0 || !course.Fault.Same(e.Trouble(s, ns, x, true)) {
			forecast(ofFault(x, course.Fault), *course.Tried, len(course.Hops)+1)
		}
		if course.Fault.Cause != lifecycle.Unsupported {
			for _, p := range destroyedBy(x, lifecycle.Hop{Pick: *course.Tried, Deleted: course.Doomed}) {
				forecast(p, *course.Tried, len(course.Hops)+1)
			}
		}
	}
	return problems
}

// destroyedBy returns the problems of an upgrade that succeeds.
func destroyedBy(x *lifecycle.Extension, hop lifecycle.Hop) []*Problem {
	var problems []*Problem
	if len(hop.Deleted) > 0 {
		// Where no cluster was read and no manifest shows a CRD, it is only inferred from olm.gvk that there is one.
		severity := finding.Error
		if x.Typed && !slices.ContainsFunc(hop.Deleted, func(k fit.CustomKind) bool { return k.CRD != "" }) {
			severity = finding.Warning
		}
		problems = append(problems, ofExtension(CRDDeleted, severity, x))
	}
	if slices.ContainsFunc(hop.Unchecked, func(o fit.Obstacle) bool { return o.Narrowing.Removed }) {
		problems = append(problems, ofExtension(FieldsDropped, finding.Warning, x))
	}
	for _, p := range problems {
		p.Hop = hop
	}
	return problems
}

// newlyStopped returns the problems that the extensions of a namespace have, and did not have earlier.
// That fields are dropped is not among them: a person has asked for that.
func newlyStopped(was, ns *lifecycle.Namespace) []*Problem {
	var problems []*Problem
	for i := range ns.Extensions {
		now := &ns.Extensions[i]
		x := was.Extension(now.Package)
		if now.Failed != nil && !now.Failed.Same(x.Failed) {
			problems = append(problems, ofFault(x, now.Failed))
		}
		if now.Installed != x.Installed {
			problems = append(problems, group.Filter(destroyedBy(x, now.Last), func(p *Problem) bool { return p.Code == CRDDeleted })...)
		}
	}
	return problems
}

// droppedFields returns the warnings of what the survey's round drops, where the preflight is off.
func (v *Survey) droppedFields() []*Problem {
	if !slices.ContainsFunc(v.Namespace.Extensions, func(x lifecycle.Extension) bool { return x.SkipPreflight }) {
		return nil
	}
	return group.Filter(extensionsAhead(v.Engine, v.State, v.Namespace.Name), func(p *Problem) bool {
		return p.Code == FieldsDropped && slices.Contains(solve.Bundles(v.Round.Installs), p.Hop.Bundle)
	})
}

// chosen returns the bundle that a problem of an extension is about, or nil.
func (p *Problem) chosen() *catalog.Bundle {
	if p.Fault != nil {
		return p.Fault.Bundle
	}
	return p.Hop.Bundle
}

// OfProfile returns the problems of OLM v1 that need no simulation: those of ClusterCatalogs, and of manifests.
func OfProfile(profile *cluster.Profile) []*Problem {
	var problems []*Problem
	for _, c := range profile.ClusterCatalogs {
		p := &Problem{Code: CatalogOutdated, Severity: finding.Warning, Object: Object{KindClusterCatalog, c.Name}, Catalog: c}
		if c.State == cluster.NotServing {
			p.Code, p.Severity = CatalogNotServed, finding.Error
		}
		if c.State != "" {
			problems = append(problems, p)
		}
	}
	for _, e := range profile.InvalidExtensions {
		problems = append(problems, &Problem{Code: ExtensionInvalid, Severity: finding.Error, Namespace: e.Namespace, Object: Object{KindExtension, e.Name}, Invalid: e.Faults})
	}
	return problems
}
