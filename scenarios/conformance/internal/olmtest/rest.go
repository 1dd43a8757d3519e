package olmtest

import (
	"reflect"
	"slices"
	"testing"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// compared has a sample of each type whose objects Rest compares with the API server's.
var compared = []client.Object{
	&v1alpha1.ClusterServiceVersion{}, &v1alpha1.Subscription{}, &v1alpha1.InstallPlan{},
	&v1alpha1.CatalogSource{}, &operatorsv1.OperatorGroup{}, &appsv1.Deployment{},
}

// decisive reports whether a change to the object can change what OLM does.
// That leaves out Secrets and Services, which OLM writes anew on each try of a CSV with a webhook.
func decisive(object client.Object) bool {
	return isLike(object, compared...) || isLike(object, &operatorsv2.OperatorCondition{}, &corev1.ServiceAccount{})
}

// Rest returns once OLM has nothing more to do in the namespaces: its queues and timers hold no
// work there but loops that change nothing, and it has seen every object as the API server has it.
//
// On a real cluster OLM then sleeps until something changes, or until its next resync.
func (c *Cluster) Rest(t testing.TB, namespaces ...string) {
	t.Helper()
	for _, namespace := range namespaces {
		c.activity.resume(namespace)
	}
	Await(t, "OLM is at rest", func() bool {
		work, before := c.activity.look(namespaces)
		if work > 0 || slices.ContainsFunc(namespaces, func(namespace string) bool { return c.behind(t, namespace) }) {
			return false
		}
		work, after := c.activity.look(namespaces)
		return work == 0 && after == before
	})
}

// behind reports whether a change in the namespace is still on its way to OLM.
func (c *Cluster) behind(t testing.TB, namespace string) bool {
	return slices.ContainsFunc(compared, func(sample client.Object) bool {
		kind, err := c.Client.GroupVersionKindFor(sample)
		check(t, err)
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		check(t, c.Client.List(t.Context(), list, client.InNamespace(namespace)))
		var current []client.Object
		for i := range list.Items {
			current = append(current, &list.Items[i])
		}
		return c.objects.behind(namespace, sample, current)
	})
}

// Settle lets OLM come to rest, and then gives it its periodic resync until that changes nothing.
// This is where a real cluster ends, in some multiple of 15 minutes, if it is left alone.
func (c *Cluster) Settle(t testing.TB, namespaces ...string) {
	t.Helper()
	c.Rest(t, namespaces...)
	Await(t, "a resync changes nothing", func() bool {
		_, before := c.activity.look(namespaces)
		c.requeue(namespaces, &corev1.Namespace{}, &operatorsv1.OperatorGroup{}, &v1alpha1.ClusterServiceVersion{})
		c.Rest(t, namespaces...)
		_, after := c.activity.look(namespaces)
		return after == before
	})
}

// requeue queues those objects of the namespaces that have the type of a sample.
func (c *Cluster) requeue(namespaces []string, samples ...client.Object) {
	for _, loop := range c.loops {
		for _, cached := range loop.cache.List() {
			object := cached.(client.Object)
			if k := client.ObjectKeyFromObject(object); isLike(object, samples...) && slices.Contains(namespaces, namespaceOf(k)) {
				loop.queue.Add(k)
			}
		}
	}
}

// isLike reports whether an object has the type of one of the samples.
func isLike(object client.Object, samples ...client.Object) bool {
	return slices.ContainsFunc(samples, func(sample client.Object) bool { return reflect.TypeOf(sample) == reflect.TypeOf(object) })
}
