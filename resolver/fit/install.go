package fit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
)

// ConfigMapLimit is the most bytes that a ConfigMap holds. OLM v0 unpacks each bundle into one.
const ConfigMapLimit = 1 << 20

// An installation collects the obstacles of one kind that lie in one bundle.
type installation struct {
	*Manifests
	bundle     *catalog.Bundle
	generation olm.Generation
	kind       Kind
	found      []Obstacle
}

func (in *installation) obstacles() []Obstacle {
	switch in.kind {
	case InvalidObject:
		in.checkObjects()
	case InvalidWorkload:
		in.checkWorkloads()
	case UnsupportedKind:
		in.checkKinds()
	case BundleTooLarge:
		in.checkSize()
	}
	if in.CSV == nil || WithoutOLM(in.bundle) {
		return in.found
	}
	switch in.kind {
	case InvalidCSV:
		in.checkCSV()
	case InvalidWebhook:
		in.checkWebhooks()
	case OwnedCRDMissing:
		in.checkOwnedCRDs()
	case RequiredCRDUnlisted:
		in.checkRequiredCRDs()
	}
	return in.found
}

// A place is a field of one of the bundle's objects.
type place struct {
	objectKind, name string
	field            string
	position         catalog.Position
}

func (p place) child(name string) place {
	p.field = strings.TrimPrefix(p.field+"."+name, ".")
	return p
}

func inCSV[T any](value Located[T]) place {
	return place{objectKind: v1alpha1.ClusterServiceVersionKind, field: value.Field, position: value.Position}
}

// refuse records a field that stops the install.
func (in *installation) refuse(outcome Outcome, at place, format string, args ...any) {
	refusal := fmt.Sprintf(format, args...)
	if at.field != "" {
		refusal = at.field + ": " + refusal
	}
	in.found = append(in.found, Obstacle{
		Kind: in.kind, Fails: true, Outcome: outcome,
		Name: at.name, ObjectKind: at.objectKind, Position: at.position, Refusal: refusal,
	})
}

// refuseOmission is refuse for something that is left out. In a sketch, that may be on purpose.
func (in *installation) refuseOmission(outcome Outcome, at place, format string, args ...any) {
	in.refuse(outcome, at, format, args...)
	last := &in.found[len(in.found)-1]
	last.Omission = true
	last.Fails = !in.Sketch
}

// markOmission says whether the last refusal is of something that is left out. It fails in a sketch too.
func (in *installation) markOmission(is bool) { in.found[len(in.found)-1].Omission = is }

// refuseName refuses a name for the first complaint of apimachinery's validation, if there is one.
func (in *installation) refuseName(outcome Outcome, at place, name string, complaints []string) {
	if len(complaints) > 0 {
		in.refuse(outcome, at, "%.80q is no valid name: %s", name, withoutExample(complaints[0]))
		in.markOmission(name == "")
	}
}

// refuseFields refuses each field that apimachinery's validation does. Their paths start at a place.
func (in *installation) refuseFields(outcome Outcome, at place, errs field.ErrorList) {
	// Labels and annotations are maps, so their errors come in any order.
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	for _, err := range errs {
		if value, ok := err.BadValue.(string); ok && err.Type == field.ErrorTypeInvalid {
			in.refuse(outcome, at.child(err.Field), "%.80q is not valid: %s", value, withoutExample(err.Detail))
		} else {
			in.refuse(outcome, at.child(err.Field), "%s", cmp.Or(err.Detail, err.Type.String()))
		}
	}
}

func withoutExample(complaint string) string {
	text, _, _ := strings.Cut(complaint, " (e.g.")
	return text
}

// refuseOther refuses a value that is set, and is none of those allowed.
func refuseOther[T ~string](in *installation, outcome Outcome, at place, value *T, allowed ...T) {
	if value != nil && !slices.Contains(allowed, *value) {
		in.refuse(outcome, at, "is %.80q, expected one of %q", *value, allowed)
	}
}

