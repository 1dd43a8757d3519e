// Package problem asks the lifecycle what is wrong with a namespace, or will be.
//
// Nothing in it is promised.
package problem

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Code names a kind of problem.
type Code string

// The problems of a namespace as a whole.
const (
	GroupMissing  Code = "operator-group-missing"
	GroupMultiple Code = "operator-group-multiple"
	// GroupAccountMissing has the one OperatorGroup in Groups.
	GroupAccountMissing Code = "operator-group-account-missing"
	CatalogUnreachable  Code = "catalog-unreachable"
	// ResolutionFailed has a Failure if the resolver has found it, and a Report if only OLM reports it.
	ResolutionFailed Code = "resolution-failed"
	ResolutionStale  Code = "resolution-stale"
)

// The problems of a Subscription or a plan.
const (
	CatalogMissing Code = "catalog-missing"
	UnpackFailed   Code = "unpack-failed"
	Unresolved     Code = "subscription-unresolved"
	CSVDeleted     Code = "csv-deleted"
	CSVCopied      Code = "csv-copied"
	Stranded       Code = "stranded"
	PlanFailed     Code = "plan-failed"
	PlanNotMade    Code = "plan-not-made"
	// PlanStalled is a plan that has stayed Installing.
	PlanStalled    Code = "plan-stalled"
	PlanStale      Code = "plan-stale"
	PlanWaiting    Code = "plan-waiting"
	OrphanConflict Code = "orphan-conflict"
	Orphan         Code = "orphan"
	// ReplacesCopy has a Failing CSV that cannot start, or a CSV that cannot go.
	ReplacesCopy      Code = "replaces-copied-csv"
	CrashesOLM        Code = "olm-operator-crash"
	DependencyMissing Code = "dependency-missing"
)

// The problems of a CSV whose cause may lie outside its bundle.
const (
	Refused            Code = "admission-refused"
	LeftoverConversion Code = "conversion-webhook-unserved"
	ConfigInvalid      Code = "subscription-config-invalid"
	PodRefused         Code = "pod-refused"
)

// csvCodes names the problem of a CSV by its cause.
var csvCodes = map[lifecycle.Cause]Code{
	lifecycle.NoOperatorGroup:        GroupMissing,
	lifecycle.TooManyOperatorGroups:  GroupMultiple,
	lifecycle.NoTargets:              "operator-group-no-targets",
	lifecycle.UnsupportedInstallMode: "install-mode",
	lifecycle.GroupConflict:          "operator-group-conflict",
	lifecycle.NotUpgradeable:         "not-upgradeable",
	lifecycle.PlanFailed:             PlanFailed,
	lifecycle.PlanRefused:            Refused,
	lifecycle.LeftoverConversion:     LeftoverConversion,
	lifecycle.KubeVersion:            "min-kube-version",
	lifecycle.MissingAPI:             "api-missing",
	lifecycle.UnmetRequirement:       "requirement-unmet",
	lifecycle.PredecessorNotRunning:  "replaced-csv-not-running",
	lifecycle.ReplacesCopy:           ReplacesCopy,
	lifecycle.SelectorChanged:        "deployment-selector-changed",
	lifecycle.InstallFailed:          "install-failed",
	lifecycle.ConfigInvalid:          ConfigInvalid,
	lifecycle.InstallRefused:         Refused,
	lifecycle.PodRefused:             PodRefused,
	lifecycle.PodUnavailable:         "pod-unavailable",
	lifecycle.UnderWay:               "install-under-way",
	lifecycle.Unexplained:            "csv-not-running",
}

// Object names something on the cluster.
type Object struct{ Kind, Name string }

// The kinds of object.
const (
	KindNamespace      = "Namespace"
	KindCatalogSource  = "CatalogSource"
	KindOperatorGroup  = "OperatorGroup"
	KindSubscription   = "Subscription"
	KindExtension      = "ClusterExtension"
	KindClusterCatalog = "ClusterCatalog"
	KindCSV            = "ClusterServiceVersion"
	KindInstallPlan    = "InstallPlan"
)

