// Package obstacle words the obstacles to an install or an upgrade. Nothing in it is promised.
package obstacle

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/wording/explain"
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
	fit.RoleRefChanged:       "binding-role-changed",
	fit.FieldImmutable:       "immutable-field-changed",
	fit.ResourcesInvalid:     "crd-schema-narrowed",
	fit.InvalidCSV:           "invalid-csv",
	fit.InvalidWebhook:       "invalid-webhook",
	fit.OwnedCRDMissing:      "owned-crd-missing",
	fit.RequiredCRDUnlisted:  "required-crd-unlisted",
	fit.InvalidObject:        "invalid-object",
	fit.InvalidWorkload:      "invalid-workload",
	fit.UnsupportedKind:      "unsupported-kind",
	fit.BundleTooLarge:       "bundle-too-large",
}

// RuleID returns the rule that reports a kind of obstacle.
func RuleID(kind fit.Kind) string { return ruleIDs[kind] }

// SeverityOf returns the severity of an obstacle's finding.
func SeverityOf(o fit.Obstacle) finding.Severity {
	switch {
	case o.Fails, o.Destroys():
		return finding.Error
	case o.Kind == fit.WorkloadRecreated:
		return finding.Note
	}
	return finding.Warning
}

// Cause is the same for those obstacles of one kind and severity that make a single finding.
func Cause(o fit.Obstacle) string {
	switch o.Kind {
	case fit.SchemaNarrowed:
		return fmt.Sprint(o.Narrowing.Untested)
	case fit.CRDRemoved, fit.BundleTooLarge, fit.RequiredCRDUnlisted:
		return ""
	case fit.StoredVersionDropped:
		return o.Stored.Version
	case fit.FieldImmutable:
		return o.ObjectKind + " " + o.Name + " " + o.Field
	case fit.UnsupportedKind:
		return o.ObjectKind
	case fit.InvalidCSV, fit.InvalidWebhook, fit.OwnedCRDMissing, fit.InvalidObject, fit.InvalidWorkload:
		return fmt.Sprint(o.ObjectKind, " ", o.Name, " ", o.Outcome)
	}
	return o.Name
}

// Detail names an obstacle in the list of a finding that has several.
func Detail(o fit.Obstacle) string {
	if n := o.Narrowing; o.Kind == fit.SchemaNarrowed {
		against := phrase.If(n.Against != "", "against "+n.Against+", ")
		return fmt.Sprintf("%s %s (%s%.100s)", o.ObjectKind, n.Field, against, n.Change)
	}
	return cmp.Or(o.Refusal, o.Name)
}

// OfUpgrade words the obstacles to one upgrade, most severe first. From may be nil if none of them compares the two bundles.
func OfUpgrade(from, to *catalog.Bundle, obstacles []fit.Obstacle) []finding.Finding {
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
	findings := group.Map(sameCause, func(alike []fit.Obstacle) finding.Finding {
		first := alike[0]
		subject.Details = group.Distinct(group.Map(alike, Detail))
		return finding.Finding{
			Rule:        RuleID(first.Kind),
			Severity:    SeverityOf(first),
			Message:     Message(first, subject),
			Position:    first.Position,
			Package:     to.Package,
			Bundle:      to.Name,
			Bundles:     []string{to.Name},
			Occurrences: []finding.Occurrence{{Bundle: to, From: from, Position: first.Position}},
		}
	})
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	return findings
}
