package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Operator is a Subscription or a ClusterExtension, in all that a plan reads or changes.
type Operator struct {
	index.Selection
	// Installed may be nil.
	Installed *catalog.Bundle
	// Pin is the startingCSV while that counts, or an extension's version range.
	Pin string
}

// Channel returns the operator's channel. An extension may have several, which are joined by commas.
func (o Operator) Channel() string { return strings.Join(o.Channels, ",") }

// On returns the operator on another channel.
func (o Operator) On(channel string) Operator {
	o.Channels = []string{channel}
	return o
}

// Operators returns the subscriptions or the extensions of a request.
func Operators(req solve.Request) []Operator {
	operators := make([]Operator, 0, len(req.Subscriptions)+len(req.Extensions))
	for _, sub := range req.Subscriptions {
		if sub.ServedByCopy { // It is planned in its own namespace.
			continue
		}
		o := Operator{Selection: solve.SelectionV0(sub.Subscription), Installed: sub.Installed}
		if o.Installed == nil {
			o.Pin = sub.StartingCSV
		}
		operators = append(operators, o)
	}
	for _, e := range req.Extensions {
		operators = append(operators, Operator{Selection: solve.SelectionV1(e.Extension), Installed: e.Installed, Pin: e.Version})
	}
	return operators
}

// Find returns the first operator for a package, or nil.
func Find(operators []Operator, pkg string) *Operator {
	if i := slices.IndexFunc(operators, func(o Operator) bool { return o.Package == pkg }); i >= 0 {
		return &operators[i]
	}
	return nil
}

// PackageOf returns a bundle's package, or its name if that is not known.
func PackageOf(b *catalog.Bundle) string { return cmp.Or(b.Package, b.Name) }

// Edit is a person's change to one operator. Either Channel or Pin is set.
type Edit struct {
	Package, Channel, Pin string
	// New is the Subscription to create, for a dependency that has none yet and must be pinned.
	New *lifecycle.Subscription
}

// Edited returns a state with some edits made in a namespace.
func Edited(s *lifecycle.State, namespace string, edits ...Edit) *lifecycle.State {
	s = s.Clone()
	s.Wake(namespace)
	ns := s.Edit(namespace)
	for _, e := range edits {
		if e.New != nil && ns.Subscription(e.Package) == nil {
			ns.Subscriptions = append(ns.Subscriptions, *e.New)
		}
		if sub := ns.Subscription(e.Package); sub != nil {
			sub.Channel = cmp.Or(e.Channel, sub.Channel)
			sub.StartingCSV = cmp.Or(e.Pin, sub.StartingCSV)
		}
		if extension := ns.Extension(e.Package); extension != nil {
			extension.Version = cmp.Or(e.Pin, extension.Version)
			if e.Channel != "" {
				extension.Channels = []string{e.Channel}
			}
		}
	}
	return s
}

// RefusedByV1 returns why OLM v1 cannot install an operator's bundle, where that is only said to be installed.
// A ClusterExtension that was read from a cluster shows that it can.
func (p *Planner) RefusedByV1(namespace string, stage int, o Operator) (reasons []cluster.Reason, requirements []*catalog.Requirement) {
	if !p.Start.OLM.RefusesAfterChoosing() || o.Installed == nil {
		return nil, nil
	}
	if first := p.Start.Namespace(namespace).Extension(o.Package); first.Extension.Extension.Installed != nil && !first.Typed {
		return nil, nil
	}
	return fit.RefusalsV1(o.Installed, p.Cluster(namespace, stage)), solve.RefusedRequirements(o.Installed)
}
