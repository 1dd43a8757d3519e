// Package lifecycle answers what happens to a cluster after OLM has chosen.
//
// A State is the cluster's OLM objects. An Engine moves it on as OLM's two controllers would:
// it resolves (round.go), installs a plan (install.go), takes each CSV as far as it can go
// (reconcile.go), and repeats that until nothing changes (settle.go). What a person can do to the
// cluster is in change.go. OLM v1 is in the files whose names start with extension.
//
// Nothing in it is promised.
package lifecycle

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/solve"
)

// State is a cluster at one moment.
//
// A Namespace or a CRD is never changed in place. It is replaced by a changed copy, so a clone is
// cheap, and a pointer that was taken earlier still shows the earlier moment.
type State struct {
	OLM olm.Generation
	// Namespaces and CRDs are sorted by name.
	Namespaces []*Namespace
	CRDs       []*CRD
	// AllCRDs is set if a CRD that the list lacks is known not to exist.
	AllCRDs bool
	// DisableCopiedCSVs is set if an operator that watches all namespaces is copied into none.
	DisableCopiedCSVs bool
	// Provided has what a person has supplied since the cluster was read.
	Provided []Need
	Catalogs []CatalogSource
	// Resources has the custom resources that are known. It may be nil.
	Resources *fit.Resources

	// The rest is for OLM v1.

	// ClusterCatalogs leaves out those that are Unavailable.
	ClusterCatalogs []CatalogSource
	// AllAPIs is set if an API that the cluster is not known to serve is known not to be served.
	AllAPIs bool
	// Foreign has the objects, other than CRDs, that are known to exist and to be no extension's.
	Foreign []Object
	// Beside is the same cluster as OLM v0 has it, or nil.
	Beside *State
	// kept has the kinds whose CRDs a person has annotated to be kept.
	kept []fit.CustomKind
}

// CatalogSource is a catalog on the cluster.
type CatalogSource struct {
	cluster.Catalog
	Unreachable bool
}

// Namespace is the OLM objects of one namespace.
type Namespace struct {
	Name string
	// Cluster judges whether a bundle fits here. It may be nil.
	Cluster *cluster.Cluster

	Groups []cluster.OperatorGroup
	// NoGroup says why an empty Groups means that there is none. Without it, one is assumed.
	NoGroup Absence

	Subscriptions []Subscription
	Extensions    []Extension
	// Duplicates has the further extensions for a package of Extensions.
	Duplicates []Extension
	// Missing is set where the namespace itself is known not to exist.
	Missing bool
	// CSVs leaves out copies. Under OLM v1 it has only what no extension refers to.
	CSVs   []CSV
	Copies []cluster.CopiedCSV
	// Plans leaves out those that are Complete.
	Plans []*Plan
	// Hindrances are the causes outside a bundle that were seen here. Each fails any release of its package, until it is lifted.
	Hindrances []Hindrance
	// SubscriptionsUnread and CSVsUnread are set where a dump has other kinds, and not that one.
	SubscriptionsUnread, CSVsUnread bool

	// plansMade counts the plans made since the cluster was read.
	plansMade int
}

// Hindrance is a fault that lies outside the bundles of a package.
type Hindrance struct {
	Package string
	Fault   Fault
}

// Absence is how it is known that a namespace has no OperatorGroup.
type Absence int

// The kinds of absence.
const (
	// NotRead means that OperatorGroups were not read, and nothing suggests that one is missing.
	NotRead Absence = iota
	// Listed means that they were read.
	Listed
	// Inferred means that they were not read, and OLM behaves as it does without one.
	Inferred
	// ToBeCreated means that there is none, and that the Subscriptions do not exist yet either.
	ToBeCreated
)

// Subscription is a Subscription with its status. Its Catalog names a loaded catalog, unless NotLoaded is set.
type Subscription struct {
	cluster.Subscription
	// Current is the CSV that OLM last chose. Installed follows once that CSV exists.
	Current, Installed string
	// Plan is the waiting plan that is to create Current, or nil.
	Plan *Plan

	// Source is its spec.source. SourceMissing is set if the namespace sees no such CatalogSource.
	Source        string
	SourceMissing bool
	NotLoaded     bool
	// Generated is set for one that OLM has made for a dependency.
	Generated bool
	// Offered names the releases in its channel, and Head is the newest. The cluster's package server
	// tells both. They are nil where the catalog is loaded, or the server was not asked.
	Offered []string
	Head    *catalog.Bundle
	// Reported has the failures that OLM has put in its status.
	Reported []Report

	// ownsFrom is the generation of the first plan that was made while it existed, or 0 if there is none yet.
	ownsFrom int
}

