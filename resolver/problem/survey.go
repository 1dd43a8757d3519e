package problem

import (
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Survey is a namespace at one moment, with its next round and all that is wrong with it now.
type Survey struct {
	*lifecycle.Engine
	State     *lifecycle.State
	Namespace *lifecycle.Namespace
	// Round is for the behaviour that was asked for.
	Round lifecycle.Round
	// Problems has the most severe first, and among those a cause before its effects.
	Problems []*Problem

	stockRound *lifecycle.Round
}

// Look surveys a namespace, for stock OLM or with the cluster's constraints.
func Look(e *lifecycle.Engine, s *lifecycle.State, namespace string, stock bool) *Survey {
	v := &Survey{Engine: e, State: s, Namespace: s.Namespace(namespace), Round: e.Next(s, namespace, stock)}
	if s.OLM.CreatesCSVs() {
		v.findGroups()
		v.findCatalogs()
		v.findFailingCSVs()
		v.findLingeringCSVs()
		v.findSubscriptions()
		v.findOrphans()
		v.findPlans()
		v.findResolution()
	} else {
		v.findExtensions()
	}
	if !v.Blocked() {
		v.findMissingDependencies()
		v.findStranded()
		v.findUnresolved()
	}
	Sort(v.Problems)
	return v
}

// StockRound returns the next round of stock OLM.
func (v *Survey) StockRound() lifecycle.Round {
	sameAnswer := v.Round.Request.Stock || v.Namespace.Cluster == nil && !v.Round.Backtracked
	if sameAnswer {
		round := v.Round
		round.Request.Stock = true
		return round
	}
	if v.stockRound == nil {
		v.stockRound = new(v.Next(v.State, v.Namespace.Name, true))
	}
	return *v.stockRound
}

// Blocked reports whether a problem keeps everything in the namespace from being installed or upgraded.
func (v *Survey) Blocked() bool {
	return slices.ContainsFunc(v.Problems, func(p *Problem) bool { return p.Blocks })
}

func (v *Survey) add(code Code, severity finding.Severity, object Object) *Problem {
	p := &Problem{Code: code, Severity: severity, Namespace: v.Namespace.Name, Object: object}
	v.Problems = append(v.Problems, p)
	return p
}

func (v *Survey) addBlocking(code Code, object Object) *Problem {
	p := v.add(code, finding.Error, object)
	p.Blocks = true
	return p
}

func (v *Survey) wholeNamespace() Object { return Object{KindNamespace, v.Namespace.Name} }

func objectOf(sub *lifecycle.Subscription) Object { return Object{KindSubscription, sub.ObjectName()} }

func (v *Survey) findGroups() {
	ns := v.Namespace
	switch {
	case len(ns.Groups) > 1:
		v.addBlocking(GroupMultiple, v.wholeNamespace()).Groups = ns.Groups
	case ns.MissingAccount() != "":
		v.addBlocking(GroupAccountMissing, Object{KindOperatorGroup, ns.Groups[0].Name}).Groups = ns.Groups
	case len(ns.Groups) == 1 || ns.NoGroup == lifecycle.NotRead:
	case ns.NoGroup != lifecycle.ToBeCreated:
		v.addBlocking(GroupMissing, v.wholeNamespace()).NoGroup = ns.NoGroup
	case len(ns.Subscriptions) > 0:
		v.add(GroupMissing, finding.Warning, v.wholeNamespace()).NoGroup = ns.NoGroup
	}
}

func (v *Survey) findCatalogs() {
	if len(v.Namespace.Subscriptions) == 0 {
		return
	}
	for _, c := range v.State.CatalogsSeenFrom(v.Namespace.Name) {
		if c.Unreachable {
			name, _ := c.Object()
			v.addBlocking(CatalogUnreachable, Object{KindCatalogSource, name}).Catalog = c.Catalog
		}
	}
}

func (v *Survey) findFailingCSVs() {
	ns := v.Namespace
	groupsTold := slices.ContainsFunc(v.Problems, func(p *Problem) bool { return p.Code == GroupMissing || p.Code == GroupMultiple })
	for i := range ns.CSVs {
		csv := &ns.CSVs[i]
		cause := csv.Fault.Cause
		ofGroupCount := cause == lifecycle.NoOperatorGroup || cause == lifecycle.TooManyOperatorGroups
		// A CSV that has a successor is told of with that.
		if cause != lifecycle.NoCause && ns.Successor(csv) == nil && (!ofGroupCount || !groupsTold) {
			v.Problems = append(v.Problems, failing(ns, csv))
		}
	}
}

// findLingeringCSVs adds those that stay in Replacing with no failing successor to account for it.
func (v *Survey) findLingeringCSVs() {
	ns := v.Namespace
	for i := range ns.CSVs {
		csv := &ns.CSVs[i]
		if ns.CrashesOLM(csv) && csv.Seen.Reason != string(v1alpha1.CSVReasonReplaced) {
			v.add(CrashesOLM, finding.Error, Object{KindCSV, csv.Name()}).CSV = csv
		}
		if p := replacingCopy(v.State, ns, csv); p != nil {
			v.Problems = append(v.Problems, p)
		}
	}
}

// replacingCopy returns the problem of a running CSV whose spec.replaces names a copy, or nil.
// OLM never deletes such a CSV. That is a warning until it is upgraded, and then blocks the namespace.
func replacingCopy(s *lifecycle.State, ns *lifecycle.Namespace, csv *lifecycle.CSV) *Problem {
	sub := ns.SubscriptionOf(csv.Name())
	superseded := ns.Superseded(csv)
	if !superseded && (csv.Phase != v1alpha1.CSVPhaseSucceeded || sub == nil) {
		return nil
	}
	original, copied := s.CopiedFrom(ns, csv.Replaces)
	if !copied {
		return nil
	}
	p := &Problem{Code: ReplacesCopy, Severity: finding.Warning, Namespace: ns.Name, Object: Object{KindCSV, csv.Name()}, CSV: csv, Original: original}
	if superseded {
		p.Severity, p.Blocks = finding.Error, true
	}
	return p
}

// failing returns the problem of a CSV that does not succeed.
func failing(ns *lifecycle.Namespace, csv *lifecycle.CSV) *Problem {
	p := &Problem{
		Code:         csvCodes[csv.Fault.Cause],
		Severity:     finding.Error,
		Namespace:    ns.Name,
		Object:       Object{KindCSV, csv.Name()},
		Failing:      csv,
		Predecessors: ns.Predecessors(csv),
		Subscription: ns.SubscriptionOf(csv.Name()),
	}
	if p.Subscription == nil && len(p.Predecessors) > 0 {
		p.Subscription = ns.SubscriptionOf(p.Predecessors[0].Name())
	}
	failsForward := ns.FailsForward() && csv.Phase == v1alpha1.CSVPhaseFailed &&
		!slices.ContainsFunc(p.Predecessors, func(old *lifecycle.CSV) bool { return old.Phase != v1alpha1.CSVPhaseReplacing })
	p.Blocks = len(p.Predecessors) > 0 && !failsForward
	if csv.Fault.Cause == lifecycle.UnderWay {
		p.Severity = finding.Warning
	}
	return p
}

func (v *Survey) findSubscriptions() {
	ns := v.Namespace
	unpackTold := false
	for i := range ns.Subscriptions {
		sub := &ns.Subscriptions[i]
		original, copied := v.State.CopiedFrom(ns, sub.Current)
		switch {
		case sub.SourceMissing:
			v.addBlocking(CatalogMissing, objectOf(sub)).Subscription = sub
		case v.State.ServedByCopy(ns, sub):
		case copied:
			p := v.add(CSVCopied, finding.Error, objectOf(sub))
			p.Subscription, p.Original = sub, original
		case ns.CSVsUnread && sub.Current != sub.Installed: // The CSV may be there, and the status behind.
		case sub.Plan == nil && v.State.UpgradePending(ns, *sub):
			p := v.add(CSVDeleted, finding.Error, objectOf(sub))
			p.Subscription = sub
			if mayBeCreatedSince(ns, sub) {
				p.Severity = finding.Warning
			}
		}
		if report := reported(sub, lifecycle.PlanNotMade); report != nil && sub.Plan == nil && sub.Current == "" {
			p := v.add(PlanNotMade, finding.Warning, objectOf(sub))
			p.Subscription, p.Report = sub, *report
		}
		// OLM puts this on every Subscription of the namespace.
		if report := reported(sub, lifecycle.UnpackFailed); report != nil && !unpackTold {
			p := v.addBlocking(UnpackFailed, objectOf(sub))
			p.Subscription, p.Report = sub, *report
			unpackTold = true
		}
	}
}

// mayBeCreatedSince reports whether a Subscription's CSV may be absent only because CSVs were read a
// moment before the rest: OLM has never seen it, and no older CSV has begun to give way to it.
func mayBeCreatedSince(ns *lifecycle.Namespace, sub *lifecycle.Subscription) bool {
	if sub.Status == nil || sub.Status.CurrentCSV != sub.Current || sub.Status.InstalledCSV == sub.Current || len(sub.Reported) > 0 {
		return false
	}
	old := ns.CSV(sub.Installed)
	return old == nil || old.Phase == v1alpha1.CSVPhaseSucceeded
}

func reported(sub *lifecycle.Subscription, kinds ...lifecycle.ReportKind) *lifecycle.Report {
	if i := slices.IndexFunc(sub.Reported, func(r lifecycle.Report) bool { return slices.Contains(kinds, r.Kind) }); i >= 0 {
		return &sub.Reported[i]
	}
	return nil
}

func (v *Survey) findOrphans() {
	ns := v.Namespace
	for _, b := range v.Round.Request.Orphans {
		csv := ns.CSV(b.Name)
		if ns.Successor(csv) != nil || len(ns.Predecessors(csv)) > 0 || b.Package == "" {
			continue
		}
		sub := ns.Subscription(b.Package)
		if sub == nil {
			v.add(Orphan, finding.Note, Object{KindCSV, b.Name}).CSV = csv
			continue
		}
		// Where the Subscription's own CSV was deleted, starting again deals with this one too.
		deleted := &Problem{Code: CSVDeleted, Namespace: ns.Name, Object: objectOf(sub)}
		if i := slices.IndexFunc(v.Problems, deleted.Same); i >= 0 {
			v.Problems[i].CSV, v.Problems[i].Blocks = csv, true
			continue
		}
		p := v.addBlocking(OrphanConflict, Object{KindCSV, b.Name})
		p.CSV, p.Subscription = csv, sub
		if ns.CatalogsLoaded() && !v.Round.Satisfiable {
			p.Request = &v.Round.Request
		}
	}
}

func (v *Survey) findPlans() {
	ns := v.Namespace
	for _, plan := range ns.Plans {
		object := Object{KindInstallPlan, plan.Name}
		switch {
		case plan.Waiting():
			v.findStale(plan)
		case !plan.Failed() && plan.Fault.Cause == lifecycle.PlanRefused:
			v.add(Refused, finding.Error, object).Plan = plan
		case stalled(plan) && !v.Round.Halt.OfGroup():
			v.add(PlanStalled, finding.Error, object).Plan = plan
		case plan.Fault.Cause == lifecycle.NoCause:
		case plan.Failed() && ns.Awaits(plan):
			v.add(csvCodes[plan.Fault.Cause], finding.Error, object).Plan = plan
		case v.leavesOnlyRunningCSVs(plan) || !plan.Failed():
			v.add(PlanFailed, finding.Warning, object).Plan = plan
		}
	}
}

// stalled reports whether a plan has been Installing for longer than one that gets anywhere.
// OLM gives up on an error after a minute, unless it is one that it retries for ever.
func stalled(plan *lifecycle.Plan) bool {
	if plan.Fault.Cause != lifecycle.NoCause {
		return plan.Installing > 90*time.Second
	}
	return plan.Installing > 5*time.Minute
}

// leavesOnlyRunningCSVs reports whether a Subscription's last plan has failed without failing any CSV.
func (v *Survey) leavesOnlyRunningCSVs(plan *lifecycle.Plan) bool {
	ns := v.Namespace
	last := slices.ContainsFunc(ns.Subscriptions, func(s lifecycle.Subscription) bool { return s.Status != nil && s.Status.InstallPlan == plan.Name })
	return last && !slices.ContainsFunc(plan.Bundles, func(name string) bool { return ns.CSV(name) == nil || !ns.CSV(name).Running() })
}

func (v *Survey) findStale(plan *lifecycle.Plan) {
	ns, round := v.Namespace, v.StockRound()
	object := Object{KindInstallPlan, plan.Name}
	sameBundles := func(other *lifecycle.Plan) bool {
		return ns.Awaits(other) && slices.Equal(slices.Sorted(slices.Values(other.Bundles)), slices.Sorted(slices.Values(plan.Bundles)))
	}
	// OLM now and then makes two plans with the same bundles.
	current := slices.ContainsFunc(ns.Plans, sameBundles)
	done := !slices.ContainsFunc(plan.Bundles, func(name string) bool { return ns.CSV(name) == nil })
	switch {
	case done:
	case ns.SubscriptionsUnread:
		v.add(PlanWaiting, finding.Note, object).Plan = plan
	case slices.Contains(round.Stale, plan), !current && round.Halt != lifecycle.NoHalt:
		p := v.add(PlanStale, finding.Warning, object)
		p.Plan, p.Due, p.Hinders = plan, round.Installs, round.Hindered && ns.Awaits(plan)
	case ns.Awaits(plan):
		v.add(PlanWaiting, finding.Note, object).Plan = plan
	}
}

// findResolution adds a failed resolution that none of the problems so far accounts for.
func (v *Survey) findResolution() {
	accounted := slices.ContainsFunc(v.Problems, func(p *Problem) bool {
		return p.Blocks && (p.Failing != nil || p.CSV != nil || p.Code == CatalogMissing)
	})
	if v.resolverKnows() && !v.Round.Satisfiable && !accounted && !v.halfwayUpgrade() {
		v.addBlocking(ResolutionFailed, v.wholeNamespace()).Request = &v.Round.Request
		return
	}
	if v.Blocked() {
		return
	}
	sub, report := v.reportedResolution()
	if report == nil {
		return
	}
	var p *Problem
	if v.outdated(report) {
		p = v.add(ResolutionStale, finding.Warning, objectOf(sub))
	} else {
		p = v.addBlocking(ResolutionFailed, objectOf(sub))
	}
	p.Subscription, p.Report, p.Due = sub, *report, v.Round.Installs
	if v.Namespace.CatalogsLoaded() && !v.StockRound().Satisfiable {
		p.Request = new(v.StockRound().Request)
	}
}

// resolverKnows reports whether the catalogs are at hand. A namespace with no Subscription names none that could be missed.
func (v *Survey) resolverKnows() bool { return v.Namespace.CatalogsLoaded() && len(v.Catalogs) > 0 }

// reportedResolution returns OLM's report of a failed resolution, or nil.
// That is on every Subscription. The one returned is the one that it blames, or else the first.
func (v *Survey) reportedResolution() (on *lifecycle.Subscription, found *lifecycle.Report) {
	for i := range v.Namespace.Subscriptions {
		sub := &v.Namespace.Subscriptions[i]
		report := reported(sub, lifecycle.ConstraintsNotSatisfiable, lifecycle.ErrorPreventedResolution)
		if report != nil && (found == nil || report.Lacks != lifecycle.LacksNothing) {
			on, found = sub, report
		}
	}
	return on, found
}

// findUnresolved adds the Subscriptions on the cluster for which OLM has neither chosen a CSV nor said why not.
func (v *Survey) findUnresolved() {
	for i := range v.Namespace.Subscriptions {
		sub := &v.Namespace.Subscriptions[i]
		if sub.Status != nil && sub.Status.State == "" && !sub.Status.Unpacking && sub.Current == "" && len(sub.Reported) == 0 {
			v.add(Unresolved, finding.Note, objectOf(sub)).Subscription = sub
		}
	}
}

// halfwayUpgrade reports whether the namespace holds a CSV beside its successor, for want of one OperatorGroup.
func (v *Survey) halfwayUpgrade() bool {
	ns := v.Namespace
	return v.Round.Halt == lifecycle.WrongGroups && slices.ContainsFunc(ns.CSVs, func(csv lifecycle.CSV) bool { return ns.Successor(&csv) != nil })
}

// outdated reports whether a report blames a CSV that is gone, or is no longer an orphan.
func (v *Survey) outdated(report *lifecycle.Report) bool {
	orphans := group.Map(v.Round.Request.Orphans, func(b *catalog.Bundle) string { return b.Name })
	adopted := func(name string) bool { return v.Namespace.CSV(name) != nil && !slices.Contains(orphans, name) }
	// That includes one which was read in its last moment, beside a successor that has succeeded.
	gone := func(name string) bool { return v.Namespace.CSV(name) == nil && !v.Namespace.CSVsUnread }
	return slices.ContainsFunc(report.Blamed, gone) || slices.ContainsFunc(report.Orphans, adopted)
}

// findMissingDependencies adds the requirements that nothing in the namespace meets, and that OLM makes no plan for.
func (v *Survey) findMissingDependencies() {
	ns := v.Namespace
	if !v.State.OLM.InstallsDependencies() || len(ns.Plans) > 0 && !ns.CatalogsLoaded() {
		return
	}
	bundles := append(ns.Bundles(), v.State.Copied(ns)...)
	for i := range ns.CSVs {
		csv := &ns.CSVs[i]
		for _, r := range csv.Bundle.Requirements {
			if r.Invalid != nil || slices.ContainsFunc(bundles, r.Passes) {
				continue
			}
			round := v.StockRound()
			// Without catalogs, only what was read from a cluster tells that nothing provides it.
			unplanned := round.Halt == lifecycle.NoSubscriptionChanges || !v.resolverKnows() && csv.Seen.Phase != ""
			awaited := ns.Subscription(r.Package) != nil && ns.Subscription(r.Package).Current == ""
			if unplanned && !awaited {
				p := v.add(DependencyMissing, finding.Warning, Object{KindCSV, csv.Name()})
				p.CSV, p.Requirement, p.Subscription = csv, r, ns.SubscriptionOf(csv.Name())
				p.Due = group.Filter(round.Changes(), func(pick solve.Pick) bool { return pick.RequiredBy != nil })
				break
			}
		}
	}
}

// findStranded adds the installed bundles that are behind their head, with no edge out of them.
func (v *Survey) findStranded() {
	add := func(object Object, selection index.Selection, installed *catalog.Bundle) *Problem {
		if installed == nil || !v.Strands(selection, installed) {
			return nil
		}
		head := v.Head(selection, installed)
		if !head.NewerThan(installed) {
			return nil // The channel has yet to catch up.
		}
		p := v.add(Stranded, finding.Warning, object)
		p.Installed, p.Head = installed, head
		return p
	}
	for i, bound := range v.Round.Request.Subscriptions {
		sub := &v.Namespace.Subscriptions[i]
		if p := add(objectOf(sub), solve.SelectionV0(sub.Subscription), bound.Installed); p != nil {
			p.Subscription = sub
		}
	}
	for i := range v.Namespace.Extensions {
		x := &v.Namespace.Extensions[i]
		if x.SelfCertified || x.Version != "" || slices.ContainsFunc(v.Problems, func(p *Problem) bool { return p.Extension == x }) {
			continue
		}
		if p := add(Object{KindExtension, x.ObjectName()}, solve.SelectionV1(x.Extension.Extension), x.Installed); p != nil {
			p.Extension = x
		}
	}
}

// Cause returns the problem for which the resolver has no answer, with its Failure if the resolver
// has the best account of it. It returns nil if there is an answer.
func (v *Survey) Cause() *Problem {
	if v.Round.Satisfiable {
		return nil
	}
	for _, accounts := range []func(*Problem) bool{
		(*Problem).Stuck,
		func(p *Problem) bool { return p.Fault != nil && p.Fault.Cause.OfResolution() },
		func(p *Problem) bool { return p.Code == ResolutionFailed || p.Code == OrphanConflict },
		func(p *Problem) bool { return p.Blocks },
	} {
		if i := slices.IndexFunc(v.Problems, accounts); i >= 0 {
			p := v.Problems[i]
			p.Explain(v.Solver)
			return p
		}
	}
	return &Problem{Code: ResolutionFailed, Severity: finding.Error, Namespace: v.Namespace.Name, Object: v.wholeNamespace(), Failure: new(v.Explain(v.Round.Request))}
}

// Blocker returns the problem that halts the survey's round, which must be one that Blocks.
func (v *Survey) Blocker() *Problem {
	if cause := v.Cause(); cause != nil {
		return cause
	}
	return v.Problems[slices.IndexFunc(v.Problems, func(p *Problem) bool { return p.Blocks })]
}
