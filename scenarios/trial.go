package scenarios

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// A trial is a scenario under way on one cluster.
type trial struct {
	Result
	ctx     context.Context
	sources *source.Set
	// imageSet filters the catalogs. It may be nil.
	imageSet *imageset.Set

	profile *cluster.Profile
	specs   []format.Catalog
	// loaded has the catalogs as their sources give them, and catalogs those with what steps have published.
	loaded, catalogs []*catalog.Catalog
	state            *lifecycle.State
	// later has the catalogs that a plan has looked ahead to.
	later []*catalog.Catalog

	// The trials of one scenario's from share these. The index is nil, or of the catalogs as they once were.
	index   *index.Index
	endings *lifecycle.Endings
}

// An impasse is why a step cannot be taken. It fails the scenario, where any other error stops the run.
type impasse struct{ error }

func impassef(format string, args ...any) error { return impasse{fmt.Errorf(format, args...)} }

func (t *trial) run() error {
	number, line := 0, t.spec.Line
	err := t.start()
	for i := 0; err == nil && i < len(t.spec.Steps); i++ {
		step := t.spec.Steps[i]
		number, line = i+1, step.Line
		var o *outcome
		if err = t.change(step); err == nil {
			o, err = t.act(step)
		}
		if err == nil {
			t.refuseAsAServer(step, o)
			t.compare(number, step, o)
		}
	}
	if decisive := t.Unread.With(unread.Decisive); err == nil && len(decisive) > 0 {
		number, line, err = 0, t.spec.Line, impassef("what was not read could change the outcome: %s", decisive[0].Message)
	}
	if _, ok := errors.AsType[impasse](err); ok {
		t.Failures = append(t.Failures, Failure{Position: catalog.Position{File: t.Position.File, Line: line}, Step: number, Message: err.Error()})
		return nil
	}
	return err
}

func (t *trial) start() (err error) {
	t.specs, t.Unread = slices.Clone(t.spec.Catalogs), t.profile.NotRead()
	if err := t.reload(); err != nil {
		return err
	}
	e := t.engine()
	requests, _, err := bind.Requests(e.Index, t.profile, bind.Options{OLM: t.generation()})
	if err != nil {
		return impasse{err}
	}
	if len(requests) == 0 {
		empty := solve.Request{Cluster: t.profile.Cluster(""), OLM: t.generation()}
		requests = []bind.Request{{Request: empty}}
	}
	t.state = bind.State(e, requests...)
	return t.checkFrom()
}

// engine returns an engine for the catalogs as they are now.
func (t *trial) engine() *lifecycle.Engine {
	if t.index == nil || !slices.Equal(t.index.Catalogs, t.catalogs) {
		t.index = index.New(slices.Clone(t.catalogs)...)
	}
	return lifecycle.New(t.ctx, t.index)
}

// change does what a step does to the cluster and its catalogs.
func (t *trial) change(step format.Step) error {
	if step.UpgradeCluster != "" {
		if err := t.upgrade(step.UpgradeCluster); err != nil {
			return err
		}
	}
	if err := t.changeCatalogs(step); err != nil {
		return err
	}
	if step.Subscribe != "" {
		if err := t.addSubscription(step.Subscribe); err != nil {
			return err
		}
	}
	if step.ChangeChannel != "" {
		return t.changeChannel(step.ChangeChannel)
	}
	return nil
}

func (t *trial) upgrade(version string) error {
	profiles, err := t.profile.Towards(version)
	if err != nil {
		return impasse{err}
	}
	e := t.engine()
	for _, next := range profiles[1:] {
		if blockers := t.state.Blockers(); len(blockers) > 0 {
			return impassef("the cluster cannot be upgraded: %s %s", blockers[0].Bundle.Name, blockers[0].Reason.Message)
		}
		e.UpgradeCluster(t.state, next.Cluster(""))
	}
	e.UpgradeCluster(t.state, profiles[len(profiles)-1].Cluster("")) // It may be a later patch of the same minor.
	t.profile = profiles[len(profiles)-1]
	return t.reload()
}

func (t *trial) addSubscription(text string) error {
	if len(t.state.Namespaces) > 1 {
		return impassef("subscribe needs a cluster with one namespace")
	}
	ns := t.state.Edit(t.state.Namespaces[0].Name)
	var asked cluster.Profile
	t.subscribe(&asked, ns.Name, text)
	e := t.engine()
	requests, _, err := bind.Requests(e.Index, &asked, bind.Options{OLM: t.generation()})
	if err != nil {
		return impasse{err}
	}
	added := bind.State(e, requests...).Namespace(ns.Name)
	ns.Subscriptions = append(ns.Subscriptions, added.Subscriptions...)
	ns.Extensions = append(ns.Extensions, added.Extensions...)
	return nil
}

func (t *trial) changeChannel(text string) error {
	pkg, channel, _ := strings.Cut(text, "/")
	var known []string
	for _, c := range t.catalogs {
		if found := c.Package(pkg); found != nil {
			known = append(known, group.Map(found.Channels, func(c *catalog.Channel) string { return c.Name })...)
		}
	}
	if !slices.Contains(known, channel) {
		return impassef("no catalog has the channel %s%s", text, phrase.DidYouMean(channel, known))
	}
	changed := false
	for _, each := range t.state.Namespaces {
		ns := t.state.Edit(each.Name)
		for i, sub := range ns.Subscriptions {
			if sub.Package == pkg {
				ns.Subscriptions[i].Channel, changed = channel, true
			}
		}
		if e := ns.Extension(pkg); e != nil {
			e.Channels, changed = []string{channel}, true
		}
	}
	if !changed {
		return impassef("nothing is subscribed to %s", pkg)
	}
	return nil
}
