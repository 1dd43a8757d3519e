package resolver

import (
	"bytes"
	"context"
	"slices"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/shared"
	"github.com/olmsim/olmsim/resolver/cluster"
)

func TestAgreesWithRealOLM(t *testing.T) {
	for _, file := range []string{"generated.jsonl", "real.jsonl", "v1.jsonl"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			corpus := map[string]*catalog.Catalog{}
			for i, c := range shared.Cases(t, file) {
				r, req := recordedRequest(t, c, corpus)
				onCluster := req.Cluster
				req.Cluster = nil
				checkRecorded(t, c.ID+" --stock", r, req.withStock(true), c.Stock)
				if req.Cluster = onCluster; c.Cluster != nil {
					checkRecorded(t, c.ID, r, req, c.OnCluster)
				}
				if i%10 == 0 && c.Catalogs[0].Path == "" {
					checkWhy(t, c.ID, r, req, r.Resolve(req))
				}
			}
		})
	}
}

func checkRecorded(t *testing.T, id string, r *Resolver, req Request, want shared.Answer) {
	result := r.Resolve(req)
	var got []shared.Present
	for _, p := range result.Picks {
		got = append(got, shared.Present{Name: p.Bundle.Name, Catalog: p.Catalog})
	}
	switch {
	case result.Satisfiable != want.Satisfiable:
		t.Errorf("%s: satisfiable is %t", id, result.Satisfiable)
	case !result.Satisfiable:
		checkFailure(t, id, r, req, result)
	case !slices.ContainsFunc(want.AnyOf, func(one []shared.Present) bool { return slices.Equal(one, got) }):
		t.Errorf("%s: got %v, want one of %v", id, got, want.AnyOf)
	case result.Varies && len(want.AnyOf) == 1:
		t.Errorf("%s: said to vary, and OLM only gave %v", id, want.AnyOf)
	case len(want.AnyOf) > 1:
		// OLM's solver is also erratic in a few cases that no order of the demands accounts for.
		t.Logf("%s: OLM varies; found: %t", id, result.Varies)
	}
}

func recordedRequest(t *testing.T, c shared.Case, corpus map[string]*catalog.Catalog) (*Resolver, Request) {
	var catalogs []*catalog.Catalog
	for _, source := range c.Catalogs {
		loaded, err := corpus[source.Path], error(nil)
		if source.Path == "" {
			loaded, err = (load.Options{}).Reader(context.Background(), source.Name, bytes.NewReader(source.Blobs.Stream()))
		} else if loaded == nil {
			loaded, err = load.Source(context.Background(), shared.Path(t, "corpus/"+source.Path), load.Options{})
			corpus[source.Path] = loaded
		}
		if err != nil {
			t.Fatal(err)
		}
		loaded.Name, loaded.Priority = source.Name, source.Priority
		catalogs = append(catalogs, loaded)
	}
	var p cluster.Profile
	for _, i := range c.Installed {
		p.Installed = append(p.Installed, cluster.Installed{Bundle: i.Name, Catalog: i.Catalog, Orphan: i.Orphan})
	}
	for _, s := range c.Subscriptions {
		p.Subscriptions = append(p.Subscriptions, cluster.Subscription{Catalog: s.Catalog, Package: s.Package, Channel: s.Channel, StartingCSV: s.StartingCSV})
	}
	if e := c.Extension; e != nil {
		p.Extensions = []cluster.Extension{{Package: e.Package, Channels: e.Channels, Version: e.Version, SelfCertified: e.SelfCertified}}
	}
	if c.Cluster != nil {
		p.KubeVersion, _ = cluster.ParseKubeVersion(c.Cluster.Kube)
		for _, text := range c.Cluster.APIs {
			api, _ := catalog.ParseAPI(text)
			p.APIs = append(p.APIs, api)
		}
	}
	r := New(catalogs...)
	requests, _, err := r.Requests(&p, c.Extension != nil)
	if err != nil {
		t.Fatalf("%s: %v", c.ID, err)
	}
	return r, requests[0]
}
