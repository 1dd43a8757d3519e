package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/inputs"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// Result is one scenario on one cluster, from one starting point.
type Result struct {
	*Scenario
	// Cluster is empty for a scenario without one.
	Cluster string
	// From is the bundle that the scenario's from has installed, or empty.
	From     string
	Failures []Failure
	// Unread is what was not judged of the files that the scenario names.
	Unread unread.List

	// seen has what each step came to, as far as the steps could be taken.
	seen []format.Expect
}

// Title tells a result from the others of its scenario.
func (r Result) Title() string {
	return r.Name + phrase.If(r.From != "", " from "+r.From) + phrase.If(r.Cluster != "", " on "+r.Cluster)
}

// Failure is an expectation that does not hold, or a step that cannot be taken.
type Failure struct {
	Position catalog.Position
	// Step counts from 1, and is 0 for the scenario's starting point.
	Step    int
	Message string
	// Details are lines that show the difference, and how it came about.
	Details []string
}

func (f Failure) String() string {
	if f.Step == 0 {
		return fmt.Sprintf("%s: %s", f.Position, f.Message)
	}
	return fmt.Sprintf("%s: step %d: %s", f.Position, f.Step, f.Message)
}

// Run runs each scenario on each of its clusters, side by side, and returns the results in order.
// Each catalog is loaded once, with the given options. One that cannot be read is an error.
func Run(ctx context.Context, all []*Scenario, options load.Options) ([]Result, error) {
	return runAll(ctx, all, options, nil)
}

// RunOnMirror is Run on what oc-mirror keeps of the catalogs, under the ImageSetConfiguration in a file.
func RunOnMirror(ctx context.Context, all []*Scenario, options load.Options, file string) ([]Result, error) {
	imageSet, err := imageset.Read(file)
	if err != nil {
		return nil, err
	}
	return runAll(ctx, all, options, imageSet)
}

func runAll(ctx context.Context, all []*Scenario, options load.Options, imageSet *imageset.Set) ([]Result, error) {
	options.Manifests = true
	sets := map[string]*source.Set{}
	setFor := func(p *cluster.Profile) *source.Set {
		if imageSet == nil { // A filter needs the whole catalogs.
			options.Mirrors = inputs.ClusterOf(p, olm.V0).Mirrors
		}
		key := fmt.Sprint(options.Mirrors)
		if sets[key] == nil {
			sets[key] = source.New(ctx, source.Options{Options: options})
		}
		return sets[key]
	}
	var trials, queue []*trial
	for _, s := range all {
		profiles, err := s.profiles()
		if err != nil {
			return nil, err
		}
		for _, p := range profiles {
			t := &trial{Result: Result{Scenario: s, Cluster: p.Cluster("").String()}, ctx: ctx, sources: setFor(p), imageSet: imageSet, profile: p}
			t.endings = &lifecycle.Endings{}
			starts, err := t.fromEachVersion()
			if err != nil {
				return nil, err
			}
			trials = append(trials, starts...)
			slices.Reverse(starts) // The upgrades from an older release soon come to an ending that is known.
			queue = append(queue, starts...)
		}
	}
	_, err := group.Parallel(queue, func(t *trial) (Result, error) {
		if err := context.Cause(ctx); err != nil {
			return Result{}, err
		}
		err, stopped := interrupt.Run(t.run)
		return t.Result, cmp.Or(stopped, err)
	})
	return group.Map(trials, func(t *trial) Result { return t.Result }), err
}

// profiles returns each cluster of a scenario, with what the scenario installs and subscribes to.
func (s *Scenario) profiles() ([]*cluster.Profile, error) {
	var profiles []*cluster.Profile
	for _, c := range s.spec.Cluster {
		switch {
		case c.Versions != "":
			versions, _ := format.Versions(c.Versions) // Parse has checked this, and the shorthand below.
			profiles = append(profiles, versions...)
		case c.File != "":
			text, err := document.ReadSmallFile(s.beside(c.File))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.Position, err)
			}
			p, err := cluster.ParseProfile(s.beside(c.File), text)
			if err != nil {
				return nil, err
			}
			profiles = append(profiles, p)
		default:
			profiles = append(profiles, &c.Profile)
		}
	}
	if len(profiles) == 0 {
		profiles = []*cluster.Profile{{}}
	}
	for _, p := range profiles {
		namespaces := p.Namespaces()
		if len(namespaces) > 1 && len(s.spec.Subscriptions)+len(s.spec.Installed)+len(s.spec.Orphans)+len(s.spec.From) > 0 {
			return nil, fmt.Errorf("%s: the cluster has several namespaces, so what is installed and subscribed must be given in it", s.Position)
		}
		p.Installed, p.Subscriptions, p.Extensions = slices.Clip(p.Installed), slices.Clip(p.Subscriptions), slices.Clip(p.Extensions)
		for _, text := range s.spec.Subscriptions {
			s.subscribe(p, cmp.Or(namespaces...), text)
		}
		for i, text := range slices.Concat(s.spec.Installed, s.spec.Orphans) {
			installed, _ := cluster.ParseInstalled(text)
			installed.Namespace, installed.Orphan = cmp.Or(namespaces...), i >= len(s.spec.Installed)
			p.Installed = append(p.Installed, installed)
		}
	}
	return profiles, nil
}

func (s *Scenario) generation() olm.Generation { return olm.Named(s.spec.OLM) }

func (s *Scenario) subscribe(p *cluster.Profile, namespace, text string) {
	sub, _ := cluster.ParseSubscription(text)
	if sub.Namespace = namespace; s.generation().UsesExtensions() {
		e, _ := sub.Extension()
		p.Extensions = append(p.Extensions, e)
	} else {
		p.Subscriptions = append(p.Subscriptions, sub)
	}
}
