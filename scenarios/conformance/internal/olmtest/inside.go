package olmtest

// This file alone reaches into unexported fields of OLM and client-go, which offer no other way to
// see a work queue or to lift a rate limit. If a new version renames one, Start panics with its name.

import (
	"context"
	"fmt"
	"reflect"
	"runtime/debug"
	"time"

	"github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/clientset/versioned"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/operators/catalog"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver"
	resolvercache "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver/cache"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/clients"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/kubestate"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/operatorclient"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/queueinformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// field returns the address of a field of the struct that owner points to.
func field[T any](owner any, name string) *T {
	value := reflect.ValueOf(owner).Elem().FieldByName(name)
	if !value.IsValid() || value.Type() != reflect.TypeFor[T]() {
		panic(fmt.Sprintf("%T has no field %s of type %s", owner, name, reflect.TypeFor[T]()))
	}
	return (*T)(value.Addr().UnsafePointer())
}

// unthrottle lifts the catalog operator's limit of five requests a second.
func unthrottle(operator *catalog.Operator, config *rest.Config) {
	olm := *field[versioned.Interface](operator, "client")
	kube := (*field[operatorclient.ClientInterface](operator, "opClient")).KubernetesInterface()
	for _, c := range []rest.Interface{olm.OperatorsV1alpha1().RESTClient(), olm.OperatorsV1().RESTClient(), kube.CoreV1().RESTClient(), kube.Discovery().RESTClient()} {
		*field[flowcontrol.RateLimiter](c, "rateLimiter") = nil
	}
	*field[clients.Factory](operator, "clientFactory") = clients.NewFactory(config)
}

// forgetCatalog drops what the catalog operator has cached of a CatalogSource.
func forgetCatalog(operator *catalog.Operator, source key) {
	provider := *field[*resolver.RegistrySourceProvider](operator, "resolverSourceProvider")
	provider.Invalidate(resolvercache.SourceKey{Name: source.Name, Namespace: source.Namespace})
}

// dropEvents keeps an operator from writing Events, which nothing reads.
func dropEvents(operator any) {
	*field[record.EventRecorder](operator, "recorder") = &record.FakeRecorder{}
}

// dropResults keeps an operator's workers from sending on a channel that it closes when it stops.
func dropResults(operator queueinformer.Operator) {
	*field[chan error](operator, "syncCh") = nil
}

// catchPanics hands a panic in one of an operator's loops to report. It would otherwise end the process, and leave the servers running.
func catchPanics(operator queueinformer.Operator, report func(object client.Object, stack string)) {
	for _, informer := range *field[[]*queueinformer.QueueInformer](operator, "queueInformers") {
		syncer := field[kubestate.Syncer](informer, "syncer")
		original := *syncer
		*syncer = kubestate.SyncFunc(func(ctx context.Context, object client.Object) error {
			defer func() {
				if cause := recover(); cause != nil {
					report(object, fmt.Sprintf("%v\n%s", cause, debug.Stack()))
				}
			}()
			return original.Sync(ctx, object)
		})
	}
}

func informersOf(operator queueinformer.Operator) []cache.SharedIndexInformer {
	return *field[[]cache.SharedIndexInformer](operator, "informers")
}

// loop is one of OLM's control loops: a queue, and the cache of the objects that it syncs.
type loop struct {
	queue *queue
	cache cache.Indexer
}

// replaceQueues gives each loop of an operator that has not started a queue of ours.
func replaceQueues(operator queueinformer.Operator, newQueue func() *queue) []loop {
	var loops []loop
	for _, informer := range *field[[]*queueinformer.QueueInformer](operator, "queueInformers") {
		// OLM holds the outer queue in several places, so its parts are replaced.
		outer := *field[workqueue.TypedRateLimitingInterface[key]](informer, "queue")
		inner := field[workqueue.TypedDelayingInterface[key]](outer, "TypedDelayingInterface")
		(*inner).ShutDown()
		ours := newQueue()
		*inner = ours
		// This is OLM's backoff without its overall limit, through which one test would delay another.
		*field[workqueue.TypedRateLimiter[key]](outer, "rateLimiter") = workqueue.NewTypedItemExponentialFailureRateLimiter[key](5*time.Millisecond, longestDelay)
		loops = append(loops, loop{ours, *field[cache.Indexer](informer, "indexer")})
	}
	return loops
}
