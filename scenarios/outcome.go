package scenarios

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// An outcome is all that can be expected of a step. Its Never has every bundle that the step starts
// with or installs.
type outcome struct {
	format.Expect
	// explanation is why it is not satisfiable, and remarks are the messages of findings or why
	// operators stop short.
	explanation, remarks []string
	// cause is the last sentence of the explanation that is not a hint.
	cause string
	// lags has the operators that are short of their heads, by the name that an expectation gives them.
	lags map[string]lag
	// onlyEnds leaves the installs out of Path, From and Never. From every release, they add up to the square of their number.
	onlyEnds bool
	// qualify gives a name its namespace, where there are several.
	qualify func(namespace, name string) string
}

func newOutcome(s *lifecycle.State) *outcome {
	o := &outcome{lags: map[string]lag{}, qualify: func(namespace, name string) string {
		if len(s.Namespaces) == 1 {
			return name
		}
		return namespace + "/" + name
	}}
	o.Expect = format.Expect{Satisfiable: new(true), From: map[string]string{}, Path: map[string][]string{},
		Bundles: []string{}, Unfit: []string{}, Steps: []string{}, Findings: []string{}}
	for _, ns := range s.Namespaces {
		for _, b := range ns.Bundles() {
			o.Never = append(o.Never, o.qualify(ns.Name, b.Name))
		}
	}
	return o
}

func (o *outcome) took(namespace string, p solve.Pick) {
	if o.onlyEnds {
		return
	}
	name, pkg := o.qualify(namespace, p.Bundle.Name), o.qualify(namespace, p.Bundle.Package)
	o.Path[pkg] = append(o.Path[pkg], p.Bundle.Name)
	o.From[name] = p.Catalog
	o.Never = append(o.Never, name)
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
	if len(lines) > 0 {
		o.cause = lines[len(lines)-1]
	}
}

// ends records what each namespace has.
func (o *outcome) ends(x *index.Index, s *lifecycle.State) {
	for _, ns := range s.Namespaces {
		for _, b := range ns.Bundles() {
			o.has(ns.Name, b, ns.Cluster)
		}
		noteHead := func(selection index.Selection, installed *catalog.Bundle) {
			if head := x.Head(selection, installed); installed != nil && head != nil && head.Name == installed.Name {
				o.Head = append(o.Head, o.qualify(ns.Name, installed.Package))
			} else {
				o.lags[o.qualify(ns.Name, selection.Package)] = lag{ns.Name, selection, installed}
			}
		}
		req := s.Request(ns.Name, true)
		for _, sub := range req.Subscriptions {
			noteHead(solve.SelectionV0(sub.Subscription), sub.Installed)
		}
		for _, e := range req.Extensions {
			noteHead(solve.SelectionV1(e.Extension), e.Installed)
		}
	}
}
