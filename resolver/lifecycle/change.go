package lifecycle

// The changes in this file are a person's. Each leaves it to Engine.Reconcile to work out what follows.

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// DeletePlan deletes a plan. The Subscriptions that have waited for it can then be resolved again.
func (s *State) DeletePlan(namespace string, plan *Plan) {
	ns := s.Edit(namespace)
	ns.Plans = slices.DeleteFunc(ns.Plans, func(p *Plan) bool { return p == plan })
	for i := range ns.Subscriptions {
		if sub := &ns.Subscriptions[i]; sub.Plan == plan {
			sub.Current, sub.Plan = "", nil
		}
	}
}

// DeleteSubscription deletes the i-th Subscription of a namespace, and leaves its CSV.
// A plan is owned by every Subscription that existed when it was made, and goes with the last of them.
func (s *State) DeleteSubscription(namespace string, i int) {
	ns := s.Edit(namespace)
	ns.Subscriptions = slices.Delete(ns.Subscriptions, i, i+1)
	ns.Plans = group.Filter(ns.Plans, func(plan *Plan) bool {
		return slices.ContainsFunc(ns.Subscriptions, func(sub Subscription) bool {
			return plan.generation == 0 || sub.ownsFrom != 0 && sub.ownsFrom <= plan.generation
		})
	})
}

// DeleteCSV deletes a CSV, and with it its Deployments and what it owns. A Subscription goes on naming it.
// Unless another CSV replaces it, OLM resets the conversion of the CRDs that it converts.
func (s *State) DeleteCSV(namespace, name string) {
	ns := s.Edit(namespace)
	if csv := ns.CSV(name); csv != nil {
		if successor := ns.Successor(csv); successor != nil {
			successor.Mend(SelectorChanged)
		} else {
			for _, crd := range csv.Converts {
				s.ResetConversion(crd)
			}
		}
	}
	ns.CSVs = slices.DeleteFunc(ns.CSVs, func(csv CSV) bool { return csv.Name() == name })
}

// Mend removes a CSV's defect if it has the given cause.
func (c *CSV) Mend(cause Cause) {
	if c.Defect.Cause == cause {
		c.Defect = Fault{}
	}
}

// Lift removes what hinders a package from outside its bundles: an invalid spec.config, or a refusal.
// OLM tries a CSV again by itself, but not a plan that has failed.
func (s *State) Lift(namespace, pkg string) {
	ns := s.Edit(namespace)
	ns.Hindrances = group.Filter(ns.Hindrances, func(h Hindrance) bool { return h.Package != pkg })
	for i := range ns.CSVs {
		if csv := &ns.CSVs[i]; csv.Bundle.Package == pkg && csv.Defect.Outside() && !csv.Defect.Cause.OfPlan() {
			csv.Defect = Fault{}
		}
	}
}

// Unblock removes what a plan that is still Installing keeps running into.
func (s *State) Unblock(namespace string, plan *Plan) {
	ns := s.Edit(namespace)
	going := *plan
	going.Fault, going.Installing = Fault{}, 0
	if i := slices.Index(ns.Plans, plan); i >= 0 && !plan.Failed() {
		ns.Plans[i] = &going
		for j := range ns.Subscriptions {
			if sub := &ns.Subscriptions[j]; sub.Plan == plan {
				sub.Plan = &going
			}
		}
	}
}

// SetGroups replaces a namespace's OperatorGroups.
func (s *State) SetGroups(namespace string, groups []cluster.OperatorGroup) {
	ns := s.Edit(namespace)
	ns.Groups, ns.NoGroup = groups, Listed
	ns.Cluster = ns.Cluster.InGroups(groups)
	for i := range ns.CSVs {
		csv := &ns.CSVs[i]
		csv.Excused = group.Filter(csv.Excused, func(c Cause) bool { return !c.OfGroup() })
		if csv.Defect.Cause.OfGroup() {
			csv.Defect = Fault{}
		}
	}
}

// Provide makes the cluster serve more APIs.
func (s *State) Provide(needs []Need) {
	s.Provided = slices.Concat(s.Provided, needs)
	var apis []catalog.API
	for _, need := range needs {
		if need.API != (catalog.API{}) {
			apis = append(apis, need.API)
		}
	}
	for _, old := range s.Namespaces {
		if old.Cluster != nil && len(apis) > 0 {
			s.Edit(old.Name).Cluster = old.Cluster.Serving(apis...)
		}
	}
}

// Wake has OLM resolve a namespace again, which clears what it has reported of earlier resolutions.
func (s *State) Wake(namespace string) {
	ns := s.Edit(namespace)
	for i := range ns.Subscriptions {
		sub := &ns.Subscriptions[i]
		sub.Reported = group.Filter(sub.Reported, func(r Report) bool { return r.Kind == UnpackFailed })
	}
}
