package olmtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmsim/olmsim/scenarios/story"
)

// Player plays the actions of a story on the cluster.
type Player struct {
	*Cluster
	t          testing.TB
	namespaces []string
	// resources has the custom resources that were created, each with its name.
	resources []story.CreateResource
}

// NewPlayer creates the namespaces, and returns a player for actions in them.
func (c *Cluster) NewPlayer(t testing.TB, namespaces ...string) *Player {
	c.CreateNamespaces(t, namespaces...)
	return &Player{Cluster: c, t: t, namespaces: namespaces}
}

// Play makes the change, and lets OLM settle.
func (p *Player) Play(action story.Action) {
	p.apply(action)
	p.Settle(p.t, p.namespaces...)
}

func (p *Player) apply(action story.Action) {
	namespace := action.Where()
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: namespace, Name: name} }
	switch a := action.(type) {
	case story.SetGroup:
		group := &operatorsv1.OperatorGroup{ObjectMeta: named(a.Name)}
		p.put(p.t, group, func() {
			group.Spec.TargetNamespaces, group.Spec.UpgradeStrategy = a.Targets, operatorsv1.UpgradeStrategyDefault
			if a.UnsafeFailForward {
				group.Spec.UpgradeStrategy = operatorsv1.UpgradeStrategyUnsafeFailForward
			}
		})
	case story.DeleteGroup:
		p.delete(&operatorsv1.OperatorGroup{ObjectMeta: named(a.Name)})
	case story.Publish:
		p.Publish(p.t, namespace, story.CatalogName, a.Catalog.FBC())
	case story.AddUnreachableCatalog:
		p.PublishUnreachable(p.t, namespace, a.Name)
	case story.DeleteCatalog:
		p.delete(&v1alpha1.CatalogSource{ObjectMeta: named(a.Name)})
	case story.Subscribe:
		p.subscribe(a)
	case story.Unsubscribe:
		p.delete(&v1alpha1.Subscription{ObjectMeta: named(a.Name)})
	case story.ChangeChannel:
		p.patch(&v1alpha1.Subscription{ObjectMeta: named(a.Name)}, `{"spec":{"channel":"`+a.Channel+`"}}`)
	case story.Approve:
		p.approve(namespace)
	case story.DeleteWaitingPlans:
		for _, plan := range p.waitingPlans(namespace) {
			p.delete(&plan)
		}
	case story.DeleteCSV:
		if csvs := p.csvsOf(namespace, a.Package); len(csvs) > 0 {
			p.delete(&csvs[0])
		}
	case story.DeleteDeployment:
		p.delete(&appsv1.Deployment{ObjectMeta: named(a.Package)})
	case story.SetUpgradeable:
		p.setUpgradeable(a)
	case story.CreateCRD:
		p.createCRD(a.CRD.Manifest())
	case story.CreateResource:
		p.createResource(a)
	case story.EditSettings:
		p.patch(&corev1.ConfigMap{ObjectMeta: named(story.SettingsName(a.Package))}, fmt.Sprintf(`{"data":{%q:%q}}`, story.Setting, story.OwnValue))
	case story.Configure:
		p.configure(a)
	case story.AddPolicy:
		p.addPolicy(a)
	default:
		p.t.Fatalf("no way to play %T", action)
	}
}

func (p *Player) delete(object client.Object) {
	check(p.t, client.IgnoreNotFound(p.Client.Delete(p.t.Context(), object)))
}

func (p *Player) patch(object client.Object, merge string) {
	check(p.t, client.IgnoreNotFound(p.Client.Patch(p.t.Context(), object, client.RawPatch(client.Merge.Type(), []byte(merge)))))
}