// ObjectName returns the name of the Subscription object.
func (s Subscription) ObjectName() string { return cmp.Or(s.Name, s.Package) }

// Report is a failure in a Subscription's conditions.
type Report struct {
	Kind    ReportKind
	Message string
	// Orphans has the CSVs that a failed resolution blames for having no Subscription.
	Orphans []string
	// Blamed has every installed CSV that it names.
	Blamed []string
	// Lacks is what a failed resolution has not found of this Subscription's spec in its catalog.
	Lacks Lack
}

// Lack is a part of a Subscription's spec that its catalog does not have.
type Lack int

// The parts.
const (
	LacksNothing Lack = iota
	LacksPackage
	LacksChannel
	LacksStartingCSV
)

// ReportKind sorts reports.
type ReportKind int

// The kinds of report.
const (
	ConstraintsNotSatisfiable ReportKind = iota
	ErrorPreventedResolution
	UnpackFailed
	// PlanNotMade means that OLM has resolved and unpacked, and could not write the InstallPlan.
	PlanNotMade
)

// CSV is a ClusterServiceVersion.
type CSV struct {
	Bundle *catalog.Bundle
	// Replaces names the CSV that it takes over from.
	Replaces string
	Phase    v1alpha1.ClusterServiceVersionPhase
	// Fault is what keeps it from succeeding.
	Fault Fault

	// Needs has the APIs that must be served for it to run.
	Needs []Need
	// Defect is a fault that the rest of the state does not imply. It lasts until a change removes it.
	Defect Fault
	// Hidden is a fault that the evidence shows behind a failure of its OperatorGroup, and that outlasts that.
	Hidden Fault
	// Excused has the causes that the state implies, and in spite of which the CSV was seen to get on.
	Excused []Cause
	// NotUpgradeable is set while its OperatorCondition holds back its successor.
	NotUpgradeable *cluster.NotUpgradeable
	// Deployments names its Deployments, if they are known.
	Deployments []string
	// Converts names the CRDs for which it defines a conversion webhook.
	Converts []string
	// Owns has the objects of its bundle that are deleted with it. It is nil where those are not known.
	Owns []cluster.Object
	// Seen is its status when the cluster was read. It is zero for a CSV that came later.
	Seen cluster.Status

	// claimsAPIs is set once its OperatorGroup lists its APIs as provided. They stay listed while it fails for another reason than a conflict.
	claimsAPIs bool
}

// Name returns the name of the CSV.
func (c CSV) Name() string { return c.Bundle.Name }

// Running reports whether the CSV has succeeded, even if it is now being replaced.
func (c CSV) Running() bool {
	return c.Phase == v1alpha1.CSVPhaseSucceeded || c.Phase == v1alpha1.CSVPhaseReplacing
}

// Bystander reports whether the CSV's plan was seen to fail on another bundle.
func (c CSV) Bystander() bool { return c.Fault.FailedOn != "" && c.Fault.FailedOn != c.Name() }

// Plan is an InstallPlan.
type Plan struct {
	// Name is empty for a plan that OLM has yet to make.
	Name  string
	Phase v1alpha1.InstallPlanPhase
	// Bundles names its CSVs. If Partial is set it may have more, because the plan itself was not read.
	Bundles []string
	Partial bool
	// Picks is nil for a plan that was read from a cluster.
	Picks []solve.Pick
	// Fault is set for a plan that has failed, or whose last attempt has.
	Fault Fault
	// Installing is how long it had been in that phase when the cluster was read, or 0.
	Installing time.Duration

	// generation counts from 1 among the plans made since the cluster was read.
	generation int
}

// Waiting reports whether the plan waits for approval.
func (p *Plan) Waiting() bool { return p.Phase == v1alpha1.InstallPlanPhaseRequiresApproval }

// Failed reports whether the plan has failed. OLM does not try it again.
func (p *Plan) Failed() bool { return p.Phase == v1alpha1.InstallPlanPhaseFailed }

