package collect

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmsim/olmsim/resolver/cluster"
)

type operatorGroup struct {
	Object
	Spec struct {
		TargetNamespaces []string             `json:"targetNamespaces"`
		Selector         metav1.LabelSelector `json:"selector"`
		UpgradeStrategy  string               `json:"upgradeStrategy"`
		ServiceAccount   string               `json:"serviceAccountName"`
	} `json:"spec"`
	Status struct {
		Namespaces []string    `json:"namespaces"`
		Conditions []condition `json:"conditions"`
	} `json:"status"`
}

func (s *Snapshot) addOperatorGroups(p *cluster.Profile) {
	for _, g := range s.operatorGroups.sorted() {
		entry := cluster.OperatorGroup{
			Name:              g.Metadata.Name,
			Namespace:         g.Metadata.Namespace,
			UnsafeFailForward: g.Spec.UpgradeStrategy == "TechPreviewUnsafeFailForward",
			ManagedBy:         s.managerOf(operatorGroupKind, g.Metadata),
		}
		if slices.ContainsFunc(g.Status.Conditions, func(c condition) bool { return c.Reason == "ServiceAccountNotFound" && c.Status == "True" }) {
			entry.MissingServiceAccount = g.Spec.ServiceAccount
		}
		targets := g.Spec.TargetNamespaces
		hasSelector := len(g.Spec.Selector.MatchLabels)+len(g.Spec.Selector.MatchExpressions) > 0
		if len(targets) == 0 && hasSelector {
			targets = g.Status.Namespaces
			entry.SelectsNothing = len(targets) == 0
		}
		if entry.SelectsNothing {
			s.gapf("the OperatorGroup of namespace %s selects no namespace yet, so install modes are not checked there", entry.Namespace)
		}
		entry.Targets = slices.DeleteFunc(sortedSet(targets), func(name string) bool { return name == metav1.NamespaceAll })
		p.OperatorGroups = append(p.OperatorGroups, entry)
	}
}