func (p *Player) subscribe(a story.Subscribe) {
	spec := &v1alpha1.SubscriptionSpec{
		CatalogSource: story.CatalogName, CatalogSourceNamespace: a.Where(),
		Package: a.Package, Channel: a.Channel, StartingCSV: a.StartingCSV,
	}
	if a.Manual {
		spec.InstallPlanApproval = v1alpha1.ApprovalManual
	}
	subscription := &v1alpha1.Subscription{ObjectMeta: metav1.ObjectMeta{Namespace: a.Where(), Name: a.Name}, Spec: spec}
	check(p.t, client.IgnoreAlreadyExists(p.Client.Create(p.t.Context(), subscription)))
}

var ownVariable = corev1.EnvVar{Name: story.Setting, Value: story.OwnValue}

func (p *Player) configure(a story.Configure) {
	config := &v1alpha1.SubscriptionConfig{Env: []corev1.EnvVar{ownVariable}}
	if a.Invalid {
		config.Resources = &corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("2Gi")},
			Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1Gi")},
		}
	}
	subscription := &v1alpha1.Subscription{ObjectMeta: metav1.ObjectMeta{Namespace: a.Where(), Name: a.Name}}
	p.put(p.t, subscription, func() { subscription.Spec.Config = config })
}

func (p *Player) waitingPlans(namespace string) []v1alpha1.InstallPlan {
	return slices.DeleteFunc(p.plans(namespace), func(plan v1alpha1.InstallPlan) bool {
		return plan.Status.Phase != v1alpha1.InstallPlanPhaseRequiresApproval
	})
}

// approve approves the newest plan that waits, and its twin if OLM has made it twice.
func (p *Player) approve(namespace string) {
	plans := p.waitingPlans(namespace)
	slices.SortFunc(plans, func(a, b v1alpha1.InstallPlan) int { return cmp.Compare(b.Spec.Generation, a.Spec.Generation) })
	bundles := func(plan v1alpha1.InstallPlan) []string {
		return slices.Sorted(slices.Values(plan.Spec.ClusterServiceVersionNames))
	}
	for _, plan := range plans {
		if slices.Equal(bundles(plan), bundles(plans[0])) {
			p.patch(&plan, `{"spec":{"approved":true}}`)
		}
	}
}

// csvsOf returns the CSVs of a package, oldest first.
func (p *Player) csvsOf(namespace, pkg string) []v1alpha1.ClusterServiceVersion {
	csvs := slices.DeleteFunc(p.csvs(namespace), func(csv v1alpha1.ClusterServiceVersion) bool {
		return !strings.HasPrefix(csv.Name, story.CSVName(pkg, ""))
	})
	slices.SortFunc(csvs, func(a, b v1alpha1.ClusterServiceVersion) int { return a.Spec.Version.Compare(b.Spec.Version.Version) })
	return csvs
}

func (p *Player) setUpgradeable(a story.SetUpgradeable) {
	says := metav1.Condition{Type: operatorsv2.Upgradeable, Status: metav1.ConditionFalse, Reason: "Migration", Message: "a migration is running"}
	if a.Upgradeable {
		says.Status, says.Message = metav1.ConditionTrue, "the migration is over"
	}
	for _, csv := range p.csvsOf(a.Where(), a.Package) {
		condition := &operatorsv2.OperatorCondition{}
		get := func() error { return p.Client.Get(p.t.Context(), client.ObjectKeyFromObject(&csv), condition) }
		Await(p.t, csv.Name+" has an OperatorCondition", func() bool { return get() == nil })
		speaks := csv.Status.Phase == v1alpha1.CSVPhaseSucceeded
		if a.Upgradeable {
			speaks = meta.IsStatusConditionFalse(condition.Spec.Conditions, says.Type)
		}
		if !speaks {
			continue
		}
		p.put(p.t, condition, func() { meta.SetStatusCondition(&condition.Spec.Conditions, says) })
		Await(p.t, "OLM has taken up the OperatorCondition", func() bool {
			return get() != nil || meta.IsStatusConditionPresentAndEqual(condition.Status.Conditions, says.Type, says.Status)
		})
	}
}
