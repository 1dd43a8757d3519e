package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/check/internal/rbac"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/fit/workload"
)

var podReferenceMissing = &Rule{
	ID:         "pod-reference-missing",
	Severity:   finding.Warning,
	Doc:        "A pod of a bundle that needs a Secret or a ConfigMap which neither the bundle, OLM nor the cluster makes.",
	needs:      []*need{needsManifests},
	perRelease: true,
	run: func(p *pass) {
		for r := range p.wholeBundles() {
			p.checkReferences(r)
		}
	},
}

func (p *pass) checkReferences(r release) {
	isOtherThanOpenShift := func(on *cluster.Cluster) bool { return !on.IsOpenShift() }
	made := r.madeObjects(!p.hasVersion() || !slices.ContainsFunc(p.Clusters, isOtherThanOpenShift))
	for _, w := range r.pods() {
		for _, needed := range w.References() {
			if slices.Contains(made, needed) {
				continue
			}
			o := observation{bundle: r.Bundle, position: w.Position, detail: needed.String(), message: missingReferences}
			if r.mayMake(needed, w) {
				o.severity, o.quiet = finding.Note, true
			}
			p.report(o)
		}
	}
}

func missingReferences(all summary) string {
	return fmt.Sprintf("The pods of %s need the %s, which neither the bundle nor OLM makes. They do not start, and the CSV fails, "+
		"unless users have made that first. Add it to the bundle, or mark the reference optional.", all.bundles(), all.details(4))
}

// madeObjects returns the Secrets and ConfigMaps that are in the namespace once a bundle is installed.
func (r release) madeObjects(onOpenShift bool) []workload.Reference {
	made := []workload.Reference{{Kind: "ConfigMap", Name: "kube-root-ca.crt"}}
	addSecret := func(name string) { made = append(made, workload.Reference{Kind: "Secret", Name: name}) }
	for _, deployment := range r.objects.CSV.Serving() {
		addSecret(fit.WebhookService(deployment) + "-cert")
	}
	if onOpenShift {
		made = append(made, workload.Reference{Kind: "ConfigMap", Name: "openshift-service-ca.crt"})
	}
	for _, m := range r.Manifests {
		made = append(made, workload.Reference{Kind: m.API.Kind, Name: m.Name})
		if m.API.Kind != "Service" || !onOpenShift {
			continue
		}
		annotations := document.Of(m.Position.File, m.Position.Line, m.JSON()).Field("metadata").Field("annotations")
		for _, stage := range []string{"alpha", "beta"} {
			name, _ := document.Decode[string](annotations.Field("service." + stage + ".openshift.io/serving-cert-secret-name"))
			addSecret(name)
		}
	}
	return made
}

// mayMake reports whether another of a release's pods can start, and is allowed to make what one needs.
func (r release) mayMake(needed workload.Reference, waiting fit.Workload) bool {
	resource := map[string]string{"Secret": "secrets", "ConfigMap": "configmaps"}[needed.Kind]
	return slices.ContainsFunc(r.pods(), func(w fit.Workload) bool {
		return w != waiting && !slices.Contains(w.References(), needed) && r.accountFor(w).may(rbac.Resource{Name: resource}, "create")
	})
}
