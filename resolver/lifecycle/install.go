package lifecycle

import (
	"cmp"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Install makes and approves a plan for some changes, in place of any that is unfinished.
// It returns those of the new CSVs that do not succeed.
func (e *Engine) Install(s *State, namespace string, changes []solve.Pick) (failed []CSV) {
	return e.controller(s).install(s, namespace, changes)
}

func (e subscriptionController) install(s *State, namespace string, changes []solve.Pick) (failed []CSV) {
	for _, plan := range s.Namespace(namespace).Plans {
		if !plan.Failed() {
			s.DeletePlan(namespace, plan)
		}
	}
	return e.Approve(s, namespace, s.MakePlan(namespace, changes))
}

// MakePlan adds a plan that waits for approval, and points the Subscriptions to it.
func (s *State) MakePlan(namespace string, changes []solve.Pick) *Plan {
	ns := s.Edit(namespace)
	plan := &Plan{Phase: v1alpha1.InstallPlanPhaseRequiresApproval, Picks: changes}
	for _, p := range changes {
		plan.Bundles = append(plan.Bundles, p.Bundle.Name)
		for i := range ns.Subscriptions {
			if sub := &ns.Subscriptions[i]; sub.Package == p.Bundle.Package {
				sub.Current, sub.Plan = p.Bundle.Name, plan
			}
		}
	}
	ns.Plans = append(ns.Plans, plan)
	ns.plansMade++
	plan.generation = ns.plansMade
	for i := range ns.Subscriptions {
		sub := &ns.Subscriptions[i]
		sub.ownsFrom = cmp.Or(sub.ownsFrom, plan.generation)
	}
	return plan
}

// Approve carries out a plan from MakePlan. It returns those of the new CSVs that do not succeed.
//
// OLM creates the CSVs first, then the CRDs, and then the rest. A plan that fails leaves behind
// all that came before the failure.
func (e *Engine) Approve(s *State, namespace string, plan *Plan) (failed []CSV) {
	ns := s.createCSVs(namespace, plan)
	planFault := e.applyManifests(s, ns, plan.Picks)
	if planFault.Cause != NoCause {
		failedPlan := *plan
		failedPlan.Phase, failedPlan.Fault = v1alpha1.InstallPlanPhaseFailed, planFault
		ns.Plans = append(ns.Plans, &failedPlan)
	}
	for _, p := range plan.Picks {
		csv := ns.CSV(p.Bundle.Name)
		if csv == nil {
			continue
		}
		csv.Needs = e.needsOf(s, ns, p.Bundle)
		e.describe(csv)
		csv.Defect = planFault
		if planFault.Cause == NoCause {
			ns.takeOver(csv)
			csv.Defect = e.defectOf(p.From, p.Bundle)
		}
		if csv.Defect.Cause == NoCause {
			csv.Defect = ns.hindrance(p.Bundle.Package)
		}
		if csv.Defect.Cause == NoCause && e.unforeseen(p.Bundle, PodUnavailable) {
			csv.Defect.Cause = PodUnavailable
		}
	}
	e.Reconcile(s, namespace)

	for _, csv := range s.Namespace(namespace).CSVs {
		if csv.Fault.Cause != NoCause && slices.Contains(plan.Bundles, csv.Name()) {
			failed = append(failed, csv)
		}
	}
	return failed
}

// describe fills in what a CSV's manifests tell, where the cluster has not told it.
func (e *Engine) describe(csv *CSV) {
	if len(csv.Deployments) == 0 {
		csv.Deployments = e.Library.Deployments(csv.Bundle)
	}
	if len(csv.Converts) == 0 {
		csv.Converts = group.Map(e.Library.ConversionWebhooks(csv.Bundle), func(w fit.ConversionWebhook) string { return w.CRD })
	}
	if csv.Owns != nil || len(csv.Bundle.Manifests) == 0 {
		return
	}
	csv.Owns = []cluster.Object{}
	for _, m := range csv.Bundle.Manifests {
		if object := (cluster.Object{Kind: m.API.Kind, Name: m.Name}); object.GoesWithCSV() {
			csv.Owns = append(csv.Owns, object)
		}
	}
}

// takeOver makes a CSV the only owner of its bundle's objects, as its plan does by writing them.
func (ns *Namespace) takeOver(csv *CSV) {
	for _, old := range ns.Predecessors(csv) {
		old.Owns = slices.DeleteFunc(slices.Clone(old.Owns), func(o cluster.Object) bool { return slices.Contains(csv.Owns, o) })
	}
}

// hindrance returns the fault that any release of a package meets here. It is zero if there is none.
func (ns *Namespace) hindrance(pkg string) Fault {
	if h := first(ns.Hindrances, func(h *Hindrance) bool { return h.Package == pkg }); h != nil {
		return h.Fault
	}
	return Fault{}
}

// Suppose installs some changes as if they all succeed, without asking whether they would.
func (s *State) Suppose(namespace string, changes []solve.Pick) {
	if s.OLM.UsesExtensions() {
		for _, p := range changes {
			s.Edit(namespace).Extension(p.Bundle.Package).Installed = p.Bundle
		}
		return
	}
	s.createCSVs(namespace, s.MakePlan(namespace, changes))
	for _, p := range changes {
		if p.From != nil {
			s.DeleteCSV(namespace, p.From.Name)
		}
	}
}

// createCSVs is the first part of Approve: the plan's CSVs, and a Subscription for each dependency.
// It returns the namespace, which the caller may change.
func (s *State) createCSVs(namespace string, plan *Plan) *Namespace {
	ns := s.Edit(namespace)
	ns.Plans = slices.DeleteFunc(ns.Plans, func(p *Plan) bool { return p == plan })
	ns.CSVs = slices.Grow(ns.CSVs, len(plan.Picks))
	ns.Subscriptions = slices.Grow(ns.Subscriptions, max(0, len(plan.Picks)-len(ns.Subscriptions)))
	for _, p := range plan.Picks {
		if ns.Subscription(p.Bundle.Package) == nil {
			ns.Subscriptions = append(ns.Subscriptions, generatedSubscription(s, p))
		}
		_, copied := s.CopiedFrom(ns, p.Bundle.Name)
		if !copied && ns.CSV(p.Bundle.Name) == nil {
			ns.CSVs = append(ns.CSVs, CSV{Bundle: p.Bundle, Replaces: replacesOf(p), Phase: v1alpha1.CSVPhasePending})
		}
	}
	for i := range ns.Subscriptions {
		if sub := &ns.Subscriptions[i]; slices.Contains(plan.Bundles, sub.Current) {
			sub.Installed, sub.Plan = sub.Current, nil
		}
	}
	return ns
}

// replacesOf returns the spec.replaces that OLM gives a pick's CSV: the installed CSV, or else what the channel says.
func replacesOf(p solve.Pick) string {
	if p.From != nil {
		return p.From.Name
	}
	if home := p.Home; home != nil && home.Channel(p.Channel) != nil {
		if entry := home.Channel(p.Channel).Entry(p.Bundle.Name); entry != nil {
			return entry.Replaces
		}
	}
	return ""
}

// generatedSubscription returns the Subscription that OLM creates for a dependency.
func generatedSubscription(s *State, p solve.Pick) Subscription {
	spec := cluster.Subscription{Package: p.Bundle.Package, Channel: p.Channel, Catalog: p.Catalog, StartingCSV: p.Bundle.Name}
	sub := Subscription{Subscription: spec, Current: p.Bundle.Name, Source: p.Catalog, Generated: true}
	if source := first(s.Catalogs, func(c *CatalogSource) bool { return c.Name == p.Catalog }); source != nil {
		sub.Name = sub.GeneratedName(source.Object())
	}
	return sub
}

// applyManifests applies the CRDs of some picks, and returns why their plan fails, if it does.
func (e *Engine) applyManifests(s *State, ns *Namespace, picks []solve.Pick) Fault {
	for _, p := range picks {
		if e.unforeseen(p.Bundle, PlanFailed) {
			return Fault{Cause: PlanFailed, Bundle: p.Bundle}
		}
		if fault := ns.hindrance(p.Bundle.Package); fault.Cause == PlanRefused {
			return fault
		}
		for _, manifest := range e.Library.CRDs(p.Bundle) {
			if crd := s.CRD(manifest.Name); crd != nil && crd.ConversionFailed {
				return Fault{Cause: LeftoverConversion, Bundle: p.Bundle, CRD: crd.Name}
			}
		}
		if obstacle := e.applyCRDs(s, p); obstacle != nil {
			return Fault{Cause: PlanFailed, Bundle: p.Bundle, Obstacle: obstacle}
		}
	}
	for _, p := range picks {
		if reason := e.reasonOf(ns, p.Bundle, cluster.APINotServed); reason != nil {
			return Fault{Cause: PlanFailed, Bundle: p.Bundle, Reason: reason}
		}
		for _, obstacle := range e.obstacles(s, p.From, p.Bundle) {
			if obstacle.FailsPlan() {
				return Fault{Cause: PlanFailed, Bundle: p.Bundle, Obstacle: &obstacle}
			}
		}
	}
	return Fault{}
}

// obstacles returns what surely stops an install or an upgrade, whatever the cluster has stored. From may be nil.
func (e *Engine) obstacles(s *State, from, to *catalog.Bundle) []fit.Obstacle {
	return slices.DeleteFunc(slices.Clone(e.Library.Upgrade(from, to, s.OLM).Obstacles), func(o fit.Obstacle) bool {
		return !o.Fails || o.Kind == fit.StoredVersionDropped
	})
}

// defectOf returns what the manifests say will stop a CSV after its plan is Complete. From may be nil.
func (e *Engine) defectOf(from, to *catalog.Bundle) Fault {
	var selectors Fault
	for _, obstacle := range e.Library.Upgrade(from, to, olm.V0).Obstacles {
		switch {
		case !obstacle.Fails || obstacle.FailsPlan():
		case obstacle.Kind != fit.SelectorChanged:
			return Fault{Cause: InstallFailed, Obstacle: &obstacle}
		default:
			selectors = Fault{Cause: SelectorChanged, Obstacle: &obstacle, Deployments: append(selectors.Deployments, obstacle.Name)}
		}
	}
	return selectors
}

// reasonOf returns the first of the cluster's reasons against a bundle that has a code, or nil.
func (e *Engine) reasonOf(ns *Namespace, b *catalog.Bundle, code cluster.Code) *cluster.Reason {
	return first(e.Fit(ns.Cluster, b).Reasons, func(r *cluster.Reason) bool { return r.Code == code })
}
