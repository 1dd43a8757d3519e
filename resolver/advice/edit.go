package advice

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Edit is something that a person can do. Each names its target, within the namespace of its remedy.
type Edit interface {
	apply(t target)
	harm() harm
}

// A target is the state that an edit changes, and the namespace that it is about.
type target struct {
	*lifecycle.Engine
	state     *lifecycle.State
	namespace string
	// pkg is that of the extension, under OLM v1.
	pkg string
}

func (t target) edit() *lifecycle.Namespace { return t.state.Edit(t.namespace) }

// subscription returns a Subscription that may be changed. It is a stand-in if an earlier edit has deleted that.
func (t target) subscription(which lifecycle.Subscription) *lifecycle.Subscription {
	ns := t.edit()
	if i := slices.IndexFunc(ns.Subscriptions, sameAs(which)); i >= 0 {
		return &ns.Subscriptions[i]
	}
	return &which
}

func sameAs(which lifecycle.Subscription) func(lifecycle.Subscription) bool {
	return func(s lifecycle.Subscription) bool {
		// Subscriptions that were only described may share a package, and have no names.
		return s.Package == which.Package && s.Name == which.Name && (s.Name != "" || s.Catalog == which.Catalog && s.Channel == which.Channel)
	}
}

func (t target) mend(csv string, cause lifecycle.Cause) {
	if found := t.edit().CSV(csv); found != nil {
		found.Mend(cause)
	}
}

// harm ranks edits, least harmful first. It guides the search, and orders remedies whose losses are alike.
type harm int

const (
	harmless        harm = iota // waits, or adds something
	changesSettings             // changes an object, or deletes one that OLM makes again
	deletesSettings             // deletes an OperatorGroup or a CatalogSource
	stopsOperator               // deletes a CSV, for a while or for good
	endsUpgrades                // deletes a Subscription for good
)

// Wait lets an install that is under way finish.
type Wait struct{ CSV string }

func (Wait) harm() harm       { return harmless }
func (e Wait) apply(t target) { t.mend(e.CSV, lifecycle.UnderWay) }

// Wake has OLM resolve the namespace again.
type Wake struct{ Subscription lifecycle.Subscription }

func (Wake) harm() harm     { return harmless }
func (Wake) apply(t target) { t.state.Wake(t.namespace) }

// UpgradeCluster moves the cluster to a later version.
type UpgradeCluster struct{ To *cluster.Cluster }

func (UpgradeCluster) harm() harm       { return harmless }
func (e UpgradeCluster) apply(t target) { t.UpgradeCluster(t.state, e.To) }

// ProvideAPIs installs CRDs, or whatever else serves some APIs.
type ProvideAPIs struct{ Needs []lifecycle.Need }

func (ProvideAPIs) harm() harm       { return harmless }
func (e ProvideAPIs) apply(t target) { t.state.Provide(e.Needs) }

// RepairPod finds out why a CSV's pod is not available, and mends that.
type RepairPod struct {
	CSV         string
	Deployments []string
}

func (RepairPod) harm() harm { return harmless }

func (e RepairPod) apply(t target) {
	t.mend(e.CSV, lifecycle.PodUnavailable)
	t.mend(e.CSV, lifecycle.PodRefused)
}

// Admit has an admission policy, an admission webhook or a quota admit what it has refused of a CSV.
type Admit struct{ CSV lifecycle.CSV }

func (Admit) harm() harm       { return harmless }
func (e Admit) apply(t target) { t.state.Lift(t.namespace, e.CSV.Bundle.Package) }

// UnblockPlan finds out what an InstallPlan runs into, and mends that.
type UnblockPlan struct{ Plan *lifecycle.Plan }

func (UnblockPlan) harm() harm       { return harmless }
func (e UnblockPlan) apply(t target) { t.state.Unblock(t.namespace, e.Plan) }

// MendResources changes the custom resources that are an obstacle to a release, so that they fit its schema.
type MendResources struct {
	Obstacle fit.Obstacle
	For      *catalog.Bundle
}

