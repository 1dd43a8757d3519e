package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/internal/sources"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// A trial is a scenario under way on one cluster.
type trial struct {
	Result
	sources *sources.Set

	profile *cluster.Profile
	specs   []format.Catalog
	// loaded has the catalogs as their sources give them, and catalogs those with what steps have published.
	loaded, catalogs []*catalog.Catalog
	requests         []resolver.Request
	// later has the catalogs that a plan has looked ahead to.
	later []*catalog.Catalog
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
			t.compare(number, step, o)
		}
	}
	if _, ok := errors.AsType[impasse](err); ok {
		t.Failures = append(t.Failures, Failure{Position: catalog.Position{File: t.Position.File, Line: line}, Step: number, Message: err.Error()})
		return nil
	}
	return err
}

func (t *trial) start() (err error) {
	t.specs = slices.Clone(t.spec.Catalogs)
	if err := t.reload(); err != nil {
		return err
	}
	if t.requests, _, err = resolver.New(t.catalogs...).Requests(t.profile, t.v1()); err != nil {
		return impasse{err}
	}
	if len(t.requests) == 0 {
		t.requests = []resolver.Request{{Cluster: t.profile.Cluster(""), V1: t.v1(), Phases: map[*catalog.Bundle]cluster.Status{}}}
	}
	return nil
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
	for i := range t.requests {
		req := &t.requests[i]
		for _, b := range req.Installed() {
			for _, p := range profiles[:len(profiles)-1] {
				if refusal := p.Cluster("").Refuses(b, t.v1()); refusal != "" {
					return impassef("the cluster cannot be upgraded: %s %s", b.Name, refusal)
				}
			}
		}
		moveTo(req, profiles[len(profiles)-1].Cluster(req.Namespace))
	}
	t.profile = profiles[len(profiles)-1]
	return t.reload()
}

func (t *trial) addSubscription(text string) error {
	if len(t.requests) > 1 {
		return impassef("subscribe needs a cluster with one namespace")
	}
	req := &t.requests[0]
	var asked cluster.Profile
	t.subscribe(&asked, req.Namespace, text)
	bound, _, err := resolver.New(t.catalogs...).Requests(&asked, t.v1())
	if err != nil {
		return impasse{err}
	}
	req.Subscriptions, req.Extensions = slices.Concat(req.Subscriptions, bound[0].Subscriptions), slices.Concat(req.Extensions, bound[0].Extensions)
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
	for _, req := range t.requests {
		for i, sub := range req.Subscriptions {
			if sub.Package == pkg {
				req.Subscriptions[i].Channel, changed = channel, true
			}
		}
		for i, e := range req.Extensions {
			if e.Package == pkg {
				req.Extensions[i].Channels, changed = []string{channel}, true
			}
		}
	}
	if !changed {
		return impassef("nothing is subscribed to %s", pkg)
	}
	return nil
}
