package lifecycle

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Reconcile takes every CSV as far as it can go, after a change in one namespace or to the whole cluster.
// That namespace goes first: of two CSVs that conflict, the one that has changed fails.
func (e *Engine) Reconcile(s *State, namespace string) { e.controller(s).reconcile(s, namespace) }

func (e subscriptionController) reconcile(s *State, namespace string) {
	e.reconcileNamespace(s, namespace)
	changed := []*Namespace{s.Namespace(namespace)}
	for _, other := range s.Namespaces {
		if other.Name != namespace && s.mayMove(other, changed) && e.reconcileNamespace(s, other.Name) {
			changed = append(changed, other)
		}
	}
}

// mayMove reports whether a change to the cluster's APIs, or in some other namespaces, can have any effect on a namespace's CSVs.
func (s *State) mayMove(ns *Namespace, changed []*Namespace) bool {
	unsettled := false
	for i := range ns.CSVs {
		csv := &ns.CSVs[i]
		lacksAPI := len(csv.Needs) > 0 && len(s.missing(ns, csv)) > 0
		if lacksAPI || csv.Fault.Cause.liesElsewhere() || ns.Superseded(csv) {
			return true
		}
		unsettled = unsettled || csv.Phase != v1alpha1.CSVPhaseSucceeded || csv.Fault.Cause != NoCause
	}
	// A CSV that has not succeeded can still meet a new rival, or a new copy of its predecessor.
	reaches := func(other *Namespace) bool {
		return ns.intersects(other) || other.watches(ns.Name) || len(ns.Copies) > 0
	}
	return unsettled && slices.ContainsFunc(changed, reaches)
}

// liesElsewhere reports whether a change outside a CSV's namespace can remove the cause.
func (c Cause) liesElsewhere() bool {
	return c == GroupConflict || c == MissingAPI || c == ReplacesCopy
}

// reconcileNamespace reports whether any CSV has moved.
func (e *Engine) reconcileNamespace(s *State, namespace string) (moved bool) {
	ns := s.Edit(namespace)
	for e.advanceAll(s, ns) {
		moved = true
	}
	return moved
}

// advanceAll takes each CSV one step on, and reports whether any has moved.
func (e *Engine) advanceAll(s *State, ns *Namespace) (moved bool) {
	for i := range ns.CSVs {
		moved = e.advance(s, ns, &ns.CSVs[i]) || moved
	}
	var gone []*catalog.Bundle
	for i := range ns.CSVs {
		if s.replaced(ns, &ns.CSVs[i]) {
			gone = append(gone, ns.CSVs[i].Bundle)
		}
	}
	ns.CSVs = slices.DeleteFunc(ns.CSVs, func(csv CSV) bool { return slices.Contains(gone, csv.Bundle) })
	return moved || len(gone) > 0
}

// advance sets a CSV's phase and fault, and reports whether either has changed.
func (e *Engine) advance(s *State, ns *Namespace, csv *CSV) bool {
	var fault Fault
	if faults := e.faultsOf(s, ns, csv); len(faults) > 0 {
		fault = faults[0]
	}
	phase := csv.Phase
	givesWay := csv.Running() || csv.Phase == v1alpha1.CSVPhaseFailed && ns.FailsForward()
	switch {
	case !fault.Cause.OfGroup() && (csv.Phase == v1alpha1.CSVPhaseReplacing || givesWay && ns.Successor(csv) != nil):
		// From here on OLM does not look at its requirements, and it stays even if its successor is deleted.
		phase, fault = v1alpha1.CSVPhaseReplacing, Fault{}
	case fault.Cause == NoCause || fault.Cause != csv.Fault.Cause:
		phase = fault.Cause.phase()
	}
	if fault.Cause == csv.Fault.Cause && fault.Message == "" {
		fault.Message = csv.Fault.Message
	}
	changed := phase != csv.Phase || fault.Cause != csv.Fault.Cause
	if changed && phase != v1alpha1.CSVPhaseReplacing && (fault.Cause == NoCause || fault.Cause.OfPod()) {
		e.serveConversions(s, ns.Name, csv)
	}
	csv.Phase, csv.Fault = phase, fault
	if fault.Cause != TooManyOperatorGroups && fault.Cause != UnsupportedInstallMode {
		csv.claimsAPIs = !fault.Cause.OfGroup()
	}
	return changed
}