func (MendResources) harm() harm       { return changesSettings }
func (e MendResources) apply(t target) { t.state.Resources = t.state.Resources.Without(e.Obstacle) }

// RemoveConfig takes keys out of a Subscription's spec.config. With none, it takes all of that.
type RemoveConfig struct {
	Subscription lifecycle.Subscription
	Keys         []string
}

func (RemoveConfig) harm() harm       { return changesSettings }
func (e RemoveConfig) apply(t target) { t.state.Lift(t.namespace, e.Subscription.Package) }

// ResetConversion ends the calls of a CRD to a conversion webhook that nothing serves.
type ResetConversion struct{ CRD string }

func (ResetConversion) harm() harm       { return changesSettings }
func (e ResetConversion) apply(t target) { t.state.ResetConversion(e.CRD) }

// AllowUpgrade ends an OperatorCondition's Upgradeable=False: by an override, or by waiting for the operator.
type AllowUpgrade struct {
	CSV, Successor string
	Override       bool
}

func (e AllowUpgrade) harm() harm {
	if e.Override {
		return changesSettings
	}
	return harmless
}

func (e AllowUpgrade) apply(t target) {
	t.edit().CSV(e.CSV).NotUpgradeable = nil
	t.mend(e.Successor, lifecycle.NotUpgradeable)
}

// DeleteDeployments lets OLM create Deployments anew, with the selectors of a CSV.
type DeleteDeployments struct {
	CSV   string
	Names []string
}

func (DeleteDeployments) harm() harm       { return changesSettings }
func (e DeleteDeployments) apply(t target) { t.mend(e.CSV, lifecycle.SelectorChanged) }

// RemoveMinKubeVersion edits a CSV on the cluster.
type RemoveMinKubeVersion struct{ CSV string }

func (RemoveMinKubeVersion) harm() harm { return changesSettings }

func (e RemoveMinKubeVersion) apply(t target) {
	csv := t.edit().CSV(e.CSV)
	csv.Mend(lifecycle.KubeVersion)
	csv.Excused = append(slices.Clip(csv.Excused), lifecycle.KubeVersion)
}

// RemoveReplaces edits a CSV on the cluster whose spec.replaces names a copy.
type RemoveReplaces struct {
	CSV string
	// Afterwards is set where it must wait for what OLM does after the other edits: delete the CSV
	// whose place the copy takes, or install this one afresh.
	Afterwards bool
}

func (RemoveReplaces) harm() harm       { return changesSettings }
func (e RemoveReplaces) apply(t target) { t.edit().CSV(e.CSV).Replaces = "" }

// MigrateCRD takes versions out of a CRD's status.storedVersions.
type MigrateCRD struct {
	lifecycle.Migration
	For *catalog.Bundle
}

func (MigrateCRD) harm() harm       { return changesSettings }
func (e MigrateCRD) apply(t target) { t.state.Migrate(e.Migration) }

// SetGroup gives the namespace one OperatorGroup with the given targets: it creates that, or changes the one that exists.
type SetGroup struct {
	Group  cluster.OperatorGroup
	Create bool
	// Elsewhere is set where the targets stand for other namespaces, which only a person can name.
	Elsewhere bool
}

func (e SetGroup) harm() harm {
	if e.Create {
		return harmless
	}
	return changesSettings
}

func (e SetGroup) apply(t target) { t.state.SetGroups(t.namespace, []cluster.OperatorGroup{e.Group}) }

// EndFailForward gives the namespace's OperatorGroup the default upgrade strategy.
type EndFailForward struct{ Group cluster.OperatorGroup }

func (EndFailForward) harm() harm { return changesSettings }

func (e EndFailForward) apply(t target) {
	e.Group.UnsafeFailForward = false
	t.edit().Groups = []cluster.OperatorGroup{e.Group}
}

// CreateGroupAccount creates the service account that an OperatorGroup names.
type CreateGroupAccount struct{ Group cluster.OperatorGroup }

func (CreateGroupAccount) harm() harm { return harmless }

func (e CreateGroupAccount) apply(t target) {
	e.Group.MissingServiceAccount = ""
	t.state.SetGroups(t.namespace, []cluster.OperatorGroup{e.Group})
}

