package scenarios

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// RecordResolve returns a scenario file that asks for one resolution, and expects today's answer.
func RecordResolve(ctx context.Context, asked resolver.Input) ([]byte, error) {
	in, err := plan.InputOf(asked, "")
	if err != nil {
		return nil, err
	}
	o, err := interrupt.Run(func() *outcome {
		e, s := start(ctx, in)
		o := newOutcome(s)
		o.run(e, &lifecycle.Endings{}, s, lifecycle.Options{Stock: in.Stock, Rounds: 1})
		o.ends(e.Index, s)
		return o
	})
	if err != nil {
		return nil, err
	}
	step := format.Step{Do: format.Resolve, Expect: &format.Expect{Bundles: o.Bundles}}
	if len(o.From) > 0 && len(in.Stages[0].Catalogs) > 1 {
		step.Expect.From = o.From
	}
	return record(ctx, in, step, o)
}

// RecordPlan returns a scenario file that asks for a plan, and expects the given one.
func RecordPlan(ctx context.Context, in plan.Input, p *plan.Plan) ([]byte, error) {
	_, s := start(ctx, in)
	o := newOutcome(s)
	o.planned(in, p)
	step := format.Step{Do: format.Plan, Expect: &format.Expect{Bundles: o.Bundles, Steps: o.Steps}}
	if last := len(in.Stages) - 1; last > 0 {
		step.To = in.Stages[last].Profile.Cluster("").Minor()
	}
	return record(ctx, in, step, o)
}

// start returns the cluster that a question is about.
func start(ctx context.Context, in plan.Input) (*lifecycle.Engine, *lifecycle.State) {
	e := lifecycle.New(ctx, index.New(in.Stages[0].Catalogs...))
	s := bind.State(e, in.Requests...)
	// The scenario has only the namespaces that were asked about.
	s.Namespaces = slices.DeleteFunc(s.Namespaces, func(ns *lifecycle.Namespace) bool {
		return !slices.ContainsFunc(in.Requests, func(req bind.Request) bool { return req.Namespace == ns.Name })
	})
	return e, s
}

// record runs what it has written. Manifests go in whole only if the answer depends on them.
func record(ctx context.Context, in plan.Input, step format.Step, o *outcome) ([]byte, error) {
	if step.Stock = in.Stock; !*o.Satisfiable {
		step.Expect.Satisfiable = o.Satisfiable
	}
	if len(o.Unfit) > 0 {
		step.Expect.Unfit = o.Unfit
	}
	var failure error
	for _, whole := range []bool{false, true} {
		s := cutDown(in, whole)
		s.Steps = []format.Step{step}
		text, err := document.YAML(s)
		if err != nil {
			return nil, err
		}
		var result Result
		if result, failure = runText(ctx, text); failure != nil {
			continue
		}
		// A fault's place in a file would not outlast an edit.
		if reason := result.seen[0].Reason; reason == phrase.OneLine(o.cause) {
			step.Expect.Reason = reason
		}
		return document.YAML(s)
	}
	return nil, fmt.Errorf("this cannot be cut down to a scenario that gives the same answer, so keep the catalog itself: %w", failure)
}

func runText(ctx context.Context, text []byte) (Result, error) {
	parsed, err := parse("scenario", text)
	if err != nil {
		return Result{}, err
	}
	results, err := Run(ctx, parsed, load.Options{})
	if err != nil {
		return Result{}, err
	}
	if len(results[0].Failures) > 0 {
		return Result{}, errors.New(results[0].Failures[0].Message)
	}
	return results[0], nil
}

// cutDown returns a scenario without steps that holds only the packages involved.
func cutDown(in plan.Input, whole bool) *format.Scenario {
	s := &format.Scenario{APIVersion: format.APIVersion, Kind: format.Kind}
	if generation := in.Requests[0].OLM; generation != olm.V0 {
		s.OLM = generation.String()
	}
	involved := involvedPackages(in)
	var bundles []*catalog.Bundle
	describe := func(c *catalog.Catalog) format.Channels {
		channels := format.Channels{}
		for _, pkg := range c.Packages {
			if slices.Contains(involved, pkg.Name) {
				channels, bundles = append(channels, format.Describe(pkg, whole)...), append(bundles, pkg.Bundles...)
			}
		}
		return channels
	}
	for i, c := range in.Stages[0].Catalogs {
		spec := format.Catalog{Name: c.Name, Priority: c.Priority, Namespace: c.Namespace, Channels: describe(c), At: map[string]format.Channels{}}
		for _, stage := range in.Stages[1:] {
			if later := describe(stage.Catalogs[i]); format.JSON(later) != format.JSON(spec.Channels) {
				spec.At[stage.Profile.Cluster("").Minor()] = later
			}
		}
		s.Catalogs = append(s.Catalogs, spec)
	}
	for _, req := range in.Requests {
		bundles = append(bundles, req.Installed()...)
	}
	s.Cluster = format.Clusters{{Profile: relevant(*in.Stages[0].Profile, bundles)}}
	return s
}

func involvedPackages(in plan.Input) []string {
	var catalogs []*catalog.Catalog
	for _, stage := range in.Stages {
		catalogs = group.Distinct(append(catalogs, stage.Catalogs...))
	}
	var installed []*catalog.Bundle
	for _, req := range in.Requests {
		installed = append(installed, req.Installed()...)
	}
	return index.New(catalogs...).Reach(in.Stages[0].Profile.Packages(), installed)
}

// relevant drops from a profile its catalogs' images, and the APIs that no bundle mentions.
func relevant(p cluster.Profile, bundles []*catalog.Bundle) cluster.Profile {
	groups := map[string]bool{}
	for _, b := range bundles {
		apis := slices.Concat(b.APIs, group.Map(b.Requirements, func(r *catalog.Requirement) catalog.API { return r.API }),
			group.Map(b.Manifests, func(m catalog.Manifest) catalog.API { return m.API }))
		if b.CSV != nil {
			apis = append(apis, b.CSV.NativeAPIs...)
		}
		for _, api := range apis {
			groups[api.Group] = true
		}
	}
	p.Catalogs, p.ClusterCatalogs, p.ImageMirrors, p.Gaps, p.Unread = nil, nil, nil, nil, nil
	// With catalogs and CRDs dropped, one that the profile lacks may well exist.
	p.Listings = slices.Clone(p.Listings)
	for i, l := range p.Listings {
		p.Listings[i].Kinds = slices.DeleteFunc(slices.Clone(l.Kinds), func(kind string) bool {
			return kind == "CatalogSource" || kind == "CustomResourceDefinition"
		})
	}
	p.Listings = slices.DeleteFunc(p.Listings, func(l cluster.Listing) bool { return len(l.Kinds) == 0 })
	p.APIs = slices.DeleteFunc(slices.Clone(p.APIs), func(api catalog.API) bool { return !groups[api.Group] })
	p.APIVersions = slices.DeleteFunc(slices.Clone(p.APIVersions), func(text string) bool { return !groups[catalog.APIOf(text, "").Group] })
	p.CRDs = slices.DeleteFunc(slices.Clone(p.CRDs), func(c cluster.CRD) bool {
		_, apiGroup, _ := strings.Cut(c.Name, ".")
		return !groups[apiGroup]
	})
	return p
}
