package collect

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

type subscription struct {
	Object
	Spec struct {
		Package         string           `json:"name"`
		Channel         string           `json:"channel"`
		Source          string           `json:"source"`
		SourceNamespace string           `json:"sourceNamespace"`
		Approval        cluster.Approval `json:"installPlanApproval"`
		StartingCSV     string           `json:"startingCSV"`
	} `json:"spec"`
	Status struct {
		InstalledCSV string `json:"installedCSV"`
	} `json:"status"`
}

type catalogSource struct {
	Object
	Spec struct {
		Image    string `json:"image"`
		Priority int    `json:"priority"`
	} `json:"spec"`
}

type operatorGroup struct {
	Object
	Spec struct {
		TargetNamespaces []string              `json:"targetNamespaces"`
		Selector         *metav1.LabelSelector `json:"selector"`
	} `json:"spec"`
	Status struct {
		Namespaces []string `json:"namespaces"`
	} `json:"status"`
}

// addSubscriptions adds the subscriptions and their catalogs.
func (s *Snapshot) addSubscriptions(p *cluster.Profile) {
	// OLM's global namespace is a flag of its own process. These are its usual values, and a
	// namespace that another one subscribes to must be it.
	global := map[string]bool{"olm": true, "openshift-marketplace": true}
	for _, sub := range s.subscriptions {
		if sub.Spec.SourceNamespace != sub.Metadata.Namespace {
			global[sub.Spec.SourceNamespace] = true
		}
	}
	// A profile knows a catalog by name alone, so namesakes get their namespace added.
	namesakes := map[string]int{}
	for k := range s.catalogSources {
		namesakes[k.name]++
	}
	nameOf := func(name, namespace string) string {
		if namesakes[name] > 1 {
			return name + "." + namespace
		}
		return name
	}
	for _, source := range s.catalogSources.sorted() {
		m := source.Metadata
		c := cluster.Catalog{Name: nameOf(m.Name, m.Namespace), Image: source.Spec.Image, Priority: source.Spec.Priority}
		if !global[m.Namespace] {
			c.Namespace = m.Namespace
		}
		p.Catalogs = append(p.Catalogs, c)
	}
	for _, sub := range s.subscriptions.sorted() {
		spec := sub.Spec
		entry := cluster.Subscription{Package: spec.Package, Channel: spec.Channel, Namespace: sub.Metadata.Namespace,
			Catalog: nameOf(spec.Source, spec.SourceNamespace), Approval: spec.Approval, StartingCSV: spec.StartingCSV}
		if sub.Metadata.Name != spec.Package {
			entry.Name = sub.Metadata.Name
		}
		p.Subscriptions = append(p.Subscriptions, entry)
	}
}

func (s *Snapshot) addOperatorGroups(p *cluster.Profile) {
	for _, groups := range group.By(s.operatorGroups.sorted(), func(g operatorGroup) string { return g.Metadata.Namespace }) {
		g, namespace := groups[0], groups[0].Metadata.Namespace
		targets := g.Spec.TargetNamespaces
		if len(targets) == 0 && g.selects() {
			targets = g.Status.Namespaces
		}
		switch {
		case len(groups) > 1:
			s.gapf("namespace %s has %d OperatorGroups, so OLM installs nothing there; olmsim answers as if it had one that suits", namespace, len(groups))
		case len(targets) == 0 && g.selects():
			s.gapf("the OperatorGroup of namespace %s selects no namespace yet, so install modes are not checked there", namespace)
		default:
			targets = slices.DeleteFunc(slices.Sorted(slices.Values(targets)), func(name string) bool { return name == "" })
			p.OperatorGroups = append(p.OperatorGroups, cluster.OperatorGroup{Namespace: namespace, Targets: slices.Compact(targets)})
		}
	}
}

// selects reports whether the group has a selector that narrows anything down.
func (g operatorGroup) selects() bool {
	selector := g.Spec.Selector
	return selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) > 0
}
