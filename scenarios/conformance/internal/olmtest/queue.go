package olmtest

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
)

// longestDelay shortens OLM's timers, such as the five seconds between two tries of an InstallPlan.
const longestDelay = time.Second

type key = types.NamespacedName

// namespaceOf returns the namespace that a key belongs to. A Namespace belongs to itself.
func namespaceOf(k key) string { return cmp.Or(k.Namespace, k.Name) }

// queue is a work queue that reports to the cluster's activity.
type queue struct {
	workqueue.TypedInterface[key]
	activity *activity
	limit    syncLimit
}

func newQueue(a *activity, limit syncLimit) *queue {
	storage := countedStorage{workqueue.DefaultQueue[key](), a}
	return &queue{workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[key]{Queue: storage}), a, limit}
}

// countedStorage begins a piece of work for each key that the queue takes in. The queue's Done ends it.
type countedStorage struct {
	workqueue.Queue[key]
	activity *activity
}

func (s countedStorage) Push(k key) {
	s.activity.begin(namespaceOf(k))
	s.Queue.Push(k)
}

func (q *queue) Add(k key) {
	if q.activity.admit(task{q, k}) {
		q.TypedInterface.Add(k)
	}
}

func (q *queue) AddAfter(k key, delay time.Duration) {
	if !q.activity.admit(task{q, k}) {
		return
	}
	q.activity.begin(namespaceOf(k))
	time.AfterFunc(min(delay, longestDelay), func() {
		q.Add(k)
		q.activity.end(namespaceOf(k))
	})
}

func (q *queue) Get() (k key, shutdown bool) {
	k, shutdown = q.TypedInterface.Get()
	if !shutdown {
		q.activity.countSync(task{q, k})
	}
	return k, shutdown
}

func (q *queue) Done(k key) {
	q.TypedInterface.Done(k)
	q.activity.end(namespaceOf(k))
}
