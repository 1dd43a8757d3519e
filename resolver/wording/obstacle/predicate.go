package obstacle

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/fit/crd"
)

// Predicate says in a few words what an obstacle is, for someone who runs the bundle and cannot
// change it. It continues a sentence that starts with the bundle.
func Predicate(o fit.Obstacle) string {
	switch o.Kind {
	case fit.StoredVersionDropped:
		return fmt.Sprintf("drops the version %s of the CRD %s, which the cluster has stored", o.Stored.Version, o.Name)
	case fit.CRDScopeChanged:
		if o.New == "" {
			return "changes the scope of the CRD " + o.Name
		}
		return fmt.Sprintf("makes the CRD %s %s, which is %s on the cluster", o.Name, o.New, o.Old)
	case fit.CRDKindChanged:
		return fmt.Sprintf("changes the kind of the CRD %s from %s to %s", o.Name, o.Old, o.New)
	case fit.SchemaNarrowed:
		return fmt.Sprintf("narrows the schema of the CRD %s: %s", o.Name, Detail(o))
	case fit.SelectorChanged:
		return fmt.Sprintf("changes the selector of the %s %s", o.ObjectKind, o.Name)
	case fit.RoleRefChanged:
		return fmt.Sprintf("changes the roleRef of the %s %s", o.ObjectKind, o.Name)
	case fit.FieldImmutable:
		return fmt.Sprintf("changes the immutable field %s of the %s %s", o.Field, o.ObjectKind, o.Name)
	case fit.ResourcesInvalid:
		const most = 20
		resources := phrase.Few(group.Map(o.Invalid, invalidResource), most)
		return fmt.Sprintf("has a schema for the CRD %s that refuses %s: %s", o.Name, phrase.Count(len(o.Invalid), "existing resource"), phrase.And(resources))
	case fit.CRDCopiesDiffer:
		return "has two " + phrase.If(o.OLM.CreatesCSVs(), "different ") + "copies of the CRD " + o.Name
	case fit.UnsupportedKind:
		if o.API.Kind != "" {
			return fmt.Sprintf("has a resource of its own CRD, the %s %s, which OLM v1 cannot install along with that", o.ObjectKind, o.Name)
		}
		return fmt.Sprintf("has a manifest of the kind %s, which OLM does not install", o.ObjectKind)
	case fit.BundleTooLarge:
		return "is too large for OLM to unpack"
	}
	return "has a manifest that is refused: " + Detail(o)
}

// invalidResource gives "shop/big (spec.size: invalid value)".
func invalidResource(r fit.InvalidResource) string {
	violations := group.Map(r.Violations, func(v crd.Violation) string { return cmp.Or(v.Field, "as a whole") + ": " + strings.ToLower(v.Rule) })
	return fmt.Sprintf("%s (%s)", path.Join(r.Namespace, r.Name), strings.Join(phrase.Few(violations, 3), "; "))
}
