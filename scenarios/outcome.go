package scenarios

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// An outcome is all that can be expected of a step. Its Never has every bundle that the step starts
// with or installs.
type outcome struct {
	format.Expect
	// explanation is why it is not satisfiable, and remarks are the messages of findings or why
	// operators stop short.
	explanation, remarks []string
	// qualify gives a name its namespace, where there are several.
	qualify func(namespace, name string) string
}

func newOutcome(requests []resolver.Request) *outcome {
	o := &outcome{qualify: func(namespace, name string) string {
		if len(requests) == 1 {
			return name
		}
		return namespace + "/" + name
	}}
	o.Expect = format.Expect{Satisfiable: new(true), From: map[string]string{}, Path: map[string][]string{},
		Bundles: []string{}, Unfit: []string{}, Steps: []string{}, Findings: []string{}}
	for _, req := range requests {
		for _, b := range req.Installed() {
			o.Never = append(o.Never, o.qualify(req.Namespace, b.Name))
		}
	}
	return o
}

func (o *outcome) took(namespace string, p resolver.Pick) {
	name, pkg := o.qualify(namespace, p.Bundle.Name), o.qualify(namespace, p.Bundle.Package)
	o.Path[pkg], o.From[name], o.Never = append(o.Path[pkg], p.Bundle.Name), p.Catalog, append(o.Never, name)
}

func (o *outcome) has(namespace string, b *catalog.Bundle, on *cluster.Cluster) {
	name := o.qualify(namespace, b.Name)
	if o.Bundles = append(o.Bundles, name); len(on.Fit(b).Reasons) > 0 {
		o.Unfit = append(o.Unfit, name)
	}
	slices.Sort(o.Bundles)
	slices.Sort(o.Unfit)
}

func (o *outcome) fails(lines ...string) {
	o.Satisfiable, o.explanation = new(false), append(o.explanation, lines...)
}

// ends records what a namespace has.
func (o *outcome) ends(catalogs []*catalog.Catalog, req resolver.Request) {
	for _, b := range req.Installed() {
		o.has(req.Namespace, b, req.Cluster)
	}
	atHead := func(b *catalog.Bundle, sources, channels []string) {
		for _, c := range catalogs {
			if b == nil || c.Package(b.Package) == nil || len(sources) > 0 && !slices.Contains(sources, c.Name) {
				continue
			}
			pkg := c.Package(b.Package)
			for _, channel := range pkg.Channels {
				heads := channel.Heads()
				if (slices.Contains(channels, channel.Name) || cmp.Or(channels...) == "" && channel.Name == pkg.DefaultChannel) && len(heads) == 1 && heads[0].Name == b.Name {
					o.Head = append(o.Head, o.qualify(req.Namespace, b.Package))
				}
			}
		}
	}
	for _, sub := range req.Subscriptions {
		atHead(sub.Installed, []string{sub.Catalog}, []string{sub.Channel})
	}
	for _, e := range req.Extensions {
		atHead(e.Installed, e.Catalogs, e.Channels)
	}
}
