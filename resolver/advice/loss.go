package advice

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Loss is something that a remedy deletes, resets or puts at risk, beyond the Subscriptions and CSVs that it names.
type Loss struct {
	Kind LossKind
	// Of and Names are set as the kind calls for.
	Of    string
	Names []string
}

// LossKind sorts losses. The comment of each says what Of and Names hold.
type LossKind int

// The kinds, in bands of rising gravity.
const (
	// What any upgrade does, which is no reason to prefer one remedy to another.
	LosesEditsToUpgrade LossKind = iota // ConfigMaps

	// Settings, which can be put back.
	LosesAutomaticUpgrades LossKind = 100 + iota // packages
	LosesOperatorsVeto                           // Of the CSV whose Upgradeable=False is overridden
	LosesVersionCheck                            // Of the CSV whose minKubeVersion is removed
	LosesVouchedEdges                            // Of the package that becomes SelfCertified
	LosesTargets                                 // Of the OperatorGroup; the CSVs that then watch something else
	LosesScope                                   // Of the OperatorGroup; its service account
	LosesConfig                                  // Of the Subscription; keys of its spec.config
	LosesController                              // Of the extension; the CRDs that are kept although its next release lacks them
	LosesPods                                    // Deployments

	// Objects, and time in which an operator does not run.
	LosesGroups         LossKind = 200 + iota // OperatorGroups
	LosesCatalog                              // Of the CatalogSource
	LosesClusterCatalog                       // Of the ClusterCatalog
	LosesUpgrades                             // Of the package whose CSV stays as an orphan
	LosesUptime                               // Of the package
	LosesOperator                             // Of the package that is uninstalled
	LosesDependency                           // Of the package; the CSVs that need it
	LosesNeighbourHold                        // packages that may be upgraded unseen

	// What people may have put into objects.
	LosesObjects     LossKind = 300 + iota // Of the package; KIND NAME of each, or none where they are not known
	LosesOwnership                         // Of the extension that adopts objects
	LosesNewerFields                       // Of the older release; the APIs' kinds

	// The data of custom resources.
	LosesUpgradePath    LossKind = 400 + iota // Of the release that is installed afresh; the one that has run
	LosesUnknownPath                          // the same, where the catalog is not at hand; Of is empty if OLM picks
	LosesExtensionCRDs                        // Of the extension that is deleted
	LosesUnseenFields                         // nothing
	LosesValidity                             // Of the CRD; the fields whose schema narrows
	LosesFields                               // Of the CRD; the fields that it drops
	LosesMigratedFields                       // Of the CRD; the versions that go
	LosesConversion                           // CRDs
)

// gravity is the band of a remedy's worst loss, or 0 if it has none.
func (r Remedy) gravity() int {
	worst := 0
	for _, loss := range r.Losses {
		worst = max(worst, int(loss.Kind)/100)
	}
	return worst
}

// risksData reports whether the worst loss is in the band of the data of custom resources.
func (r Remedy) risksData() bool { return r.gravity() >= int(LosesUpgradePath)/100 }

// A ledger gathers the losses of one remedy.
type ledger struct {
	*problem.Survey
	Remedy
	losses []Loss
}

func (l *ledger) add(kind LossKind, of string, names ...string) {
	names = group.Distinct(names)
	same := func(other Loss) bool { return other.Kind == kind && other.Of == of && slices.Equal(other.Names, names) }
	if !slices.ContainsFunc(l.losses, same) {
		l.losses = append(l.losses, Loss{kind, of, names})
	}
}

// lossesOf returns what a remedy loses, the gravest first. The survey is of the state before it.
func lossesOf(v *problem.Survey, r Remedy) []Loss {
	l := &ledger{Survey: v, Remedy: r}
	for _, edit := range r.Edits {
		l.addEdit(edit)
	}
	for _, ofPackage := range group.By(r.DeletedCSVs(), func(csv *lifecycle.CSV) string { return csv.Bundle.Package }) {
		l.addDeletion(ofPackage)
	}
	l.addApproval()
	if names := r.ConfigMapsAtRisk(); len(names) > 0 {
		l.add(LosesEditsToUpgrade, "", names...)
	}
	return l.sorted()
}

func (l *ledger) sorted() []Loss {
	slices.SortStableFunc(l.losses, func(a, b Loss) int { return int(b.Kind - a.Kind) })
	return l.losses
}