// Problem is one thing that is wrong. The fields after Forecast are set as its code calls for.
type Problem struct {
	Code      Code
	Severity  finding.Severity
	Namespace string
	Object    Object
	// Blocks is set if nothing in the namespace can install or upgrade.
	Blocks bool
	// Forecast is set for a problem that is yet to come.
	Forecast *Forecast

	// Failing is a CSV that does not succeed, and Predecessors those that it is to replace, nearest first.
	Failing      *lifecycle.CSV
	Predecessors []*lifecycle.CSV
	// CSV is the orphan, or the CSV whose dependency is missing.
	CSV          *lifecycle.CSV
	Requirement  *catalog.Requirement
	Subscription *lifecycle.Subscription
	Plan         *lifecycle.Plan
	// Hinders is set for a stale plan that keeps OLM from making the right one.
	Hinders bool
	// Due is what the resolver wants installed.
	Due     []solve.Pick
	Catalog cluster.Catalog
	Groups  []cluster.OperatorGroup
	NoGroup lifecycle.Absence
	// Original is the namespace that a CSV is copied from, or the extension that another duplicates.
	Original string
	// Installed and Head are the two bundles with no path between them.
	Installed, Head *catalog.Bundle
	// Request has no solution, and Failure says why once Explain has been called.
	Request *solve.Request
	Failure *solve.Failure
	// Report is what OLM itself has put in the Subscription's status.
	Report lifecycle.Report

	// Extension is as it was before any forecast round. Fault is what stops it, and Hop an upgrade that destroys something.
	Extension *lifecycle.Extension
	Fault     *lifecycle.ExtensionFault
	Hop       lifecycle.Hop
	// Invalid has the fields of its manifest that are refused.
	Invalid []string
}

// Forecast is how a problem comes about.
type Forecast struct {
	// Namespace is where OLM installs Installs, in the Round-th round from now.
	Namespace string
	Installs  []solve.Pick
	Round     int
	// Stock is set if it takes stock OLM's choice of bundles.
	Stock bool
}

// Same reports whether two problems are of one kind and about one object.
func (p *Problem) Same(other *Problem) bool {
	return p.Code == other.Code && p.Namespace == other.Namespace && p.Object == other.Object
}

// Among reports whether a list has the same problem.
func (p *Problem) Among(problems []*Problem) bool { return slices.ContainsFunc(problems, p.Same) }

// Packages returns those that the problem is about, as far as they are known.
func (p *Problem) Packages() []string {
	var names []string
	switch {
	case p.Extension != nil:
		names = append(names, p.Extension.Package)
	case p.Failing != nil:
		names = append(names, p.Failing.Bundle.Package)
	case p.CSV != nil:
		names = append(names, p.CSV.Bundle.Package)
	case p.Failure != nil:
		for _, sub := range p.Failure.Subscriptions {
			names = append(names, sub.Package)
		}
	case p.Installed != nil:
		names = append(names, p.Installed.Package)
	case p.Subscription != nil:
		names = append(names, p.Subscription.Package)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// Stuck reports whether the problem is an upgrade that has stopped halfway, and blocks its namespace.
func (p *Problem) Stuck() bool { return p.Failing != nil && p.Blocks && p.Forecast == nil }

// Explain fills in the Failure of a problem that has a Request. That takes a search for a minimal conflict.
func (p *Problem) Explain(solver *solve.Solver) {
	if p.Request == nil || p.Failure != nil {
		return
	}
	p.Failure = new(solver.Explain(*p.Request))
	if p.Code == OrphanConflict && !slices.Equal(p.Failure.Orphans, []*catalog.Bundle{p.CSV.Bundle}) {
		p.Request, p.Failure = nil, nil // The solver has found another conflict.
	}
}

// Sort puts errors before warnings before notes, and otherwise keeps the order.
func Sort(problems []*Problem) {
	slices.SortStableFunc(problems, func(a, b *Problem) int { return cmp.Compare(b.Severity, a.Severity) })
}
