package olmtest

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmsim/olmsim/scenarios/story"
)

// standIns do the work of kube-controller-manager, the kubelet and the operators' pods, for the objects that OLM watches.
type standIns struct {
	t        testing.TB
	ctx      context.Context
	client   client.Client
	activity *activity
	// mended has the pods that no longer crash, by podOf.
	mended sync.Map

	mu sync.Mutex
	// owned has the objects that have owners, by namespace.
	owned   map[string]map[types.UID]client.Object
	deleted map[types.UID]bool
	// webhooks stops the webhook behind each Service.
	webhooks map[types.UID]context.CancelFunc
}

func (c *Cluster) newStandIns(t testing.TB) *standIns {
	return &standIns{
		t: t, ctx: t.Context(), client: c.Client, activity: c.activity,
		owned:    map[string]map[types.UID]client.Object{},
		deleted:  map[types.UID]bool{},
		webhooks: map[types.UID]context.CancelFunc{},
	}
}

// notice reacts to an object that an informer has seen.
func (s *standIns) notice(object client.Object, deleted bool) {
	if deployment, ok := object.(*appsv1.Deployment); ok && !deleted && deployment.Status.ObservedGeneration != deployment.Generation {
		_, mended := s.mended.Load(podOf(deployment))
		crashes := metav1.HasAnnotation(deployment.Spec.Template.ObjectMeta, story.CrashAnnotation) && !mended
		s.write(object, func() error { return s.client.Status().Update(s.ctx, rolledOut(deployment, crashes)) })
	}
	if service, ok := object.(*corev1.Service); ok {
		s.noticeService(service, deleted)
	}
	if _, ok := object.(*v1alpha1.CatalogSource); ok && deleted {
		s.write(object, func() error { return deletePackages(s.ctx, s.client, client.ObjectKeyFromObject(object)) })
	}
	for _, garbage := range s.garbage(object, deleted) {
		unchanged := client.Preconditions{UID: new(garbage.GetUID()), ResourceVersion: new(garbage.GetResourceVersion())}
		s.write(garbage, func() error { return s.client.Delete(s.ctx, garbage, unchanged) })
	}
}

// write makes a request in the background, as work in the object's namespace.
// It gives up on an object that has changed, since that will be noticed in its turn.
func (s *standIns) write(object client.Object, request func() error) {
	s.activity.begin(object.GetNamespace())
	go func() {
		defer s.activity.end(object.GetNamespace())
		_ = wait.PollUntilContextCancel(s.ctx, time.Second, true, func(context.Context) (bool, error) {
			err := request()
			return err == nil || apierrors.IsConflict(err) || apierrors.IsNotFound(err), nil
		})
	}()
}

// garbage returns the objects that are now left without an owner.
func (s *standIns) garbage(object client.Object, deleted bool) []client.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	owned := s.owned[object.GetNamespace()]
	if owned == nil {
		owned = map[types.UID]client.Object{}
		s.owned[object.GetNamespace()] = owned
	}
	delete(owned, object.GetUID())
	_, isCSV := object.(*v1alpha1.ClusterServiceVersion)
	if deleted {
		s.deleted[object.GetUID()] = true
	} else if len(object.GetOwnerReferences()) > 0 && !isCSV {
		owned[object.GetUID()] = object
	}
	var garbage []client.Object
	exists := func(owner metav1.OwnerReference) bool { return !s.deleted[owner.UID] }
	for uid, dependent := range owned {
		if !slices.ContainsFunc(dependent.GetOwnerReferences(), exists) {
			garbage = append(garbage, dependent)
			delete(owned, uid)
		}
	}
	return garbage
}

// MendPods makes every Deployment of a namespace available, as if the cause of a crash were gone.
func (c *Cluster) MendPods(t testing.TB, namespace string) {
	var deployments appsv1.DeploymentList
	check(t, c.Client.List(t.Context(), &deployments, client.InNamespace(namespace)))
	for _, d := range deployments.Items {
		c.objects.standIns.mended.Store(podOf(&d), true)
		check(t, c.Client.Status().Patch(t.Context(), rolledOut(&d, false), client.MergeFrom(&d)))
	}
}

// podOf names a Deployment's pod by its image, which stays the same when OLM writes the Deployment again.
func podOf(d *appsv1.Deployment) key {
	return key{Namespace: d.Namespace, Name: d.Spec.Template.Spec.Containers[0].Image}
}

// rolledOut returns the Deployment as it is once its pod runs, or once it has passed its deadline if the pod crashes.
func rolledOut(deployment *appsv1.Deployment, crashes bool) *appsv1.Deployment {
	d := deployment.DeepCopy()
	d.Status = appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: 1, UpdatedReplicas: 1}
	if crashes {
		d.Status.Conditions = []appsv1.DeploymentCondition{
			{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionFalse},
			{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionFalse, Reason: "ProgressDeadlineExceeded"},
		}
		return d
	}
	d.Status.ReadyReplicas, d.Status.AvailableReplicas = 1, 1
	d.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue}}
	return d
}
