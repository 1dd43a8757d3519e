package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/finding"
)

// The rules for oc-mirror's ImageSetConfiguration. They need plans, so Run does not apply them.
const (
	ImageSetRefused        = "imageset-refused"
	ImageSetInvalid        = "imageset-invalid"
	ImageSetUnknownName    = "imageset-unknown-name"
	ImageSetDependency     = "imageset-dependency"
	ImageSetStranded       = "imageset-stranded"
	ImageSetBlockedUpgrade = "imageset-blocked-upgrade"
	ImageSetUnchecked      = "imageset-unchecked"
)

// ImageSetRules returns the rules for an ImageSetConfiguration.
func ImageSetRules() []*Rule {
	return []*Rule{
		{ID: ImageSetRefused, Severity: finding.Error, Doc: "What oc-mirror v2 refuses in a mirror set. A warning for text that may not mean what it seems to."},
		{ID: ImageSetInvalid, Severity: finding.Error, Doc: "A mirror set that leaves no valid catalog. A warning where the result depends on chance, or a listed channel is dropped."},
		{ID: ImageSetUnknownName, Severity: finding.Error, Doc: "A package or a channel in a mirror set that the catalog lacks."},
		{ID: ImageSetDependency, Severity: finding.Error, Doc: "A dependency that a mirror set leaves out."},
		{ID: ImageSetStranded, Severity: finding.Error, Doc: "An operator of a cluster that a mirror set leaves with no way on. A warning where the whole catalogs do too."},
		{ID: ImageSetBlockedUpgrade, Severity: finding.Error, Doc: "An upgrade of a cluster, or of one of its operators, that a mirror set blocks."},
		{ID: ImageSetUnchecked, Severity: finding.Warning, Doc: "An entry of a mirror set whose catalog was not given, or a cluster that does not settle on any mirror."},
	}
}

// SelectImageSetRules is Select for those rules.
func SelectImageSetRules(only, enable, skip []string) ([]*Rule, error) {
	return selectFrom(ImageSetRules(), only, enable, skip)
}

// ReportOf returns the report of findings that Run did not make, under the input's rules, packages,
// severities and suppressions.
func ReportOf(in Input, findings []finding.Finding) *Report {
	d := newDriver(context.Background(), in)
	var r result
	for _, f := range findings {
		i := slices.IndexFunc(in.Rules, func(rule *Rule) bool { return rule.ID == f.Rule })
		if i < 0 || f.Package != "" && !d.inScope(f.Package) {
			continue
		}
		f.Severity = cmp.Or(in.Severities[f.Rule], f.Severity)
		o := observation{rule: in.Rules[i], pkg: f.Package, channel: cmp.Or(f.Channels...), bundle: &catalog.Bundle{Name: f.Bundle}}
		if i := slices.IndexFunc(in.Suppressions, o.suppressedBy); i >= 0 {
			f.Reason = in.Suppressions[i].Reason
			r.suppressed, r.usedSuppressions = append(r.suppressed, f), append(r.usedSuppressions, i)
		} else {
			r.findings = append(r.findings, f)
		}
	}
	return d.report([]result{r})
}
