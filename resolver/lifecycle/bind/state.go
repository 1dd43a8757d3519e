package bind

import (
	"cmp"
	"slices"
	"sync"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Origin is the profile that some requests were made from.
type Origin struct {
	profile, whole *cluster.Profile
	requests       []Request

	// exact is set where the requests were made from the state, and add nothing to it.
	exact bool

	once sync.Once
	// state is the whole cluster. It is made once, however many requests are resolved in it.
	state *lifecycle.State
}

// State returns the cluster that some requests are about. They must be for the same generation of OLM.
//
// What a request says of its namespace counts. If it was made from a profile, that adds OLM's
// status, the other namespaces, CRDs and CatalogSources.
func State(e *lifecycle.Engine, requests ...Request) *lifecycle.State {
	s := &lifecycle.State{}
	profile := &cluster.Profile{}
	if len(requests) > 0 && requests[0].Origin != nil {
		from := requests[0].Origin
		if from.exact {
			return from.state.Clone()
		}
		from.once.Do(func() { from.state = from.wholeCluster(e) })
		s, profile = from.state.Clone(), from.profile
	}
	addNamespaces(e, s, profile, requests)
	return s
}

// FromState returns a request for each namespace of a state. State gives that state back for them.
func FromState(s *lifecycle.State, stock bool) []Request {
	from := &Origin{state: s.Clone(), exact: true}
	return group.Map(s.Namespaces, func(ns *lifecycle.Namespace) Request {
		req := Request{Request: s.Request(ns.Name, stock), Phases: map[*catalog.Bundle]cluster.Status{}, Origin: from}
		for _, csv := range ns.CSVs {
			req.Phases[csv.Bundle] = cluster.Status{Phase: csv.Phase}
		}
		return req
	})
}

func addNamespaces(e *lifecycle.Engine, s *lifecycle.State, profile *cluster.Profile, requests []Request) {
	for _, req := range requests {
		s.OLM = req.OLM
		s.Put(reader{Engine: e, state: s, profile: profile, req: req}.namespace())
	}
	e.Observe(s, group.Map(requests, func(req Request) string { return req.Namespace })...)
}

func (o *Origin) wholeCluster(e *lifecycle.Engine) *lifecycle.State {
	whole := cmp.Or(o.whole, o.profile)
	s := &lifecycle.State{AllCRDs: whole.Listed("CustomResourceDefinition", ""), DisableCopiedCSVs: whole.DisableCopiedCSVs}
	for _, crd := range whole.CRDs {
		s.PutCRD(lifecycle.CRD{CRD: crd, Read: len(crd.Stored) > 0})
	}
	for _, c := range whole.Catalogs {
		s.Catalogs = append(s.Catalogs, lifecycle.CatalogSource{Catalog: c, Unreachable: unreachable(whole, c)})
	}
	if o.requests[0].OLM.UsesExtensions() {
		addSurroundings(e, s, whole)
	}
	requests := o.requests
	if o.whole != nil {
		all, _, _ := Requests(e.Index, o.whole, Options{OLM: requests[0].OLM, Lenient: true}) // Lenient never fails.
		requests = group.Filter(all, func(other Request) bool {
			return !slices.ContainsFunc(o.requests, func(req Request) bool { return req.Namespace == other.Namespace })
		})
	} else if len(requests) == 1 {
		return s
	}
	addNamespaces(e, s, whole, requests)
	return s
}

// A reader makes one namespace from a request, and from what the profile has for it.
type reader struct {
	*lifecycle.Engine
	state   *lifecycle.State
	profile *cluster.Profile
	req     Request
}

func (r reader) listed(kind string) bool { return r.profile.Listed(kind, r.req.Namespace) }

// unread reports whether a kind is absent from a profile that was made from objects. One that a person has written is taken as whole.
func (r reader) unread(kind string) bool { return len(r.profile.Listings) > 0 && !r.listed(kind) }

func (r reader) namespace() *lifecycle.Namespace {
	name := r.req.Namespace
	ns := &lifecycle.Namespace{Name: name, Cluster: r.req.Cluster, Groups: r.profile.OperatorGroupsIn(name)}
	for _, e := range r.req.Extensions {
		ns.Extensions = append(ns.Extensions, r.extension(e))
	}
	for _, e := range r.req.duplicates {
		ns.Duplicates = append(ns.Duplicates, r.extension(solve.Extension{Extension: e}))
	}
	if !r.req.OLM.CreatesCSVs() {
		for _, b := range r.req.Orphans {
			ns.CSVs = append(ns.CSVs, lifecycle.CSV{Bundle: b, Phase: v1alpha1.CSVPhaseSucceeded})
		}
		return ns
	}

	ns.SubscriptionsUnread = r.unread(v1alpha1.SubscriptionKind) && len(r.req.Subscriptions) == 0
	ns.CSVsUnread = r.unread(v1alpha1.ClusterServiceVersionKind)
	ns.Copies = group.Filter(r.profile.CopiedCSVs, func(c cluster.CopiedCSV) bool { return c.Namespace == name })
	for _, plan := range r.profile.InstallPlans {
		if plan.Namespace == name {
			ns.Plans = append(ns.Plans, planOf(ns, plan))
		}
	}
	bundles := r.req.Installed()
	slices.SortStableFunc(bundles, catalog.CompareBundles)
	for _, b := range bundles {
		ns.CSVs = append(ns.CSVs, lifecycle.CSV{Bundle: b, Seen: r.req.Phases[b]})
	}
	for _, sub := range r.req.Subscriptions {
		ns.Subscriptions = append(ns.Subscriptions, r.subscription(ns, sub))
	}
	for i := range ns.Subscriptions {
		r.linkPlan(ns, &ns.Subscriptions[i])
	}
	for i := range ns.CSVs {
		r.readCSV(ns, &ns.CSVs[i])
	}
	for i := range ns.CSVs {
		r.linkPredecessor(ns, &ns.CSVs[i])
	}
	markFailedConversions(r.state, ns)
	ns.NoGroup = r.groupAbsence(ns)
	return ns
}

func (r reader) subscription(ns *lifecycle.Namespace, bound solve.Subscription) lifecycle.Subscription {
	sub := lifecycle.Subscription{Subscription: bound.Subscription, Source: bound.Catalog}
	sub.NotLoaded = r.req.Origin != nil && r.Catalog(bound.Catalog) == nil
	// The profile has the name of the CatalogSource, for which another catalog may stand in.
	for _, written := range r.profile.Subscriptions {
		if written.Namespace == ns.Name && written.Package == sub.Package && written.Name == sub.Name && written.Catalog != "" {
			sub.Source, sub.SourceNamespace, _ = r.profile.Source(written)
			sub.Generated = r.profile.Generated(written)
			sub.SourceMissing = sourceMissing(r.profile, written)
		}
	}
	if sub.Status != nil {
		sub.Current, sub.Installed = sub.Status.CurrentCSV, sub.Status.InstalledCSV
		sub.Reported = reportsOf(sub)
		if offer := sub.Status.Offer; offer != nil && sub.NotLoaded {
			sub.Offered, sub.Head = offer.Bundles, headOf(sub.Package, offer.Head)
		}
	}
	if bound.Installed != nil {
		sub.Installed = bound.Installed.Name
		if sub.Current == "" || ns.CSV(sub.Current) != nil || sub.Current == sub.Status.InstalledCSV {
			sub.Current = sub.Installed
		}
	}
	return sub
}

// sourceMissing reports whether a Subscription's CatalogSource is known not to exist, or not to be seen from its namespace.
func sourceMissing(profile *cluster.Profile, sub cluster.Subscription) bool {
	if sub.Catalog == "" || sub.Typed {
		return false
	}
	_, namespace, entry := profile.Source(sub)
	read := sub.Status != nil || profile.Listed(v1alpha1.SubscriptionKind, sub.Namespace)
	if entry != nil {
		return read && entry.Namespace != "" && entry.Namespace != sub.Namespace
	}
	return read && profile.Listed(v1alpha1.CatalogSourceKind, namespace) || reportsMissingSource(sub.Status)
}

// linkPlan finds the plan that a Subscription waits for. If plans were not read, it assumes one.
func (r reader) linkPlan(ns *lifecycle.Namespace, sub *lifecycle.Subscription) {
	if sub.Status == nil || sub.Current == sub.Installed || sub.Current == "" || ns.CSV(sub.Current) != nil {
		return
	}
	i := slices.IndexFunc(ns.Plans, func(p *lifecycle.Plan) bool { return p.Name == sub.Status.InstallPlan })
	switch {
	case i >= 0:
		sub.Plan = ns.Plans[i]
		if sub.Plan.Partial {
			sub.Plan.Bundles = append(sub.Plan.Bundles, sub.Current)
		}
	case condition(sub.Status, v1alpha1.SubscriptionInstallPlanMissing) != nil:
		sub.Current = sub.Installed // OLM forgets the plan, and resolves again.
	case !r.listed(v1alpha1.InstallPlanKind):
		sub.Plan = &lifecycle.Plan{Name: sub.Status.InstallPlan, Phase: v1alpha1.InstallPlanPhaseInstalling, Bundles: []string{sub.Current}, Partial: true}
		if failure := condition(sub.Status, v1alpha1.SubscriptionInstallPlanFailed); failure != nil {
			sub.Plan.Phase = v1alpha1.InstallPlanPhaseFailed
			sub.Plan.Fault = planFault(failure.Message)
		} else if ns.Manual() {
			sub.Plan.Phase = v1alpha1.InstallPlanPhaseRequiresApproval
		}
		ns.Plans = append(ns.Plans, sub.Plan)
	}
}

// linkPredecessor works out which CSV another takes over from, where the profile does not say.
func (r reader) linkPredecessor(ns *lifecycle.Namespace, csv *lifecycle.CSV) {
	for _, old := range slices.Backward(ns.CSVs) {
		if csv.Replaces != "" || old.Bundle == csv.Bundle || old.Bundle.Package != csv.Bundle.Package || old.Bundle.Package == "" {
			continue
		}
		newer := catalog.CompareBundles(csv.Bundle, old.Bundle) > 0
		subscribed := ns.SubscriptionOf(csv.Name()) != nil
		if !newer && !subscribed || ns.Successor(&old) != nil || old.Replaces == csv.Name() {
			continue
		}
		// With no phases given, two CSVs are an upgrade if the newer one cannot run.
		hangs := lifecycle.FateOf(solve.Pick{Fit: r.Fit(ns.Cluster, csv.Bundle)}).Hangs()
		if newer && hangs && old.Seen.Phase == "" && csv.Seen.Phase == "" {
			csv.Phase, csv.Defect = v1alpha1.CSVPhasePending, lifecycle.Fault{Cause: lifecycle.Unexplained}
		}
		if old.Phase == v1alpha1.CSVPhaseReplacing && csv.Seen.Phase == "" && csv.Running() {
			csv.Phase, csv.Defect = v1alpha1.CSVPhasePending, lifecycle.Fault{Cause: lifecycle.Unexplained}
		}
		if old.Phase == v1alpha1.CSVPhaseReplacing || newer && !csv.Running() {
			csv.Replaces = old.Name()
		}
	}
	// Where OperatorConditions were not read, the successor's status tells of this one.
	if old := ns.CSV(csv.Replaces); old != nil && old.NotUpgradeable == nil && csv.Defect.Cause == lifecycle.NotUpgradeable {
		old.NotUpgradeable = &cluster.NotUpgradeable{Message: csv.Defect.Message}
	}
}

func (r reader) groupAbsence(ns *lifecycle.Namespace) lifecycle.Absence {
	onCluster := group.Filter(ns.Subscriptions, func(s lifecycle.Subscription) bool { return !s.Typed })
	// OLM gives a Subscription no state, and reports no failure, while it does not resolve at all.
	ignored := func(s lifecycle.Subscription) bool {
		return s.Status != nil && s.Status.State == "" && len(s.Reported) == 0 && !s.Status.Unpacking
	}
	saysSo := func(csv lifecycle.CSV) bool { return csv.Defect.Cause == lifecycle.NoOperatorGroup }
	switch {
	case len(ns.Groups) > 0 || ns.Name == "":
		return lifecycle.NotRead
	case r.listed("OperatorGroup") && len(onCluster) == 0 && !slices.ContainsFunc(ns.CSVs, saysSo):
		return lifecycle.ToBeCreated
	case r.listed("OperatorGroup"):
		return lifecycle.Listed
	case slices.ContainsFunc(ns.CSVs, saysSo):
		return lifecycle.Inferred
	case len(onCluster) > 0 && len(ns.CSVs) == 0 && len(group.Filter(onCluster, ignored)) == len(onCluster):
		return lifecycle.Inferred
	}
	return lifecycle.NotRead
}