func (l *ledger) addEdit(edit Edit) {
	switch e := edit.(type) {
	case AllowUpgrade:
		if e.Override {
			l.add(LosesOperatorsVeto, e.CSV)
		}
	case RemoveMinKubeVersion:
		l.add(LosesVersionCheck, e.CSV)
	case SetGroup:
		if !e.Create {
			l.add(LosesTargets, e.Group.Name, csvNames(l.Survey.Namespace.CSVs)...)
		}
	case RemoveGroupAccount:
		l.add(LosesScope, e.Group.Name, e.Group.MissingServiceAccount)
	case RemoveConfig:
		l.add(LosesConfig, e.Subscription.ObjectName(), e.Keys...)
	case DeleteDeployments:
		l.add(LosesPods, "", e.Names...)
	case DeleteGroups:
		l.add(LosesGroups, "", e.Names()...)
	case DeleteCatalog:
		name, _ := e.Catalog.Object()
		l.add(LosesCatalog, name)
	case Unsubscribe:
		if e.LeavesOrphan {
			l.add(LosesUpgrades, e.Subscription.Package)
		}
	case MigrateCRD:
		l.add(LosesMigratedFields, e.CRD, e.Drop...)
	case ResetConversion:
		l.add(LosesConversion, "", e.CRD)
	case DeleteCSV:
		if pkg := e.CSV.Bundle.Package; e.Waiting != nil && e.CSV.Running() && l.freshInstall(pkg) == nil {
			l.add(LosesUnknownPath, "", e.CSV.Name())
		}
	case StartAgain:
		if last := e.Subscription.Installed; len(e.CSVs) == 0 && last != "" && last != e.At.Name {
			l.addFreshStart(e.At, last)
		}
	}
}

// ConfigMapsAtRisk names those that came with a bundle, where the remedy frees a namespace for
// automatic upgrades that may write them anew. It leaves out those that are deleted with their CSV.
func (r Remedy) ConfigMapsAtRisk() []string {
	after := r.After.Namespace(r.Namespace)
	if r.Problem == nil || !r.Problem.Blocks || after.Manual() {
		return nil
	}
	var names []string
	for _, csv := range r.Before.Namespace(r.Namespace).CSVs {
		pkg := csv.Bundle.Package
		pick := solve.Step{Picks: r.Installs}.Pick(pkg)
		mayUpgrade := pick != nil && pick.From != nil || !after.CatalogsLoaded() && after.Subscription(pkg) != nil
		for _, o := range csv.Owns {
			if o.Kind == "ConfigMap" && mayUpgrade && !r.DeletesCSV(csv.Name()) {
				names = append(names, o.Name)
			}
		}
	}
	return group.Distinct(names)
}

func csvNames(csvs []lifecycle.CSV) []string { return group.Map(csvs, lifecycle.CSV.Name) }

// addDeletion takes the CSVs of one package that the remedy deletes, oldest first.
func (l *ledger) addDeletion(csvs []*lifecycle.CSV) {
	pkg := csvs[0].Bundle.Package
	running := group.Filter(csvs, func(csv *lifecycle.CSV) bool { return csv.Running() })
	next := l.freshInstall(pkg)
	switch {
	case next == nil && slices.Contains(l.Uninstalled(), pkg):
		l.add(LosesOperator, pkg)
	case len(running) > 0:
		l.add(LosesUptime, pkg)
	}
	if dependents := l.dependentsOf(csvs); len(dependents) > 0 {
		l.add(LosesDependency, pkg, dependents...)
	}
	l.addOwned(csvs)
	if converted := l.convertedBy(csvs); len(converted) > 0 {
		l.add(LosesConversion, "", converted...)
	}
	if next != nil {
		l.addChangeOfRelease(csvs, running, next)
	}
}

// dependentsOf names the running CSVs, in any namespace, that need what one of some CSVs provides.
func (l *ledger) dependentsOf(csvs []*lifecycle.CSV) []string {
	var names []string
	for _, ns := range l.Before.Namespaces {
		needsOne := func(r *catalog.Requirement) bool {
			// A package is needed within a namespace, and an API across the cluster.
			inReach := ns.Name == l.Remedy.Namespace || r.API != (catalog.API{})
			return inReach && r.Invalid == nil && slices.ContainsFunc(csvs, func(csv *lifecycle.CSV) bool { return r.Passes(csv.Bundle) })
		}
		for _, other := range ns.CSVs {
			if other.Running() && other.Bundle.Package != csvs[0].Bundle.Package && slices.ContainsFunc(other.Bundle.Requirements, needsOne) {
				names = append(names, other.Name())
			}
		}
	}
	return names
}

