package olmtest

import (
	"fmt"
	"sync"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// objects follows what OLM's informers have seen, and tells the activity of each change.
type objects struct {
	activity *activity
	standIns *standIns

	mu         sync.Mutex
	informers  int
	namespaces map[string]*namespaceObjects
}

type namespaceObjects struct {
	seen map[sighting]client.Object
	// states counts how often an object that may cycle has been in each state since a decisive change.
	states map[string]int
}

// sighting is an object in one informer. Several informers may hold the same object.
type sighting struct {
	informer int
	name     string
}

func newObjects(a *activity, s *standIns) *objects {
	return &objects{activity: a, standIns: s, namespaces: map[string]*namespaceObjects{}}
}

// handler returns the handler for one more informer.
func (o *objects) handler() cache.ResourceEventHandler {
	o.informers++
	informer := o.informers
	return cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { o.note(informer, object.(client.Object), false) },
		UpdateFunc: func(_, object any) { o.note(informer, object.(client.Object), false) },
		DeleteFunc: func(object any) {
			if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = tombstone.Obj
			}
			o.note(informer, object.(client.Object), true)
		},
	}
}

func (o *objects) note(informer int, object client.Object, deleted bool) {
	namespace := object.GetNamespace()
	if namespace == "" || o.activity.isRetired(namespace) {
		return
	}
	o.activity.begin(namespace)
	defer o.activity.end(namespace)
	o.standIns.notice(object, deleted)
	if o.store(sighting{informer, object.GetName()}, object, deleted) {
		o.activity.changed(namespace)
	}
}

// store keeps the object, and reports whether it is news. The turns of an object that cycles are not.
func (o *objects) store(s sighting, object client.Object, deleted bool) (news bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n, ok := o.namespaces[object.GetNamespace()]
	if !ok {
		n = &namespaceObjects{seen: map[sighting]client.Object{}, states: map[string]int{}}
		o.namespaces[object.GetNamespace()] = n
	}
	n.seen[s] = object
	if deleted {
		delete(n.seen, s)
	}
	if state, ok := cyclingState(object); ok {
		visit := fmt.Sprintln(s, deleted, state)
		n.states[visit]++
		return n.states[visit] <= 2
	}
	if decisive(object) {
		clear(n.states)
		return true
	}
	return false
}

// cyclingState describes an object of a type that OLM may rewrite for ever, without its times and messages.
func cyclingState(object client.Object) (state string, ok bool) {
	metadata := fmt.Sprintln(object.GetUID(), object.GetGeneration(), object.GetLabels(), object.GetAnnotations(), object.GetFinalizers())
	switch o := object.(type) {
	case *v1alpha1.ClusterServiceVersion:
		if o.IsCopied() {
			// It follows each turn of its original, and may be made and deleted again at each resync.
			return "copy", true
		}
		return fmt.Sprintln(metadata, o.Status.Phase, o.Status.Reason), true
	case *v1alpha1.Subscription:
		state = fmt.Sprintln(metadata, o.Status.State, o.Status.CurrentCSV, o.Status.InstalledCSV, o.Status.InstallPlanGeneration)
		for _, condition := range o.Status.Conditions {
			state += fmt.Sprintln(condition.Type, condition.Status, condition.Reason)
		}
		return state, true
	case *rbacv1.Role, *rbacv1.RoleBinding:
		return "", true // Those of a copy come and go with it.
	}
	return "", false
}

// behind reports whether an informer has yet to see the objects of one type in a namespace as they now are.
func (o *objects) behind(namespace string, sample client.Object, current []client.Object) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	versions, unseen := map[string]string{}, map[types.UID]bool{}
	for _, object := range current {
		versions[object.GetName()], unseen[object.GetUID()] = object.GetResourceVersion(), true
	}
	if n, ok := o.namespaces[namespace]; ok {
		for _, object := range n.seen {
			if !isLike(object, sample) {
				continue
			}
			// The catalog operator keeps CSVs without their resource version.
			version, exists := versions[object.GetName()]
			if !exists || object.GetResourceVersion() != "" && object.GetResourceVersion() != version {
				return true
			}
			delete(unseen, object.GetUID())
		}
	}
	return len(unseen) > 0
}