func (in *installation) checkCSV() {
	csv := in.CSV
	if csv.Err != nil {
		whole := place{objectKind: v1alpha1.ClusterServiceVersionKind, position: csv.Name.Position}
		in.refuse(PlanFails, whole, "%v", csv.Err)
	}
	for _, m := range in.bundle.Manifests {
		// Any apiVersion will do, since OLM converts a CSV. With none, the bundle cannot be unpacked.
		if m.API.Kind == v1alpha1.ClusterServiceVersionKind && m.API.Version == "" {
			in.refuseOmission(PlanFails, place{objectKind: m.API.Kind, field: "apiVersion", position: m.Position}, "is required")
		}
	}
	in.checkInstallModes()
	for _, service := range csv.OwnedAPIServices {
		if name := service.Value.DeploymentName; !csv.hasDeployment(name) {
			in.refuseOmission(StaysPending, inCSV(service).child("deploymentName"), "the CSV has no Deployment %q", name)
		}
	}
	for _, labels := range csv.DeploymentLabels {
		at := inCSV(labels)
		at.field = ""
		in.refuseFields(CSVFails, at, metavalidation.ValidateLabels(labels.Value, field.NewPath(labels.Field)))
	}
	if !in.generation.CreatesCSVs() {
		in.checkDeploymentNames()
		return // OLM v1 creates no CSV on the cluster, and does not look at its strategy.
	}

	// The name is also the value of a label on all that the CSV owns.
	name := csv.Name.Value
	in.refuseName(PlanFails, inCSV(csv.Name), name, append(validation.IsDNS1123Subdomain(name), validation.IsValidLabelValue(name)...))
	in.checkMetadata(csv.Metadata, place{objectKind: v1alpha1.ClusterServiceVersionKind, position: csv.Name.Position})
	in.checkPermissions()

	switch strategy := csv.Strategy.Value; {
	case csv.Deployments == nil:
		at := inCSV(csv.Strategy)
		at.field = "spec.install.spec.deployments"
		in.refuseOmission(PlanFails, at, "is required")
	case strategy == "":
		in.refuseOmission(CSVFails, inCSV(csv.Strategy), "is required, as %q", v1alpha1.InstallStrategyNameDeployment)
	case strategy != v1alpha1.InstallStrategyNameDeployment:
		in.refuse(CSVFails, inCSV(csv.Strategy), "is %q, and OLM knows only %q", strategy, v1alpha1.InstallStrategyNameDeployment)
	}
}

// checkPermissions checks what OLM v0 needs to make a service account and a role of each item.
func (in *installation) checkPermissions() {
	for _, item := range in.CSV.Permissions {
		if item.Value.Rules == nil {
			in.refuseOmission(PlanFails, inCSV(item).child("rules"), "is required, and may be []")
		}
		at := inCSV(item).child("serviceAccountName")
		if name := item.Value.ServiceAccountName; name == "" {
			in.refuseOmission(PlanFails, at, "is required")
		} else {
			in.refuseName(PlanFails, at, name, validation.IsDNS1123Subdomain(name))
		}
	}
}

func (in *installation) checkInstallModes() {
	modes := in.CSV.InstallModes
	_, repeated := v1alpha1.NewInstallModeSet(modes.Value)
	switch {
	case len(modes.Value) == 0:
		in.refuseOmission(CSVFails, inCSV(modes), "is required, with an install mode that is supported")
	case !slices.ContainsFunc(modes.Value, func(mode v1alpha1.InstallMode) bool { return mode.Supported }):
		in.refuse(CSVFails, inCSV(modes), "no install mode is supported")
	case repeated != nil && in.generation.CreatesCSVs():
		in.refuse(CSVFails, inCSV(modes), "an install mode is listed twice")
	}
}

func (in *installation) checkDeploymentNames() {
	seen := map[string]bool{}
	for _, name := range in.CSV.Deployments {
		if seen[name.Value] {
			in.refuse(PlanFails, inCSV(name), "OLM v1 refuses a second Deployment named %q", name.Value)
		}
		seen[name.Value] = true
	}
}

func (in *installation) checkOwnedCRDs() {
	if EmbedsOnlyCSV(in.bundle) {
		return
	}
	for _, owned := range in.CSV.OwnedCRDs {
		name, version := owned.Value.Name, owned.Value.Version
		shipped := slices.ContainsFunc(in.CRDCopies, func(d *CRD) bool { return d.Name == name })
		switch definition := in.CRD(name); {
		case !shipped:
			in.refuseOmission(StaysPending, inCSV(owned), "the bundle has no CRD %s", name)
		case definition != nil && in.generation.CreatesCSVs() && !slices.Contains(definition.Served, version):
			in.refuse(StaysPending, inCSV(owned), "the version %q of the CRD %s is not served", version, name)
		}
	}
}

// checkRequiredCRDs finds what the resolver never hears of, since it reads only the catalog's properties.
func (in *installation) checkRequiredCRDs() {
	if !in.generation.CreatesCSVs() {
		return // OLM v1 does not wait for CRDs.
	}
	for _, required := range in.RequiredCRDs {
		_, apiGroup, _ := strings.Cut(required.Name, ".")
		api := catalog.API{Group: apiGroup, Version: required.Version, Kind: required.Kind}
		listed := slices.ContainsFunc(in.bundle.Requirements, func(r *catalog.Requirement) bool { return r.API == api })
		if !listed && in.CRD(required.Name) == nil {
			in.found = append(in.found, Obstacle{
				Kind: in.kind, Outcome: StaysPending,
				Name: required.Name, ObjectKind: api.Kind, Position: required.Position, API: api,
			})
		}
	}
}

func (in *installation) checkSize() {
	if size := in.bundle.ConfigMapSize; size > ConfigMapLimit && in.generation.UnpacksIntoConfigMap() {
		in.found = append(in.found, Obstacle{Kind: in.kind, Fails: true, Position: in.bundle.Position, Size: size})
	}
}