func (l *ledger) addOwned(csvs []*lifecycle.CSV) {
	var owned []string
	for _, csv := range csvs {
		if csv.Owns == nil {
			l.add(LosesObjects, csv.Bundle.Package)
			return
		}
		owned = append(owned, group.Map(csv.Owns, func(o cluster.Object) string { return o.Kind + " " + o.Name })...)
	}
	if len(owned) > 0 {
		l.add(LosesObjects, csvs[0].Bundle.Package, owned...)
	}
}

// convertedBy names the CRDs whose conversion webhook goes with some CSVs.
func (l *ledger) convertedBy(csvs []*lifecycle.CSV) []string {
	var names []string
	for _, csv := range csvs {
		names = append(names, csv.Converts...)
		for _, api := range csv.Bundle.APIs {
			if crd := l.Before.CRDOf(api); crd != nil && crd.Conversion != nil && crd.Conversion.Namespace == l.Remedy.Namespace {
				names = append(names, crd.Name)
			}
		}
	}
	return names
}

// freshInstall returns the release of a package that OLM installs in place of its deleted CSVs, or nil.
func (l *ledger) freshInstall(pkg string) *catalog.Bundle {
	for _, edit := range l.Edits {
		if _, b := reinstalls(edit); b != nil && b.Package == pkg {
			return b
		}
	}
	if pick := (solve.Step{Picks: l.Installs}).Pick(pkg); pick != nil && pick.Action == solve.Install {
		return pick.Bundle
	}
	return nil
}

// addChangeOfRelease adds what it risks to install the next release afresh where some CSVs have been.
func (l *ledger) addChangeOfRelease(csvs, running []*lifecycle.CSV, next *catalog.Bundle) {
	wasThere := slices.ContainsFunc(csvs, func(csv *lifecycle.CSV) bool { return csv.Name() == next.Name })
	if len(running) > 0 && !wasThere {
		if last := running[len(running)-1].Bundle; !l.hasEdge(last, next) {
			l.addFreshStart(next, last.Name)
		}
	}
	// OLM has applied the CRDs of the newest CSV, even if that has never run.
	if newest := csvs[len(csvs)-1].Bundle; newest.NewerThan(next) {
		if kinds := l.narrowerKinds(newest, next); len(kinds) > 0 {
			l.add(LosesNewerFields, next.Name, kinds...)
		}
	}
}

// addFreshStart is for a release that is installed in place of another, with no upgrade between them.
func (l *ledger) addFreshStart(next *catalog.Bundle, last string) {
	if sub := l.Survey.Namespace.Subscription(next.Package); sub != nil && sub.NotLoaded {
		l.add(LosesUnknownPath, next.Name, last)
	} else {
		l.add(LosesUpgradePath, next.Name, last)
	}
}

func (l *ledger) hasEdge(from, to *catalog.Bundle) bool {
	return slices.ContainsFunc(l.Orders(index.Selection{Package: to.Package}), func(order *index.Order) bool {
		entry := order.Entry(to.Name)
		return entry != nil && entry.EdgeFrom(from) != ""
	})
}

// narrowerKinds names the kinds whose CRD in an older release may lack fields that a newer one has.
func (l *ledger) narrowerKinds(newer, older *catalog.Bundle) []string {
	if !fit.HasManifests(newer) || !fit.HasManifests(older) {
		return group.Map(older.APIs, func(api catalog.API) string { return api.Kind })
	}
	var kinds []string
	for _, from := range l.Library.CRDs(newer) {
		for _, to := range l.Library.CRDs(older) {
			if from.Name == to.Name && len(l.Library.Narrowings(from, to)) > 0 {
				kinds = append(kinds, to.Kind)
			}
		}
	}
	return kinds
}

// addApproval adds what follows from the one InstallPlan that all Subscriptions of a namespace share.
func (l *ledger) addApproval() {
	before, after := l.Survey.Namespace, l.After.Namespace(l.Remedy.Namespace)
	onCluster := group.Filter(after.Subscriptions, func(sub lifecycle.Subscription) bool { return !sub.Typed && before.Subscription(sub.Package) != nil })
	packages := group.Map(onCluster, func(sub lifecycle.Subscription) string { return sub.Package })
	if len(packages) == 0 || !after.Manual() {
		return
	}
	if !before.Manual() {
		l.add(LosesAutomaticUpgrades, "", packages...)
	}
	neighbours := group.Filter(packages, func(pkg string) bool { return l.freshInstall(pkg) == nil })
	if !after.CatalogsLoaded() && len(neighbours) > 0 && len(neighbours) < len(packages) {
		l.add(LosesNeighbourHold, "", neighbours...)
	}
}
