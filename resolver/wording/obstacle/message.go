package obstacle

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/wording/explain"
)

// Subject is what one finding about obstacles covers.
type Subject struct {
	// From and To name the bundles at the two ends of the upgrades. ToCount is how many To names.
	From, To string
	ToCount  int
	// Details has the Detail of each obstacle.
	Details []string
	// WithoutOLM is set for plain manifests.
	WithoutOLM bool
}

// Message words a finding, given the first of its obstacles.
func Message(o fit.Obstacle, s Subject) string {
	if o.Kind.InBundle() {
		return s.installMessage(o)
	}
	return s.upgradeMessage(o)
}

// to gives the bundles that the upgrades lead to, and the form of a verb that goes with them.
func (s Subject) to(singular, plural string) string {
	return s.To + " " + phrase.Agree(s.ToCount, singular, plural)
}

func (s Subject) details() string { return phrase.And(phrase.Few(s.Details, 4)) }

func (s Subject) upgradeMessage(o fit.Obstacle) string {
	switch o.Kind {
	case fit.CRDScopeChanged:
		return fmt.Sprintf("%s the CRD %s %s, which is %s in %s. The %s. %s",
			s.to("makes", "make"), o.Name, o.New, o.Old, s.From, s.refusedUpdate(o), s.howToRecreateCRD(o))
	case fit.CRDKindChanged:
		return fmt.Sprintf("%s spec.names.kind of the CRD %s to %s, from %s in %s. The %s. %s",
			s.to("changes", "change"), o.Name, o.New, o.Old, s.From, s.refusedUpdate(o), s.howToRecreateCRD(o))
	case fit.StoredVersionDropped:
		return s.droppedVersion(o)
	case fit.SchemaNarrowed:
		verb := s.to("narrows", "narrow") + " what " + s.From + " allowed"
		if o.Fails {
			verb = s.to("changes", "change") + " the schemas of " + s.From
		}
		return fmt.Sprintf("%s: %s. %s Make such changes in a new version of the API, with a conversion webhook.",
			verb, s.details(), s.harmOfNarrowing(o))
	case fit.CRDRemoved:
		if o.Destroys() {
			return fmt.Sprintf("%s %s, which %s had. OLM v1 deletes such a CRD with all its resources, and reports success. "+
				"Keep it in the bundle, or tell users to annotate it helm.sh/resource-policy=keep before they upgrade.",
				s.to("no longer has", "no longer have"), s.details(), s.From)
		}
		return fmt.Sprintf("%s %s, which %s had. "+
			"What users have of that stays on the cluster with nothing to act on it, and its finalizers hang. "+
			"Keep the CRD until its resources are migrated, or tell users to delete them first.",
			s.to("no longer has", "no longer have"), s.details(), s.From)
	case fit.SelectorChanged:
		change := fmt.Sprintf("the selector %s, and %s had %s", o.New, s.From, o.Old)
		if o.Old == o.New {
			change = fmt.Sprintf("the selector of %s, %s, in another spelling", s.From, o.Old)
		}
		return fmt.Sprintf("%s the %s %s %s. The %s. Keep the selector or rename the %[2]s; users who are stuck must delete it.",
			s.to("gives", "give"), o.ObjectKind, o.Name, change, s.refusedUpdate(o))
	case fit.RoleRefChanged:
		return fmt.Sprintf("%s the roleRef of the %s %s to the %s, from the %s in %s. The %s. Give the binding a new name.",
			s.to("changes", "change"), o.ObjectKind, o.Name, o.New, o.Old, s.From, s.refusedUpdate(o))
	case fit.FieldImmutable:
		values := phrase.If(o.New != "", fmt.Sprintf(" to %s, from %s", o.New, o.Old))
		return fmt.Sprintf("%s the immutable field %s of the %s %s%s in %s. The %s. Give the %[3]s a new name.",
			s.to("changes", "change"), o.Field, o.ObjectKind, o.Name, cmp.Or(values, " from that"), s.From, s.refusedUpdate(o))
	case fit.WorkloadRecreated:
		return fmt.Sprintf("On an upgrade to %s, the Deployment %s stops before its new pods start, since its strategy is Recreate. "+
			"Use RollingUpdate if it must not be down.", s.To, o.Name)
	}
	return ""
}

func (s Subject) droppedVersion(o fit.Obstacle) string {
	storedBy := "the cluster"
	if o.Stored.By != nil {
		storedBy = explain.Name(o.Stored.By)
	}
	harm := "The " + s.refusedUpdate(o) + ", even with no objects left."
	if !o.Fails {
		harm = "A cluster remembers that through later releases. Unless one of those has migrated it, the " + s.refusedUpdate(o) + "."
	}
	return fmt.Sprintf("%s the version %s from %s, and %s stored it. %s "+
		"Keep the version with served: false, or have users migrate and take it out of status.storedVersions first.",
		s.to("drops", "drop"), o.Stored.Version, s.details(), storedBy, harm)
}

