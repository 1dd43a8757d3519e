package finding

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/fit"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/explain"
)

var ruleIDs = map[fit.Kind]string{
	fit.CRDScopeChanged:      "crd-scope-changed",
	fit.CRDKindChanged:       "crd-immutable-field",
	fit.StoredVersionDropped: "crd-stored-version-removed",
	fit.SchemaNarrowed:       "crd-schema-narrowed",
	fit.CRDRemoved:           "crd-removed",
	fit.CRDCopiesDiffer:      "crd-copies-differ",
	fit.SelectorChanged:      "deployment-selector-changed",
	fit.WorkloadRecreated:    "workload-recreated",
}

// RuleID returns the rule that reports a kind of obstacle.
func RuleID(kind fit.Kind) string { return ruleIDs[kind] }

// SeverityOf returns the severity of an obstacle's finding.
func SeverityOf(o fit.Obstacle) Severity {
	switch {
	case o.Fails:
		return Error
	case o.Kind == fit.WorkloadRecreated:
		return Note
	}
	return Warning
}

// Cause is the same for those obstacles of one kind, on upgrades to one bundle, that make a single finding.
func Cause(o fit.Obstacle) string {
	switch o.Kind {
	case fit.SchemaNarrowed, fit.CRDRemoved:
		return ""
	case fit.StoredVersionDropped:
		return o.Stored.Version
	}
	return o.Name
}

// Detail names an obstacle in the list of a finding that has several.
func Detail(o fit.Obstacle) string {
	if o.Kind == fit.SchemaNarrowed {
		return fmt.Sprintf("%s %s (%.80s)", o.ObjectKind, o.Narrowing.Field, o.Narrowing.Change)
	}
	return o.Name
}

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
	details := phrase.And(phrase.Few(s.Details, 4))
	switch o.Kind {
	case fit.CRDScopeChanged:
		return fmt.Sprintf("%s makes the CRD %s %s, which is %s in %s. The %s. %s",
			s.To, o.Name, o.New, o.Old, s.From, s.refusal(), s.howToRecreateCRD())
	case fit.CRDKindChanged:
		return fmt.Sprintf("%s changes spec.names.kind of the CRD %s to %s, from %s in %s. The %s. %s",
			s.To, o.Name, o.New, o.Old, s.From, s.refusal(), s.howToRecreateCRD())
	case fit.StoredVersionDropped:
		storedBy := "the cluster"
		if o.Stored.By != nil {
			storedBy = explain.Name(o.Stored.By)
		}
		return fmt.Sprintf("%s drops the version %s from %s, and %s stored it. "+
			"A cluster remembers that through later releases, even with no objects left. For whoever started there: the %s. "+
			"Keep the version with served: false, or have users migrate and take it out of status.storedVersions first.",
			s.To, o.Stored.Version, details, storedBy, s.refusal())
	case fit.SchemaNarrowed:
		return fmt.Sprintf("%s narrows what %s allowed: %s. %s Make such changes in a new version of the API.",
			s.To, s.From, details, s.harmOfNarrowing(o))
	case fit.CRDRemoved:
		return fmt.Sprintf("%s no longer has %s, which %s had. "+
			"What users have of that stays on the cluster with nothing to act on it, and its finalizers hang. "+
			"Keep the CRD until its resources are migrated, or tell users to delete them first.", s.To, details, s.From)
	case fit.CRDCopiesDiffer:
		harm := "Users get whichever is applied last."
		if o.Fails {
			harm = "The API server refuses to replace one with the other, so the install fails."
		}
		return fmt.Sprintf("%s %s two different copies of the CRD %s; the other is at %s. %s Keep one.",
			s.To, phrase.Agree(s.ToCount, "has", "have"), o.Name, o.OtherCopy, harm)
	case fit.SelectorChanged:
		return fmt.Sprintf("%s gives the %s %s another selector than it has in %s. The %s. "+
			"Keep the selector or rename the %[2]s; users who are stuck must delete it.",
			s.To, o.ObjectKind, o.Name, s.From, s.refusal())
	case fit.WorkloadRecreated:
		return fmt.Sprintf("On an upgrade to %s, the Deployment %s stops before its new pods start, since its strategy is Recreate. "+
			"Use RollingUpdate if it must not be down.", s.To, o.Name)
	}
	return ""
}

func (s Subject) refusal() string {
	if s.WithoutOLM {
		return "API server refuses the update"
	}
	return "API server refuses the update, so the upgrade fails and blocks its namespace"
}

func (s Subject) harmOfNarrowing(o fit.Obstacle) string {
	switch {
	case s.WithoutOLM:
		return "Custom resources that do not fit the new schema can no longer be changed, and what a removed field holds is lost."
	case o.Fails:
		return "OLM v1 refuses the upgrade, even where there are no custom resources."
	}
	return "The upgrade fails where a custom resource does not fit the new schema, and what a removed field holds is lost."
}

// howToRecreateCRD gives the safe order in which to replace a CRD that cannot be updated.
func (s Subject) howToRecreateCRD() string {
	olmObjects := "then the Subscription and the CSV; "
	if s.WithoutOLM {
		olmObjects = ""
	}
	return "Undo the change, or have users do this, in order: save and delete the custom resources while the operator still runs, " +
		"or their finalizers hang the CRD's deletion; " + olmObjects + "then the CRD; then install again."
}

// OfUpgrade words the obstacles to one upgrade, most severe first. From may be nil if none of them compares the two bundles.
func OfUpgrade(from, to *catalog.Bundle, obstacles []fit.Obstacle) []Finding {
	type key struct {
		kind  fit.Kind
		fails bool
		cause string
	}
	subject := Subject{To: explain.Name(to), ToCount: 1, WithoutOLM: fit.WithoutOLM(to)}
	if from != nil {
		subject.From = explain.Name(from)
	}
	sameCause := group.By(obstacles, func(o fit.Obstacle) key { return key{o.Kind, o.Fails, Cause(o)} })
	findings := group.Map(sameCause, func(alike []fit.Obstacle) Finding {
		first := alike[0]
		subject.Details = group.Distinct(group.Map(alike, Detail))
		return Finding{
			Rule:     RuleID(first.Kind),
			Severity: SeverityOf(first),
			Package:  to.Package,
			Bundle:   to.Name,
			Bundles:  []string{to.Name},
			Channels: []string{},
			Message:  Message(first, subject),
			Position: first.Position,
		}
	})
	slices.SortStableFunc(findings, Compare)
	return findings
}