// Clone returns a state that can be changed without changing this one.
func (s *State) Clone() *State {
	clone := *s
	clone.Namespaces = slices.Clone(s.Namespaces)
	return &clone
}

func (s *State) find(namespace string) (int, bool) {
	return slices.BinarySearchFunc(s.Namespaces, namespace, func(ns *Namespace, name string) int { return strings.Compare(ns.Name, name) })
}

// Namespace returns the namespace with the given name, or nil.
func (s *State) Namespace(name string) *Namespace {
	if i, found := s.find(name); found {
		return s.Namespaces[i]
	}
	return nil
}

// Put adds a namespace, or replaces the one of the same name.
func (s *State) Put(ns *Namespace) {
	if i, found := s.find(ns.Name); found {
		s.Namespaces[i] = ns
	} else {
		s.Namespaces = slices.Insert(s.Namespaces, i, ns)
	}
}

// Edit replaces a namespace, which must exist, by a copy that the caller may change, and returns that.
func (s *State) Edit(name string) *Namespace {
	ns := *s.Namespace(name)
	ns.Subscriptions = slices.Clone(ns.Subscriptions)
	ns.Extensions = slices.Clone(ns.Extensions)
	ns.CSVs = slices.Clone(ns.CSVs)
	ns.Plans = slices.Clone(ns.Plans)
	s.Put(&ns)
	return &ns
}

// CatalogsSeenFrom returns the global CatalogSources and those of a namespace.
func (s *State) CatalogsSeenFrom(namespace string) []CatalogSource {
	return slices.DeleteFunc(slices.Clone(s.Catalogs), func(c CatalogSource) bool { return c.Namespace != "" && c.Namespace != namespace })
}

// first returns a pointer to the first item that matches, or nil.
func first[T any](items []T, matches func(*T) bool) *T {
	for i := range items {
		if matches(&items[i]) {
			return &items[i]
		}
	}
	return nil
}

// CSV returns the CSV with the given name, or nil.
func (ns *Namespace) CSV(name string) *CSV {
	return first(ns.CSVs, func(c *CSV) bool { return c.Bundle.Name == name })
}

// Successor returns the CSV that replaces another, or nil.
func (ns *Namespace) Successor(old *CSV) *CSV {
	name := old.Name()
	return first(ns.CSVs, func(c *CSV) bool { return c.Replaces == name && c.Name() != name })
}

// Predecessors returns the CSVs that one takes over from, nearest first.
func (ns *Namespace) Predecessors(csv *CSV) []*CSV {
	if csv.Replaces == "" {
		return nil
	}
	chain := []*CSV{csv}
	for old := ns.CSV(csv.Replaces); old != nil && !slices.Contains(chain, old); old = ns.CSV(old.Replaces) {
		chain = append(chain, old)
	}
	return chain[1:]
}

// Subscription returns the first Subscription to a package, or nil.
func (ns *Namespace) Subscription(pkg string) *Subscription {
	return first(ns.Subscriptions, func(s *Subscription) bool { return s.Package == pkg })
}

// SubscriptionOf returns the first Subscription that refers to a CSV, or nil.
func (ns *Namespace) SubscriptionOf(csv string) *Subscription {
	return first(ns.Subscriptions, func(s *Subscription) bool { return s.Installed == csv || s.Current == csv })
}

// Extension returns the extension for a package, or nil.
func (ns *Namespace) Extension(pkg string) *Extension {
	return first(ns.Extensions, func(e *Extension) bool { return e.Package == pkg })
}

// Bundles returns the bundle of every CSV and extension.
func (ns *Namespace) Bundles() []*catalog.Bundle {
	var bundles []*catalog.Bundle
	for _, csv := range ns.CSVs {
		bundles = append(bundles, csv.Bundle)
	}
	for _, e := range ns.Extensions {
		if e.Installed != nil {
			bundles = append(bundles, e.Installed)
		}
	}
	return bundles
}

// Manual reports whether the namespace's plans wait for approval. One Subscription is enough for that.
func (ns *Namespace) Manual() bool {
	return slices.ContainsFunc(ns.Subscriptions, func(s Subscription) bool { return s.Approval == cluster.Manual })
}

// CatalogsLoaded reports whether the catalog of every Subscription is at hand.
func (ns *Namespace) CatalogsLoaded() bool {
	return !slices.ContainsFunc(ns.Subscriptions, func(s Subscription) bool { return s.NotLoaded })
}