func (s Subject) refusedUpdate(o fit.Obstacle) string {
	switch {
	case s.WithoutOLM:
		return "API server refuses the update"
	case !o.OLM.CreatesCSVs():
		return "API server refuses the update, so the upgrade fails"
	}
	return "API server refuses the update, so the upgrade fails and blocks its namespace"
}

func (s Subject) harmOfNarrowing(o fit.Obstacle) string {
	const misfits = "Custom resources that do not fit the new schema may be refused when they are next changed, " +
		"and what a removed field holds is lost."
	switch {
	case s.WithoutOLM:
		return misfits
	case o.Fails:
		return "OLM v1 refuses the upgrade, even where there are no custom resources."
	case o.Narrowing.Untested:
		return "OLM does not stop for that. " + misfits
	}
	return "The upgrade fails where a custom resource does not fit the new schema."
}

// howToRecreateCRD gives the safe order in which to replace a CRD that cannot be updated.
func (s Subject) howToRecreateCRD(o fit.Obstacle) string {
	if !o.OLM.CreatesCSVs() && !s.WithoutOLM {
		return "Undo the change, or have users save and delete the custom resources while the operator still runs, and then delete that CRD alone. " +
			"Deleting the extension would delete all of its CRDs."
	}
	olmObjects := phrase.If(!s.WithoutOLM, "then the Subscription and the CSV; ")
	return "Undo the change, or have users do this, in order: save and delete the custom resources while the operator still runs, " +
		"or their finalizers hang the CRD's deletion; " + olmObjects + "then the CRD; then install again."
}

func (s Subject) installMessage(o fit.Obstacle) string {
	switch o.Kind {
	case fit.CRDCopiesDiffer:
		harm := "Users get whichever is applied last."
		if !o.OLM.CreatesCSVs() && !s.WithoutOLM {
			return fmt.Sprintf("%s two copies of the CRD %s; the other is at %s. OLM v1 refuses that. Keep one.", s.to("has", "have"), o.Name, o.OtherCopy)
		}
		if o.Fails {
			harm = "The API server refuses to replace one with the other, so the install fails."
		}
		return fmt.Sprintf("%s two different copies of the CRD %s; the other is at %s. %s Keep one.",
			s.to("has", "have"), o.Name, o.OtherCopy, harm)
	case fit.RequiredCRDUnlisted:
		return fmt.Sprintf("The CSV of %s requires %s, but the catalog has no olm.gvk.required for that, so OLM installs no provider. "+
			"The CSV stays Pending unless the cluster has that CRD already. Render the catalog again from the bundle.", s.To, s.details())
	case fit.UnsupportedKind:
		if o.API.Kind != "" {
			return fmt.Sprintf("%s a resource of its own CRD, the %s %s. OLM v1 tries all manifests before any CRD exists, so every first install fails. "+
				"Take it out, and have the operator create it.", s.to("has", "have"), o.ObjectKind, o.Name)
		}
		return fmt.Sprintf("%s a manifest of the kind %q, which OLM does not install, so every install or upgrade fails. "+
			"Take it out, and have the operator create it.", s.to("has", "have"), o.ObjectKind)
	case fit.BundleTooLarge:
		return fmt.Sprintf("%s too large for OLM to unpack, so every install or upgrade fails. "+
			"The files of a bundle, each gzipped and base64-encoded, may take %d bytes, and here take %d. "+
			"Leave out the descriptions in CRDs, or have the operator create what is large.",
			s.to("is", "are"), fit.ConfigMapLimit, o.Size)
	}
	return s.refusedFields(o)
}

func (s Subject) refusedFields(o fit.Obstacle) string {
	object := strings.TrimSpace("the " + o.ObjectKind + " " + o.Name)
	if o.ObjectKind == "ClusterServiceVersion" {
		object = "the CSV"
	}
	fields := strings.Join(phrase.Few(s.Details, 4), "; ")
	if !o.Fails && s.WithoutOLM {
		return fmt.Sprintf("The API server refuses a manifest of %s, unless a tool completes it first. In %s, mend %s.", s.To, object, fields)
	}
	if !o.Fails {
		return fmt.Sprintf("The CSV of %s is only a sketch, and OLM would not install it as it is. In %s, mend %s.", s.To, object, fields)
	}
	return fmt.Sprintf("%s cannot be installed%s. In %s, mend %s.", s.To, s.outcome(o), object, fields)
}

func (s Subject) outcome(o fit.Obstacle) string {
	switch {
	case s.WithoutOLM:
		return ": the API server refuses a manifest"
	case !o.OLM.CreatesCSVs():
		return " by OLM v1"
	case o.Kind == fit.OwnedCRDMissing:
		return ": the CSV stays Pending, waiting for a CRD that it owns"
	case o.Outcome == fit.StaysPending:
		return ": the CSV stays Pending"
	case o.Outcome == fit.CSVFails:
		return ": the CSV fails"
	}
	return ": the InstallPlan fails"
}
