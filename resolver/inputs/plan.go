package inputs

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/plan"
)

// PlanArgs say where a cluster is to go.
type PlanArgs struct {
	RequestArgs
	// To is the version that the cluster must reach, or empty.
	To string
	// Holds are written [NAMESPACE/]PKG, Channels [NAMESPACE/]PKG=CHANNEL, and Switches NAME=auto|manual.
	Holds, Channels, Switches []string
	// Lifecycles are files that say which OpenShift versions each release is supported on.
	Lifecycles []string
	// AsGiven starts the plan from the cluster with all that the arguments change, as a scenario does.
	AsGiven bool
}

// Plans returns the question for each cluster. What several of them load is loaded once.
func (r *Reader) Plans(args []string, a PlanArgs, clusters []Cluster) ([]plan.Input, error) {
	support, err := readLifecycles(a.Lifecycles)
	if err != nil {
		return nil, err
	}
	inputs, starts := make([]plan.Input, len(clusters)), make([]resolver.Input, len(clusters))
	var packages []string
	for i, each := range clusters {
		current := &cluster.Profile{Subscriptions: slices.Clone(each.Profile.Subscriptions), Extensions: slices.Clone(each.Profile.Extensions)}
		if starts[i], err = r.ask(a.RequestArgs, each.Profile); err != nil {
			return nil, each.Wrap(err)
		}
		for _, asked := range askedChannels(starts[i].Profile, current) {
			if asked.name == "" {
				asked.undo()
			}
		}
		inputs[i] = plan.Input{Stock: r.Stock, Support: support}
		if !a.AsGiven {
			inputs[i].Current = current
		}
		packages = append(packages, starts[i].Profile.Packages()...)
	}
	var catalogs []*catalog.Catalog
	for i, each := range clusters {
		if err := r.addStages(args, a, group.Distinct(packages), starts[i], &inputs[i]); err != nil {
			return nil, each.Wrap(err)
		}
		for _, stage := range inputs[i].Stages {
			catalogs = append(catalogs, stage.Catalogs...)
		}
	}
	r.warnOfUnusedLifecycles(support, catalogs)
	return inputs, a.addWishes(inputs)
}

func (r *Reader) addStages(args []string, a PlanArgs, packages []string, start resolver.Input, in *plan.Input) (err error) {
	profiles := []*cluster.Profile{start.Profile}
	if r.Clusters.Several() && isPast(start.Profile, a.To) {
		r.note("a cluster that is past " + a.To + " stays on its version")
	} else if a.To != "" {
		if profiles, err = start.Profile.Towards(a.To); err != nil {
			return fmt.Errorf("--to %s: %w", a.To, err)
		}
		r.note(profiles[len(profiles)-1].Cluster("").Assumptions()...)
	}
	loaded, err := r.Load(args, packages, profiles...)
	if err != nil {
		return err
	}
	for i, p := range profiles {
		in.Stages = append(in.Stages, plan.Stage{Profile: p, Catalogs: loaded[i].Catalogs})
	}
	if len(profiles) > 1 && !in.Stock && !a.AsGiven {
		deferChannels(in)
	}
	start.Catalogs = loaded[0].Catalogs
	var notes []string
	if in.Requests, notes, err = start.Requests(); err != nil {
		return err
	}
	r.note(notes...)
	in.Sources, err = r.planSources(a.Switches, loaded[0].Sources, profiles, in.Requests)
	return err
}

// isPast reports whether a cluster is on a later minor than a target, which may be empty.
func isPast(p *cluster.Profile, target string) bool {
	here := p.Cluster("")
	kube, openShift := target, ""
	if here.IsOpenShift() {
		kube, openShift = "", target
	}
	there, err := p.Range(kube, openShift)
	return err == nil && len(there) == 1 && here.KubeMinor() > there[0].Cluster("").KubeMinor()
}
