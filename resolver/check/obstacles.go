package check

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/wording/obstacle"
)

// Each of these rules reports one kind of obstacle. Package fit finds them, and package finding words them.
var (
	crdScopeChanged = upgradeRule(fit.CRDScopeChanged, finding.Error,
		"An upgrade that changes a CRD from Namespaced to Cluster, or back, or a head whose CRD has another scope than on the cluster of --profile.")

	crdImmutableField = upgradeRule(fit.CRDKindChanged, finding.Error,
		"An upgrade that changes a CRD's kind. Its group and plural are fixed by its name.")

	crdStoredVersionRemoved = upgradeRule(fit.StoredVersionDropped, finding.Error,
		"An upgrade that drops a CRD version which the release before stores, or a head that drops one which the cluster of --profile has stored. "+
			"A warning where only an earlier release stored it, since one on the way may migrate it.")

	crdSchemaNarrowed = upgradeRule(fit.SchemaNarrowed, finding.Error,
		"An upgrade that removes a field of a CRD, changes its type, requires it, tightens what it may hold, or gives it a schema where there was none, "+
			"or that serves a narrower version with nothing to convert to it. A warning under OLM v0, which tests only the resources that exist. "+
			"Under v1, an error for every change that its preflight refuses.")

	crdRemoved = upgradeRule(fit.CRDRemoved, finding.Warning,
		"An upgrade to a release that no longer has a CRD, and does not require it from another operator. "+
			"Under OLM v1, which deletes that CRD with its resources, it is an error, and the catalog's olm.gvk is enough to tell.")

	deploymentSelectorChanged = upgradeRule(fit.SelectorChanged, finding.Error,
		"An upgrade in which a Deployment, StatefulSet or DaemonSet keeps its name and changes its selector, "+
			"even to one that means the same.")

	bindingRoleChanged = upgradeRule(fit.RoleRefChanged, finding.Error,
		"An upgrade in which a RoleBinding or ClusterRoleBinding keeps its name and changes its roleRef.")

	immutableFieldChanged = upgradeRule(fit.FieldImmutable, finding.Error,
		"An upgrade that changes a PriorityClass's value or preemptionPolicy, a Service's clusterIP or loadBalancerClass, "+
			"a Secret's type, or a ConfigMap or Secret that is marked immutable.")

	workloadRecreated = upgradeRule(fit.WorkloadRecreated, finding.Note,
		"An upgrade of a Deployment whose strategy is Recreate, so that the rollout is not rolling.")

	crdCopiesDiffer = installRule(fit.CRDCopiesDiffer, finding.Error,
		"Two copies of one CRD in a release that disagree. An error where the second cannot replace the first, otherwise a warning.")

	invalidCSV = installRule(fit.InvalidCSV, finding.Error,
		"A CSV that OLM cannot decode, whose name, labels, annotations or permissions the API server refuses, "+
			"or that has no install strategy, no supported install mode, or an APIService without its Deployment.")

	invalidWebhook = installRule(fit.InvalidWebhook, finding.Error,
		"A webhook that OLM or the API server refuses: for its name, its Deployment, a port, a path or a policy, "+
			"rules that are incomplete, on every group or on OLM's own, "+
			"or a conversion beside any install mode but AllNamespaces.")

	requiredCRDUnlisted = installRule(fit.RequiredCRDUnlisted, finding.Warning,
		"A CSV that requires a CRD for which its catalog entry has no olm.gvk.required, so that OLM installs no provider.")

	invalidObject = installRule(fit.InvalidObject, finding.Error,
		"A name, a label, a field of the wrong type, a Service's ports, a role's rule or a binding that the API server refuses.")

	bundleTooLarge = installRule(fit.BundleTooLarge, finding.Error,
		"A bundle whose files, each gzipped and base64-encoded, pass the 1 MiB of the ConfigMap that OLM unpacks it into.")
)

// unsupportedKind needs only the list of a bundle's manifests, not their content.
var unsupportedKind = &Rule{
	ID:         obstacle.RuleID(fit.UnsupportedKind),
	Severity:   finding.Error,
	Doc:        "A manifest in a bundle of a kind that OLM does not install.",
	needs:      []*need{needsManifestList},
	perRelease: true,
	run: func(p *pass) {
		for _, b := range p.bundlesWith(listsManifests) {
			p.reportObstacles(upgrade{to: b}, fit.UnsupportedKind)
		}
	},
}

