package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/fit"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/manifest/crd"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check/internal/crdvalidation"
)

var invalidCRD = &Rule{
	ID:       "invalid-crd",
	Severity: Error,
	Doc:      "A CRD that the API server refuses, by that server's own validation. Of a v1beta1 CRD, the schema is not judged.",
	run: func(p *pass) {
		releases := slices.Collect(p.releases())
		p.library.validateCRDs(context.Background(), releases)
		for _, r := range releases {
			for _, d := range r.objects.CRDCopies {
				p.checkCRD(r, d)
			}
		}
	},
}

func (p *pass) checkCRD(r *release, d *fit.CRD) {
	refusals := p.library.refusals[d.Definition]
	if d.Err != nil {
		refusals = []crdvalidation.Refusal{{Text: d.Err.Error()}}
	}
	for _, refusal := range refusals {
		for _, on := range p.servers(r.Bundle) {
			if on.KubeMinor() < refusal.Since {
				continue
			}
			p.report(observation{
				pkg: r.Package, bundle: r.Bundle, cluster: on, position: d.Position, cause: d.Name, detail: refusal.Text,
				say: func(all folded) string {
					return fmt.Sprintf("%s refuses the CRD %s of %s, so the install or upgrade fails. Mend %s.",
						all.clusters(), d.Name, all.bundles(), phrase.And(phrase.Few(all.details(), 3)))
				},
			})
		}
	}
}

// validateCRDs fills in the refusals of the releases' CRDs. It validates each definition once, and uses every core.
func (l *library) validateCRDs(ctx context.Context, releases []*release) {
	var pending []*crd.CRD
	for _, r := range releases {
		for _, d := range r.objects.CRDCopies {
			if _, done := l.refusals[d.Definition]; !done && d.Err == nil {
				pending = append(pending, d.Definition)
			}
		}
	}
	pending = group.Distinct(pending)
	refusals, err := group.Parallel(pending, func(d *crd.CRD) ([]crdvalidation.Refusal, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return crdvalidation.Refusals(ctx, d), nil
	})
	if err != nil {
		return // The check was cancelled, and its caller says so.
	}
	for i, d := range pending {
		l.refusals[d] = refusals[i]
	}
}