// RemoveGroupAccount has OLM install with its own rights, and not with those of an OperatorGroup's service account.
type RemoveGroupAccount struct{ Group cluster.OperatorGroup }

func (RemoveGroupAccount) harm() harm       { return changesSettings }
func (e RemoveGroupAccount) apply(t target) { CreateGroupAccount(e).apply(t) }

// DeleteGroups leaves one OperatorGroup of several.
type DeleteGroups struct {
	Keep   cluster.OperatorGroup
	Delete []cluster.OperatorGroup
}

// Names returns those of the groups that are deleted.
func (e DeleteGroups) Names() []string {
	return group.Map(e.Delete, func(g cluster.OperatorGroup) string { return g.Name })
}

func (DeleteGroups) harm() harm { return deletesSettings }

func (e DeleteGroups) apply(t target) {
	t.state.SetGroups(t.namespace, []cluster.OperatorGroup{e.Keep})
}

// RepairCatalog makes a CatalogSource reachable again.
type RepairCatalog struct{ Catalog cluster.Catalog }

func (RepairCatalog) harm() harm { return harmless }

func (e RepairCatalog) apply(t target) {
	t.state.Catalogs = group.Map(t.state.Catalogs, func(c lifecycle.CatalogSource) lifecycle.CatalogSource {
		c.Unreachable = c.Unreachable && c.Catalog != e.Catalog
		return c
	})
}

// DeleteCatalog deletes a CatalogSource that no known Subscription uses.
type DeleteCatalog struct{ Catalog cluster.Catalog }

func (DeleteCatalog) harm() harm { return deletesSettings }

func (e DeleteCatalog) apply(t target) {
	t.state.Catalogs = group.Filter(t.state.Catalogs, func(c lifecycle.CatalogSource) bool { return c.Catalog != e.Catalog })
}

// CreateCatalog creates the CatalogSource that a Subscription names.
type CreateCatalog struct{ Subscription lifecycle.Subscription }

func (CreateCatalog) harm() harm       { return changesSettings }
func (e CreateCatalog) apply(t target) { t.subscription(e.Subscription).SourceMissing = false }

// RetryUnpack deletes the Job that has failed to unpack a bundle.
type RetryUnpack struct{ Subscription lifecycle.Subscription }

func (RetryUnpack) harm() harm { return changesSettings }

func (RetryUnpack) apply(t target) {
	ns := t.edit()
	for i := range ns.Subscriptions {
		ns.Subscriptions[i].Reported = nil
	}
}

// DeletePlan deletes an InstallPlan, so that OLM makes the one that is due.
type DeletePlan struct{ Plan *lifecycle.Plan }

func (DeletePlan) harm() harm       { return changesSettings }
func (e DeletePlan) apply(t target) { t.state.DeletePlan(t.namespace, e.Plan) }

// ApprovePlan approves a waiting plan that holds the successor of a CSV that has not succeeded.
type ApprovePlan struct {
	Plan      *lifecycle.Plan
	Successor solve.Pick
}

func (ApprovePlan) harm() harm { return harmless }

func (e ApprovePlan) apply(t target) {
	picks := t.Next(t.state, t.namespace, true).Installs
	if len(picks) == 0 { // The catalogs were not given.
		picks = []solve.Pick{e.Successor}
	}
	t.Install(t.state, t.namespace, picks)
}

// Resubscribe changes where a Subscription draws from.
type Resubscribe struct {
	Subscription lifecycle.Subscription
	// Catalog is the CatalogSource, whose Name is that of the loaded catalog if there is one.
	Catalog              cluster.Catalog
	Channel, StartingCSV string
	// Strands is set where no edge leads on from the installed bundle in that channel.
	Strands bool
	// Onward has the later changes of channel by which that bundle gets further.
	Onward []index.Change
}

func (Resubscribe) harm() harm { return changesSettings }

// MovesCatalog reports whether the Subscription gets another CatalogSource.
func (e Resubscribe) MovesCatalog() bool {
	return e.Catalog.Name != e.Subscription.Catalog || e.Subscription.SourceMissing
}