func installRule(kind fit.Kind, severity finding.Severity, doc string) *Rule {
	return &Rule{
		ID: obstacle.RuleID(kind), Severity: severity, Doc: doc, needs: []*need{needsManifests}, perRelease: true,
		run: func(p *pass) {
			for _, b := range p.bundlesWith(fit.HasManifests) {
				p.reportObstacles(upgrade{to: b}, kind)
			}
		},
	}
}

func upgradeRule(kind fit.Kind, severity finding.Severity, doc string) *Rule {
	return &Rule{
		ID: obstacle.RuleID(kind), Severity: severity, Doc: doc, needs: upgradeNeeds,
		run: func(p *pass) {
			upgrades := p.upgrades()
			if kind == fit.CRDRemoved && p.OLM.DeletesDroppedCRDs() {
				upgrades = p.upgradesWith(func(b *catalog.Bundle) bool { return b != nil })
			}
			for _, u := range upgrades {
				interrupt.Check(p.ctx)
				p.reportObstacles(u, kind)
			}
			switch kind {
			case fit.SchemaNarrowed, fit.CRDRemoved:
				groupByFirstRelease(p.observations)
			case fit.StoredVersionDropped, fit.CRDScopeChanged:
				p.checkAgainstCluster(kind)
			}
		},
	}
}

// groupByFirstRelease makes one finding of all that one release has changed, although users who
// skip that release meet the change on their way to a later one.
func groupByFirstRelease(observations []*observation) {
	for _, alike := range group.By(observations, func(o *observation) string { return o.detail }) {
		first := slices.MinFunc(alike, func(a, b *observation) int { return catalog.CompareBundles(a.bundle, b.bundle) })
		name := first.bundle.Name
		for _, o := range alike {
			o.cause += " " + name
		}
	}
}

// checkAgainstCluster judges each head by the CRDs that a profile's cluster has. Only that of the default channel gives an error.
func (p *pass) checkAgainstCluster(kind fit.Kind) {
	if len(p.CRDs) == 0 {
		return
	}
	question := fit.Upgrade{OLM: p.OLM, Scopes: map[string]string{}}
	for _, d := range p.CRDs {
		question.Scopes[d.Name] = d.Scope
		for _, version := range d.Stored {
			question.Stored = append(question.Stored, fit.StoredVersion{CRD: d.Name, Version: version})
		}
	}
	for pkg, b := range p.bundlesWith(fit.HasManifests) {
		channels := p.channelsHeadedBy(pkg, b)
		isDefault := len(pkg.Bundles) == 1 || slices.Contains(channels, pkg.Channel(pkg.DefaultChannel))
		if !isDefault && len(channels) == 0 {
			continue
		}
		question.To = b
		for _, found := range p.library.Obstacles(question, kind) {
			o := observationOf(found, upgrade{to: b})
			o.cause += " on the cluster"
			if !isDefault {
				o.severity = finding.Warning
			}
			p.report(o)
		}
	}
}

func (p *pass) reportObstacles(u upgrade, kind fit.Kind) {
	question := fit.Upgrade{From: u.from, To: u.to, OLM: p.OLM}
	if kind == fit.StoredVersionDropped {
		question.Stored = p.library.Stores(u.from)
		question.OnceStored = p.library.MayHaveStored(u.pkg, u.from)
	}
	for _, found := range p.library.Obstacles(question, kind) {
		o := observationOf(found, u)
		// Scenarios and catalogs for tests embed sketches on purpose.
		embeddedSketch := p.library.Manifests(u.to).Sketch && u.to.Manifests[0].Embedded
		if embeddedSketch && found.Omission && !found.Fails {
			o.severity, o.quiet = finding.Note, true
		}
		// A repository's bundle keeps its name until it is released, and nobody upgrades to the same name.
		if p.Standalone && u.from != nil && u.from.Name == u.to.Name {
			o.severity = min(o.severity, finding.Warning)
		}
		p.report(o)
	}
}

func observationOf(o fit.Obstacle, u upgrade) observation {
	return observation{
		severity: obstacle.SeverityOf(o),
		channel:  u.channel, bundle: u.to, from: u.from, position: o.Position,
		cause:  obstacle.Cause(o) + " " + o.Old + " " + o.New,
		detail: obstacle.Detail(o),
		message: func(all summary) string {
			from := cmp.Or(all.origins(), "the cluster")
			if from == all.bundles() {
				from = "the base"
			}
			return obstacle.Message(o, obstacle.Subject{
				From:       from,
				To:         all.bundles(),
				ToCount:    len(all.bundleList()),
				Details:    all.detailList(),
				WithoutOLM: fit.WithoutOLM(u.to),
			})
		},
	}
}
