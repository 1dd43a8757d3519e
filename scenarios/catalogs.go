package scenarios

import (
	"errors"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/inputs"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

func (s *Scenario) beside(path string) string { return source.Beside(s.Position.File, path) }

func (s *Scenario) inline(channels format.Channels) source.Location {
	return source.Location{Path: s.Position.File, Text: string(channels.FBC()) + "\n"}
}

func (s *Scenario) source(c format.Catalog) source.Source {
	src := source.Source{Name: c.Name, Location: source.Location{Path: s.beside(c.Path)}}
	if c.Path == "" {
		src.Location = s.inline(c.Channels)
	}
	if len(c.At) > 0 {
		src.ByMinor = map[string]source.Location{}
	}
	for minor, channels := range c.At {
		src.ByMinor[minor] = s.inline(channels)
	}
	if c.Priority != 0 || c.Namespace != "" {
		src.Priority, src.Namespace = &c.Priority, &c.Namespace
	}
	return src
}

// load returns the scenario's catalogs as their sources give them to a cluster.
func (t *trial) load(p *cluster.Profile) ([]*catalog.Catalog, error) {
	if len(t.specs) == 0 {
		return nil, nil
	}
	loaded, err := t.sources.Load(source.Spec{Sources: group.Map(t.specs, t.source), ImageSet: t.imageSet}, inputs.ClusterOf(p, t.generation()))
	if err == nil {
		inOtherFile := func(p unread.Part) bool { return p.File != t.Position.File } // A fault in the scenario itself is there on purpose.
		for _, c := range loaded.Catalogs {
			t.Unread = group.Distinct(slices.Concat(t.Unread, group.Filter(c.NotRead(), inOtherFile)))
		}
		return loaded.Catalogs, nil
	}
	at := catalog.Position{File: t.Position.File, Line: t.specs[0].Line}
	if failed, ok := errors.AsType[*source.Error](err); ok {
		at.Line = t.specs[t.specIndex(failed.Source)].Line
	}
	if errors.Is(err, source.ErrNeedsVersion) {
		return nil, fmt.Errorf("%s: the catalog depends on the cluster's version, and the scenario gives none", at)
	}
	return nil, fmt.Errorf("%s: %w", at, err)
}

// refuseAsAServer leaves a stock step no solution if no server would load one of its catalogs.
func (t *trial) refuseAsAServer(step format.Step, o *outcome) {
	if !step.Stock {
		return
	}
	for _, c := range group.Distinct(slices.Concat(t.catalogs, t.later)) {
		if refusals := c.Refusals(); len(refusals) > 0 {
			o.fails(refusals[0].Message)
		}
	}
}

func (t *trial) specIndex(name string) int {
	return slices.IndexFunc(t.specs, func(c format.Catalog) bool { return c.Name == name })
}

// catalogsOn returns the catalogs as they would be after a cluster upgrade.
func (t *trial) catalogsOn(p *cluster.Profile) ([]*catalog.Catalog, error) {
	loaded, err := t.load(p)
	return t.keepPublished(loaded), err
}

// keepPublished keeps what steps have published in the catalogs whose sources still give the same.
func (t *trial) keepPublished(loaded []*catalog.Catalog) []*catalog.Catalog {
	catalogs := slices.Clone(loaded)
	for i := range min(len(loaded), len(t.loaded)) {
		if loaded[i] == t.loaded[i] {
			catalogs[i] = t.catalogs[i]
		}
	}
	return catalogs
}

// reload brings the catalogs in line with the cluster's version and with their specs.
func (t *trial) reload() error {
	loaded, err := t.load(t.profile)
	if err == nil {
		t.catalogs, t.loaded = t.keepPublished(loaded), loaded
	}
	return err
}

// changeCatalogs does what a step does to the catalogs.
func (t *trial) changeCatalogs(step format.Step) (err error) {
	if swapped := step.SwapCatalog; swapped != nil {
		i := t.specIndex(swapped.Name)
		t.specs[i] = *swapped
		t.loaded = slices.Clone(t.loaded)
		t.loaded[i] = nil // What was published in it is gone, even if its source is the same.
		if err := t.reload(); err != nil {
			return err
		}
	}
	for _, channels := range group.By(step.Publish, func(c format.Channel) string { return c.Package }) {
		if err := t.publish(channels); err != nil {
			return err
		}
	}
	if step.PublishBundle != "" {
		if t.catalogs, _, err = t.sources.Add(t.catalogs, t.beside(step.PublishBundle), load.Placement{}); err != nil {
			return fmt.Errorf("%s:%d: %w", t.Position.File, step.Line, err)
		}
	}
	return nil
}

// publish adds entries to the channels of one package.
func (t *trial) publish(channels format.Channels) error {
	name := channels[0].Package
	i := load.Destination(t.catalogs, name)
	was := t.catalogs[i].Package(name)
	src := source.Source{Name: name, Location: t.inline(channels.After(was))}
	loaded, err := t.sources.Load(source.Spec{Sources: []source.Source{src}}, source.Cluster{})
	if err != nil {
		return err
	}
	// An entry that says nothing of a bundle that exists only puts it in another channel.
	added := *loaded.Catalogs[0].Package(name)
	added.Bundles = slices.DeleteFunc(slices.Clone(added.Bundles), func(b *catalog.Bundle) bool {
		return was != nil && was.Bundle(b.Name) != nil && !channels.HasFacts(b.Name)
	})
	t.catalogs = slices.Clone(t.catalogs)
	t.catalogs[i] = load.Publish(t.catalogs[i], &added)
	return nil
}