// replaced reports whether OLM deletes a CSV. It deletes the oldest of a chain first, and takes a copy for one of those.
func (s *State) replaced(ns *Namespace, csv *CSV) bool {
	if !ns.Superseded(csv) {
		return false
	}
	_, copied := s.CopiedFrom(ns, csv.Replaces)
	return !copied
}

// Superseded reports whether a CSV is the oldest of its chain, and its successor has succeeded.
func (ns *Namespace) Superseded(csv *CSV) bool {
	if csv.Phase != v1alpha1.CSVPhaseReplacing {
		return false
	}
	next := ns.Successor(csv)
	if next == nil || len(ns.Predecessors(csv)) > 0 {
		return false
	}
	if ns.FailsForward() {
		next = ns.lastSuccessor(csv)
	}
	return next.Phase == v1alpha1.CSVPhaseSucceeded
}

// faultsOf returns all that keeps a CSV from succeeding, in the order in which OLM comes to it.
func (e *Engine) faultsOf(s *State, ns *Namespace, csv *CSV) []Fault {
	faults := group.Filter(e.impliedFaults(s, ns, csv), func(f Fault) bool { return !slices.Contains(csv.Excused, f.Cause) })
	for _, fault := range [...]Fault{csv.Defect, csv.Hidden} {
		if fault.Cause != NoCause {
			faults = append(faults, fault)
			slices.SortStableFunc(faults, func(a, b Fault) int { return int(a.Cause - b.Cause) })
		}
	}
	return faults
}

// impliedFaults returns the faults of a CSV that follow from the rest of the state.
func (e *Engine) impliedFaults(s *State, ns *Namespace, csv *CSV) []Fault {
	var faults []Fault
	if cause := ns.groupCause(); cause != NoCause {
		faults = append(faults, Fault{Cause: cause})
	}
	if reason := e.reasonOf(ns, csv.Bundle, cluster.InstallMode); reason != nil {
		faults = append(faults, Fault{Cause: UnsupportedInstallMode, Reason: reason})
	}
	if rival := s.rivalOf(ns, csv); rival != nil {
		faults = append(faults, Fault{Cause: GroupConflict, Rival: rival})
	}

	// OLM looks at the predecessor only while the CSV is Pending.
	pending := !csv.Running() && !csv.Fault.Cause.OfPod()
	var old *CSV
	if pending && csv.Replaces != "" && csv.Replaces != csv.Name() {
		old = ns.CSV(csv.Replaces)
	}
	if old != nil && old.NotUpgradeable != nil {
		faults = append(faults, Fault{Cause: NotUpgradeable, Message: old.NotUpgradeable.Message})
	}
	if reason := e.reasonOf(ns, csv.Bundle, cluster.MinKubeVersion); reason != nil {
		faults = append(faults, Fault{Cause: KubeVersion, Reason: reason})
	}
	if missing := s.missing(ns, csv); len(missing) > 0 {
		faults = append(faults, Fault{Cause: MissingAPI, Missing: missing, Reason: e.reasonOf(ns, csv.Bundle, cluster.NativeAPI)})
	}
	if old != nil && !old.Running() {
		// OLM upgrades from a startingCSV at once, and the old CSV gives way as soon as it has succeeded.
		if old.Defect.Cause != UnderWay || csv.Defect.Cause != UnderWay {
			faults = append(faults, Fault{Cause: PredecessorNotRunning})
		}
	}
	if !pending {
		return faults
	}
	if original, copied := s.CopiedFrom(ns, csv.Replaces); copied && !s.isReplacing(original, csv.Replaces) {
		faults = append(faults, Fault{Cause: ReplacesCopy, Rival: &Rival{Namespace: original, CSV: csv.Replaces}})
	}
	return faults
}

// isReplacing reports whether a CSV is known to be in the phase Replacing.
func (s *State) isReplacing(namespace, name string) bool {
	ns := s.Namespace(namespace)
	return ns != nil && ns.CSV(name) != nil && ns.CSV(name).Phase == v1alpha1.CSVPhaseReplacing
}

func (s *State) missing(ns *Namespace, csv *CSV) []Need {
	return group.Filter(csv.Needs, func(need Need) bool { return !s.serves(ns, need) })
}