func (e Resubscribe) apply(t target) {
	sub := t.subscription(e.Subscription)
	if e.MovesCatalog() || e.Channel != sub.Channel {
		sub.Offered, sub.Head = nil, nil
	}
	sub.Channel, sub.StartingCSV = e.Channel, e.StartingCSV
	if e.MovesCatalog() {
		sub.Catalog, sub.SourceMissing = e.Catalog.Name, false
		sub.NotLoaded = t.Catalog(sub.Catalog) == nil
	}
}

// ChooseChannel moves a Subscription to a channel that only a person can name, since the catalog is not at hand.
type ChooseChannel struct{ Subscription lifecycle.Subscription }

func (ChooseChannel) harm() harm     { return changesSettings }
func (ChooseChannel) apply(t target) { t.state.Wake(t.namespace) }

// Subscribe creates a Subscription.
type Subscribe struct{ Subscription lifecycle.Subscription }

func (Subscribe) harm() harm { return harmless }

func (e Subscribe) apply(t target) {
	ns := t.edit()
	ns.Subscriptions = append(ns.Subscriptions, e.Subscription)
}

// DeleteCSV deletes a CSV.
type DeleteCSV struct {
	CSV lifecycle.CSV
	// Waiting is the Subscription that then installs the package afresh, or nil.
	Waiting *lifecycle.Subscription
	// ComeBack sets that Subscription's startingCSV first, so that the same release is installed.
	ComeBack bool
	// GivesWay is set where another release takes over.
	GivesWay bool
}

func (DeleteCSV) harm() harm { return stopsOperator }

func (e DeleteCSV) apply(t target) {
	if e.ComeBack {
		t.subscription(*e.Waiting).StartingCSV = e.CSV.Name()
	}
	t.state.DeleteCSV(t.namespace, e.CSV.Name())
}

// StartAgain makes a Subscription anew, deletes its package's CSVs, and has OLM install one release afresh.
type StartAgain struct {
	Subscription lifecycle.Subscription
	CSVs         []string
	// At is the startingCSV.
	At *catalog.Bundle
	// Avoid is the release that has failed, if that is not At. The Subscription then gets Manual approval.
	Avoid string
	// Name is that of the new Subscription. Channel is empty if it keeps the old one's.
	Name, Channel string
	// Anew is set where a release that runs is given up for a newer one, to which no edge leads.
	Anew bool
}

// Renewed returns the Subscription as it is made anew, but under its old name.
func (e StartAgain) Renewed() lifecycle.Subscription {
	sub := e.Subscription
	sub.Channel, sub.StartingCSV = cmp.Or(e.Channel, sub.Channel), e.At.Name
	return sub
}

func (StartAgain) harm() harm { return stopsOperator }

func (e StartAgain) apply(t target) {
	for _, name := range e.CSVs {
		t.state.DeleteCSV(t.namespace, name)
	}
	t.state.AssumeOnlyVersionsOf(e.At)
	sub := t.subscription(e.Subscription)
	sub.Channel, sub.StartingCSV = cmp.Or(e.Channel, sub.Channel), e.At.Name
	sub.Current, sub.Installed, sub.Plan, sub.Status = "", "", nil, nil
	if e.Avoid != "" {
		sub.Approval = cluster.Manual
	}
}

// Unsubscribe deletes a Subscription, and the CSVs that it has installed.
type Unsubscribe struct {
	Subscription lifecycle.Subscription
	CSVs         []string
	// LeavesOrphan is set where a CSV of the package stays.
	LeavesOrphan bool
}

func (Unsubscribe) harm() harm { return endsUpgrades }

func (e Unsubscribe) apply(t target) {
	ns := t.edit()
	if i := slices.IndexFunc(ns.Subscriptions, sameAs(e.Subscription)); i >= 0 {
		ns.Subscriptions = slices.Delete(ns.Subscriptions, i, i+1)
	}
	for _, name := range e.CSVs {
		t.state.DeleteCSV(t.namespace, name)
	}
}
