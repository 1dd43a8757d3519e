package story

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
)

// Replay is a Player that asks the lifecycle. It panics on a story that it cannot load.
type Replay struct {
	ctx    context.Context
	engine *lifecycle.Engine
	state  *lifecycle.State
	// catalogs has each namespace's catalog, under the name of the namespace.
	catalogs map[string]*catalog.Catalog
	// releases has all that has been published, by the name of the CSV.
	releases map[string]Release
	// populated has the CRDs of which there is a resource.
	populated map[string]bool
	// failures has the reason of each Subscription's condition ResolutionFailed.
	failures map[subscriptionKey]string
}

type subscriptionKey struct{ namespace, name string }

// NewReplay returns a cluster of a Kubernetes version that has the story's namespaces and nothing else.
func NewReplay(ctx context.Context, s Story, kube cluster.KubeVersion) *Replay {
	r := &Replay{
		ctx:       ctx,
		state:     &lifecycle.State{AllCRDs: true, DisableCopiedCSVs: true},
		catalogs:  map[string]*catalog.Catalog{},
		releases:  map[string]Release{},
		populated: map[string]bool{},
		failures:  map[subscriptionKey]string{},
	}
	profile := cluster.Profile{KubeVersion: kube}
	for _, name := range s.Namespaces {
		r.state.Put(&lifecycle.Namespace{Name: name, Cluster: profile.Cluster(name), NoGroup: lifecycle.Listed})
	}
	r.catalogsChanged()
	return r
}

// Play makes the change, and runs stock OLM in every namespace until nothing more happens.
func (r *Replay) Play(action Action) {
	r.apply(action)
	r.engine.Reconcile(r.state, action.Where())
	for moved := true; moved; {
		moved = false
		for _, ns := range r.state.Namespaces {
			run := r.engine.Settle(r.state, ns.Name, lifecycle.Options{Stock: true, Unattended: true})
			r.noteResolution(r.engine.Next(r.state, ns.Name, true))
			moved = moved || len(run.Rounds) > 0 && !run.Loop
		}
	}
}

func (r *Replay) apply(action Action) {
	s, name := r.state, action.Where()
	ns := s.Edit(name)
	otherGroups := func(than string) []cluster.OperatorGroup {
		return group.Filter(ns.Groups, func(g cluster.OperatorGroup) bool { return g.Name != than })
	}
	switch a := action.(type) {
	case SetGroup:
		set := cluster.OperatorGroup{Name: a.Name, Namespace: name, Targets: a.Targets, UnsafeFailForward: a.UnsafeFailForward}
		s.SetGroups(name, append(otherGroups(a.Name), set))
	case DeleteGroup:
		s.SetGroups(name, otherGroups(a.Name))
	case Publish:
		r.publish(a)
	case AddUnreachableCatalog:
		s.Catalogs = append(s.Catalogs, lifecycle.CatalogSource{Catalog: cluster.Catalog{Name: a.Name, Namespace: name}, Unreachable: true})
	case DeleteCatalog:
		r.deleteCatalog(name, a.Name)
		r.catalogsChanged()
	case Subscribe:
		r.subscribe(ns, a)
	case Unsubscribe:
		if i := subscriptionIndex(ns, a.Name); i >= 0 {
			s.DeleteSubscription(name, i)
			delete(r.failures, subscriptionKey{name, a.Name})
		}
	case ChangeChannel:
		if i := subscriptionIndex(ns, a.Name); i >= 0 {
			ns.Subscriptions[i].Channel = a.Channel
		}
	case Approve:
		plans := waitingPlans(ns)
		for _, plan := range slices.Backward(plans) {
			if slices.Equal(plan.Bundles, plans[len(plans)-1].Bundles) {
				r.engine.Approve(s, name, plan)
			}
		}
	case DeleteWaitingPlans:
		for _, plan := range waitingPlans(ns) {
			s.DeletePlan(name, plan)
		}
	case DeleteCSV:
		if csvs := csvsOf(ns, a.Package); len(csvs) > 0 {
			s.DeleteCSV(name, csvs[0].Name())
		}
	case DeleteDeployment:
		for _, csv := range csvsOf(ns, a.Package) {
			csv.Mend(lifecycle.SelectorChanged)
		}
	case SetUpgradeable:
		for _, csv := range csvsOf(ns, a.Package) {
			if a.Upgradeable {
				csv.NotUpgradeable = nil
			} else if csv.Phase == v1alpha1.CSVPhaseSucceeded {
				csv.NotUpgradeable = &cluster.NotUpgradeable{}
			}
		}
	case CreateCRD:
		crd := cluster.CRD{Name: a.CRD.API("").CRDName(), Kind: a.CRD.Kind, Served: a.CRD.Versions, Stored: []string{a.CRD.Storage}}
		s.PutCRD(lifecycle.CRD{CRD: crd, Read: true})
	case CreateResource:
		if crd := s.CRD(a.API.CRDName()); crd != nil && slices.Contains(crd.Served, a.API.Version) {
			r.populated[crd.Name] = true
		}
	default:
		panic(fmt.Sprintf("no way to replay %T", action))
	}
}

