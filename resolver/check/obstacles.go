package check

import (
	"github.com/olmsim/olmsim/internal/fit"
	"github.com/olmsim/olmsim/resolver/internal/finding"
)

// Each of these rules reports one kind of obstacle. Package fit finds them, and package finding words them.
var (
	crdScopeChanged = upgradeRule(fit.CRDScopeChanged, Error,
		"An upgrade that changes a CRD from Namespaced to Cluster, or back.")

	crdImmutableField = upgradeRule(fit.CRDKindChanged, Error,
		"An upgrade that changes a CRD's kind. Its group and plural are fixed by its name.")

	crdStoredVersionRemoved = upgradeRule(fit.StoredVersionDropped, Error,
		"An upgrade that drops a CRD version which any release that a user can have come from has stored.")

	crdSchemaNarrowed = upgradeRule(fit.SchemaNarrowed, Error,
		"An upgrade that removes a field of a CRD, changes its type, requires it, or tightens its bounds or enum. "+
			"A warning under OLM v0, which tests only the resources that exist; an error under v1, which compares the schemas.")

	crdRemoved = upgradeRule(fit.CRDRemoved, Warning,
		"An upgrade to a release that no longer has a CRD, and does not require it from another operator.")

	deploymentSelectorChanged = upgradeRule(fit.SelectorChanged, Error,
		"An upgrade in which a Deployment, StatefulSet or DaemonSet keeps its name and changes its selector, "+
			"even to one that means the same.")

	workloadRecreated = upgradeRule(fit.WorkloadRecreated, Note,
		"An upgrade of a Deployment whose strategy is Recreate, so that the rollout is not rolling.")
)

// crdCopiesDiffer looks at releases, not upgrades, since it stops a first install too.
var crdCopiesDiffer = &Rule{
	ID:       finding.RuleID(fit.CRDCopiesDiffer),
	Severity: Error,
	Doc: "Two copies of one CRD in a release that disagree. " +
		"An error where the second cannot replace the first, otherwise a warning.",
	run: func(p *pass) {
		for _, b := range p.bundlesWith(manifestsAtHand, fit.HasManifests) {
			p.reportObstacles(upgrade{to: b}, fit.CRDCopiesDiffer, nil)
		}
	},
}

func upgradeRule(kind fit.Kind, severity Severity, doc string) *Rule {
	return &Rule{ID: finding.RuleID(kind), Severity: severity, Doc: doc, run: func(p *pass) {
		for u := range p.upgrades() {
			var stored []fit.StoredVersion
			if kind == fit.StoredVersionDropped {
				stored = p.library.MayHaveStored(u.pkg, u.from)
			}
			p.reportObstacles(u, kind, stored)
		}
	}}
}

func (p *pass) reportObstacles(u upgrade, kind fit.Kind, stored []fit.StoredVersion) {
	for _, obstacle := range p.library.Obstacles(fit.Upgrade{From: u.from, To: u.to, V1: p.input.V1, Stored: stored}, kind) {
		o := u.observation(obstacle.Position)
		o.severity = finding.SeverityOf(obstacle)
		o.detail = finding.Detail(obstacle)
		if kind == fit.CRDCopiesDiffer || kind == fit.WorkloadRecreated {
			o.cause = "" // One finding covers all the releases that have it.
		}
		o.cause += finding.Cause(obstacle)
		o.say = func(all folded) string {
			return finding.Message(obstacle, finding.Subject{
				From:       all.sources(),
				To:         all.bundles(),
				ToCount:    len(all.bundleList()),
				Details:    all.details(),
				WithoutOLM: fit.WithoutOLM(u.to),
			})
		}
		p.report(o)
	}
}
