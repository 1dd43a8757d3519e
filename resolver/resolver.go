// Package resolver answers four questions about a cluster and its catalogs: what OLM does next
// (Resolve), why it does or does not take a bundle (Why), what is wrong (Diagnose), and which
// operators can move to OLM v1 (Readiness).
//
// The packages below it are the engines, which docs/architecture.md describes.
package resolver

import (
	"context"
	"fmt"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Input is what a question is asked of.
type Input struct {
	// Catalogs must differ in their names.
	Catalogs []*catalog.Catalog
	// Profile is the cluster, with what is installed on it and what is asked of it. It must not be nil.
	Profile *cluster.Profile
	// OLM is the generation to simulate. Under V1, a profile with no extensions has its subscriptions read as such.
	OLM olm.Generation
	// Stock asks for what unmodified OLM does. The cluster then only judges the outcome.
	Stock bool

	// These are set by Narrow. Whole is the profile as it was before.
	namespace string
	whole     *cluster.Profile
}

// Narrow returns the input for one namespace. The others get no answer, but still share the cluster.
func (in Input) Narrow(namespace string) Input {
	in.namespace, in.whole, in.Profile = namespace, in.Profile, new(*in.Profile)
	in.Profile.Narrow(namespace)
	return in
}

// Requests ties the profile to the catalogs, and returns a request for each namespace, by name.
// There is at least one. The notes say what had to be assumed.
func (in Input) Requests() (requests []bind.Request, notes []string, err error) {
	for _, namesakes := range group.By(in.Catalogs, func(c *catalog.Catalog) string { return c.Name }) {
		if len(namesakes) > 1 {
			return nil, nil, fmt.Errorf("two catalogs are named %q", namesakes[0].Name)
		}
	}
	requests, notes, err = bind.Requests(index.New(in.Catalogs...), in.Profile, bind.Options{OLM: in.OLM, Whole: in.whole})
	if err != nil {
		return nil, nil, err
	}
	if len(requests) == 0 {
		empty := solve.Request{Namespace: in.namespace, Cluster: in.Profile.Cluster(in.namespace), OLM: in.OLM}
		requests = []bind.Request{{Request: empty}}
	}
	for i := range requests {
		requests[i].Stock = in.Stock
	}
	return requests, notes, nil
}

func (in Input) engine(ctx context.Context) *lifecycle.Engine {
	return lifecycle.New(ctx, index.New(in.Catalogs...))
}

func survey(e *lifecycle.Engine, req bind.Request) *problem.Survey {
	return problem.Look(e, bind.State(e, req), req.Namespace, req.Stock)
}

// unread returns what no answer to the input rests on.
func (in Input) unread() unread.List {
	all := in.Profile.NotRead()
	for _, c := range in.Catalogs {
		all = append(all, c.NotRead()...)
	}
	return all
}
