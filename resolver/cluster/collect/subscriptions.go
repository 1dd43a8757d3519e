package collect

import (
	"reflect"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

type subscription struct {
	Object
	Spec   subscriptionSpec    `json:"spec"`
	Status *subscriptionStatus `json:"status"`
}

type subscriptionSpec struct {
	Package         string           `json:"name"`
	Channel         document.Text    `json:"channel"`
	Source          string           `json:"source"`
	SourceNamespace string           `json:"sourceNamespace"`
	Approval        cluster.Approval `json:"installPlanApproval"`
	StartingCSV     string           `json:"startingCSV"`
	// configKeys are those of spec.config that have a value.
	configKeys []string
}

type subscriptionStatus struct {
	State        v1alpha1.SubscriptionState `json:"state"`
	CurrentCSV   string                     `json:"currentCSV"`
	InstalledCSV string                     `json:"installedCSV"`
	InstallPlan  reference                  `json:"installPlanRef"`
	Conditions   []condition                `json:"conditions"`
	// CatalogHealth has every CatalogSource that the namespace sees.
	CatalogHealth []struct {
		Source reference `json:"catalogSourceRef"`
	} `json:"catalogHealth"`
}

type reference struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

func (s *Snapshot) readSubscription(v document.Value) error {
	if textOf(v.Field("spec").Field("name")) == "" {
		return unreadable{v.Errorf("a Subscription names no package in spec.name: is it a patch?")}
	}
	sub, err := decodeObject[subscription](v)
	if err != nil {
		return err
	}
	for _, field := range v.Field("spec").Field("config").Fields() {
		if !field.IsNull() && string(field.JSON()) != "{}" {
			sub.Spec.configKeys = append(sub.Spec.configKeys, field.Key)
		}
	}
	// A repository may hold the manifests of several clusters.
	first, found := s.subscriptions[sub.Metadata.key()]
	bothManifests := found && first.Metadata.ResourceVersion == "" && sub.Metadata.ResourceVersion == ""
	if bothManifests && !reflect.DeepEqual(first.Spec, sub.Spec) {
		s.passOverInDoubt(mayAddOperators, v.File, sub.errorf("the Subscription %s, which %s:%d has with another spec", sub.Metadata.Name, first.file, first.line))
	}
	keepNewest(&s.subscriptions, sub)
	return nil
}

func (sub subscription) status() subscriptionStatus {
	if sub.Status == nil {
		return subscriptionStatus{}
	}
	return *sub.Status
}

func (sub subscription) source() key { return key{sub.Spec.SourceNamespace, sub.Spec.Source} }

// namedCSVs returns the installed CSV and the current one, which OLM may not have created yet.
func (sub subscription) namedCSVs() []key {
	var named []key
	for _, name := range group.Distinct([]string{sub.status().InstalledCSV, sub.status().CurrentCSV}) {
		if name != "" {
			named = append(named, key{sub.Metadata.Namespace, name})
		}
	}
	return named
}

// lostItsCSV reports whether OLM has noticed that the installed CSV was deleted.
func (sub subscription) lostItsCSV() bool {
	status := sub.status()
	return status.State == v1alpha1.SubscriptionStateUpgradePending && status.InstalledCSV == status.CurrentCSV
}

func (sub subscription) has(conditionType v1alpha1.SubscriptionConditionType) bool {
	c, _ := findCondition(sub.status().Conditions, string(conditionType))
	return c.Status == "True"
}

// isOnCluster tells a Subscription that was read from a cluster from a manifest. Some tools write
// an empty status into manifests, so that counts only beside other objects from a cluster.
func (s *Snapshot) isOnCluster(sub subscription) bool {
	return sub.Metadata.ResourceVersion != "" || sub.Status != nil && len(s.seen) > 0
}

func (s *Snapshot) addSubscriptions(p *cluster.Profile) {
	for _, sub := range s.subscriptions.sorted() {
		entry := cluster.Subscription{
			Package:     sub.Spec.Package,
			Channel:     string(sub.Spec.Channel),
			Namespace:   sub.Metadata.Namespace,
			Catalog:     s.catalogName(sub.source()),
			Approval:    sub.Spec.Approval,
			StartingCSV: sub.Spec.StartingCSV,
			Config:      sortedSet(sub.Spec.configKeys),
			Status:      s.statusEntry(sub),
			ManagedBy:   s.managerOf(subscriptionKind, sub.Metadata),
		}
		if sub.Metadata.Name != sub.Spec.Package {
			entry.Name = sub.Metadata.Name
		}
		if !s.catalogSources.has(sub.source()) {
			entry.SourceNamespace = sub.Spec.SourceNamespace
		}
		s.check(sub.Object, cluster.Profile{Subscriptions: []cluster.Subscription{entry}})
		p.Subscriptions = append(p.Subscriptions, entry)
	}
}

var failureTypes = []v1alpha1.SubscriptionConditionType{
	v1alpha1.SubscriptionCatalogSourcesUnhealthy,
	v1alpha1.SubscriptionResolutionFailed,
	v1alpha1.SubscriptionBundleUnpackFailed,
	v1alpha1.SubscriptionInstallPlanMissing,
	v1alpha1.SubscriptionInstallPlanFailed,
}

// statusEntry returns nil for a manifest, and where all is well.
func (s *Snapshot) statusEntry(sub subscription) *cluster.SubscriptionStatus {
	if !s.isOnCluster(sub) {
		return nil
	}
	status := sub.status()
	entry := &cluster.SubscriptionStatus{
		State:        status.State,
		CurrentCSV:   status.CurrentCSV,
		InstalledCSV: status.InstalledCSV,
		InstallPlan:  status.InstallPlan.Name,
		Unpacking:    sub.has(v1alpha1.SubscriptionBundleUnpacking),
	}
	for _, c := range status.Conditions {
		if c.Status == "True" && slices.Contains(failureTypes, v1alpha1.SubscriptionConditionType(c.Type)) {
			entry.Failures = append(entry.Failures, cluster.Condition{Type: c.Type, Reason: c.Reason, Message: c.Message})
		}
	}
	atLatest := status.State == v1alpha1.SubscriptionStateAtLatest || status.State == ""
	running := len(sub.namedCSVs()) == 1 && s.csvs[key{sub.Metadata.Namespace, status.InstalledCSV}].succeeded()
	if atLatest && running && !entry.Unpacking && entry.Failures == nil {
		return nil
	}
	entry.Offer = s.offerTo(sub)
	return entry
}
