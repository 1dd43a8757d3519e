package lifecycle

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// groupCause returns what is wrong with the number of the namespace's OperatorGroups.
func (ns *Namespace) groupCause() Cause {
	switch {
	case len(ns.Groups) > 1:
		return TooManyOperatorGroups
	case len(ns.Groups) == 0 && (ns.NoGroup == Listed || ns.NoGroup == Inferred):
		return NoOperatorGroup
	}
	return NoCause
}

// MissingAccount returns the service account that the namespace's OperatorGroup names and that does not exist, or "".
func (ns *Namespace) MissingAccount() string {
	if len(ns.Groups) != 1 {
		return ""
	}
	return ns.Groups[0].MissingServiceAccount
}

// watches reports whether the operators of a namespace are known to watch another.
func (ns *Namespace) watches(other string) bool {
	return len(ns.Groups) == 1 && (watchesAll(ns.Groups[0]) || slices.Contains(ns.Groups[0].Targets, other))
}

func watchesAll(g cluster.OperatorGroup) bool { return len(g.Targets) == 0 && !g.SelectsNothing }

// intersects reports whether two namespaces' OperatorGroups are known to share a namespace.
// For this OLM counts a group's own namespace among its targets.
func (ns *Namespace) intersects(other *Namespace) bool {
	if len(ns.Groups) != 1 {
		return false
	}
	return slices.ContainsFunc(other.Groups, func(g cluster.OperatorGroup) bool {
		covers := func(namespace string) bool { return watchesAll(g) || slices.Contains(g.Targets, namespace) }
		return ns.watches(other.Name) || covers(ns.Name) || slices.ContainsFunc(ns.Groups[0].Targets, covers)
	})
}

// rivalOf returns a member of an intersecting OperatorGroup that provides one of a CSV's APIs, or nil.
func (s *State) rivalOf(ns *Namespace, csv *CSV) *Rival {
	if len(csv.Bundle.APIs) == 0 {
		return nil
	}
	for _, other := range s.Namespaces {
		if other.Name == ns.Name || !ns.intersects(other) {
			continue
		}
		for _, rival := range other.CSVs {
			for _, api := range rival.Bundle.APIs {
				if (rival.member() || rival.claimsAPIs) && slices.Contains(csv.Bundle.APIs, api) {
					return &Rival{Namespace: other.Name, CSV: rival.Name(), API: api}
				}
			}
		}
	}
	return nil
}

// member reports whether the CSV's OperatorGroup has accepted it.
func (c CSV) member() bool { return !c.Fault.Cause.OfGroup() && !c.Defect.Cause.OfGroup() }

// CopiedFrom reports whether a namespace holds a copy of a CSV, and where the original is.
// OLM copies a CSV into each namespace that its operator watches.
func (s *State) CopiedFrom(ns *Namespace, name string) (original string, copied bool) {
	alone := len(ns.Copies) == 0 && len(s.Namespaces) == 1 && s.Namespaces[0].Name == ns.Name
	if alone || name == "" || ns.CSV(name) != nil {
		return "", false
	}
	if known := first(ns.Copies, func(c *cluster.CopiedCSV) bool { return c.Bundle == name }); known != nil && s.Namespace(known.From) == nil {
		return known.From, true
	}
	for _, other := range s.Namespaces {
		seenCopy := len(ns.Copies) > 0 && slices.Contains(ns.Copies, cluster.CopiedCSV{Bundle: name, Namespace: ns.Name, From: other.Name})
		if !seenCopy && !s.copiesInto(other, ns.Name) || other.Name == ns.Name {
			continue
		}
		if csv := other.CSV(name); csv != nil && csv.member() {
			return other.Name, true
		}
	}
	return "", false
}

// Copied returns the bundles of the operators in other namespaces that watch this one.
func (s *State) Copied(ns *Namespace) []*catalog.Bundle {
	var bundles []*catalog.Bundle
	for _, other := range s.Namespaces {
		if other.Name == ns.Name || !other.watches(ns.Name) {
			continue
		}
		for _, csv := range other.CSVs {
			if csv.member() {
				bundles = append(bundles, csv.Bundle)
			}
		}
	}
	return bundles
}

// ServedByCopy reports whether a Subscription that OLM has generated for a dependency names a copied CSV.
// The original then serves the namespace, and nothing is amiss.
func (s *State) ServedByCopy(ns *Namespace, sub *Subscription) bool {
	if !sub.Generated {
		return false
	}
	_, copied := s.CopiedFrom(ns, sub.Current)
	return copied
}

// copiesInto reports whether OLM copies the CSVs of one namespace into another.
func (s *State) copiesInto(from *Namespace, to string) bool {
	return from.watches(to) && (!s.DisableCopiedCSVs || !watchesAll(from.Groups[0]))
}