func (r *Replay) publish(a Publish) {
	loaded, err := load.Options{Manifests: true}.Reader(r.ctx, CatalogName, bytes.NewReader(a.Catalog.FBC()))
	if err != nil {
		panic(err)
	}
	for _, release := range a.Catalog {
		r.releases[release.Name()] = release
	}
	name := a.Where()
	r.deleteCatalog(name, CatalogName)
	loaded.Name, loaded.Namespace = name, name
	r.catalogs[name] = loaded
	r.state.Catalogs = append(r.state.Catalogs, lifecycle.CatalogSource{Catalog: cluster.Catalog{Name: name, Namespace: name, ObjectName: CatalogName}})
	r.catalogsChanged()
}

func (r *Replay) deleteCatalog(namespace, name string) {
	r.state.Catalogs = group.Filter(r.state.Catalogs, func(c lifecycle.CatalogSource) bool {
		object, in := c.Object()
		return object != name || in != namespace
	})
	if name == CatalogName {
		delete(r.catalogs, namespace)
	}
}

func (r *Replay) catalogsChanged() {
	var catalogs []*catalog.Catalog
	for _, old := range r.state.Namespaces {
		ns, loaded := r.state.Edit(old.Name), r.catalogs[old.Name]
		if loaded != nil {
			catalogs = append(catalogs, loaded)
		}
		for i := range ns.Subscriptions {
			ns.Subscriptions[i].SourceMissing = loaded == nil
		}
	}
	r.engine = lifecycle.New(r.ctx, index.New(catalogs...))
	r.engine.Unforeseen = r.unforeseen
}

// unforeseen tells the lifecycle what only the story knows: which pods crash, and which resources exist.
func (r *Replay) unforeseen(b *catalog.Bundle) lifecycle.Cause {
	switch release := r.releases[b.Name]; {
	case release.Owns != nil && release.Owns.Narrowed && r.populated[release.Owns.API("").CRDName()]:
		return lifecycle.PlanFailed
	case release.Flaw == Crashes:
		return lifecycle.PodUnavailable
	}
	return lifecycle.NoCause
}

func (r *Replay) subscribe(ns *lifecycle.Namespace, a Subscribe) {
	if subscriptionIndex(ns, a.Name) >= 0 {
		return
	}
	spec := cluster.Subscription{Name: a.Name, Namespace: ns.Name, Package: a.Package, Channel: a.Channel, Catalog: ns.Name, StartingCSV: a.StartingCSV}
	if a.Manual {
		spec.Approval = cluster.Manual
	}
	ns.Subscriptions = append(ns.Subscriptions, lifecycle.Subscription{Subscription: spec, Source: CatalogName, SourceMissing: r.catalogs[ns.Name] == nil})
}

func subscriptionIndex(ns *lifecycle.Namespace, name string) int {
	return slices.IndexFunc(ns.Subscriptions, func(sub lifecycle.Subscription) bool { return sub.ObjectName() == name })
}

// waitingPlans has the oldest first.
func waitingPlans(ns *lifecycle.Namespace) []*lifecycle.Plan {
	return group.Filter(ns.Plans, (*lifecycle.Plan).Waiting)
}

// csvsOf returns the CSVs of a package, oldest first.
func csvsOf(ns *lifecycle.Namespace, pkg string) []*lifecycle.CSV {
	var csvs []*lifecycle.CSV
	for i := range ns.CSVs {
		if ns.CSVs[i].Bundle.Package == pkg {
			csvs = append(csvs, &ns.CSVs[i])
		}
	}
	slices.SortFunc(csvs, func(a, b *lifecycle.CSV) int { return catalog.CompareBundles(a.Bundle, b.Bundle) })
	return csvs
}
