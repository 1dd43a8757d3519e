package olmtest

import (
	"math"
	"sync"
	"time"
)

// syncLimit says how often a key may be synced while nothing changes in its namespace. Past that it
// is in a loop. It is then set aside until something does change, or for loopPause, and does not count as work.
type syncLimit func(key) int

const loopPause = 10 * time.Second

// olmOperatorLimit is low: OLM never stops syncing a CSV that is Replacing, or one that fails and is retried.
func olmOperatorLimit(key) int { return 3 }

// catalogOperatorLimit applies only to resolution, whose key is a Namespace. That loops if its error
// is worded differently each time. The limit is above OLM's eight retries, because a resolution that
// is set aside runs at the next change, which might not have woken a real OLM.
func catalogOperatorLimit(k key) int {
	if k.Namespace == "" {
		return 15
	}
	return math.MaxInt
}

// task is a key in a queue.
type task struct {
	queue *queue
	key   key
}

// activity knows, for each namespace, whether OLM has work left there.
type activity struct {
	mu         sync.Mutex
	namespaces map[string]*namespaceActivity
}

type namespaceActivity struct {
	// work counts the tasks that are queued, running or on a timer.
	work int
	// changes counts the changes to the namespace's objects.
	changes int
	// syncs counts the runs of each task since the last change.
	syncs    map[task]int
	setAside map[task]*time.Timer
	retired  bool
}

func newActivity() *activity { return &activity{namespaces: map[string]*namespaceActivity{}} }

// with calls f under the lock. A queue calls in under its own lock, so f must not call a queue.
func (a *activity) with(namespace string, f func(*namespaceActivity)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	n, ok := a.namespaces[namespace]
	if !ok {
		n = &namespaceActivity{syncs: map[task]int{}, setAside: map[task]*time.Timer{}}
		a.namespaces[namespace] = n
	}
	f(n)
}

func (a *activity) begin(namespace string) {
	a.with(namespace, func(n *namespaceActivity) { n.work++ })
}

func (a *activity) end(namespace string) {
	a.with(namespace, func(n *namespaceActivity) { n.work-- })
}

func (a *activity) countSync(t task) {
	a.with(namespaceOf(t.key), func(n *namespaceActivity) { n.syncs[t]++ })
}

// retire drops all later work in a namespace.
func (a *activity) retire(namespace string) {
	a.with(namespace, func(n *namespaceActivity) { n.retired = true })
}

func (a *activity) isRetired(namespace string) (retired bool) {
	a.with(namespace, func(n *namespaceActivity) { retired = n.retired })
	return retired
}

// admit reports whether a task is to be queued now. If it loops, it is set aside.
func (a *activity) admit(t task) (now bool) {
	a.with(namespaceOf(t.key), func(n *namespaceActivity) {
		if n.retired {
			return
		}
		now = n.syncs[t] < t.queue.limit(t.key)
		if !now && n.setAside[t] == nil {
			n.setAside[t] = time.AfterFunc(loopPause, func() {
				a.with(namespaceOf(t.key), func(n *namespaceActivity) { delete(n.setAside, t) })
				t.queue.TypedInterface.Add(t.key)
			})
		}
	})
	return now
}

// changed notes that an object in the namespace has changed.
func (a *activity) changed(namespace string) {
	a.with(namespace, func(n *namespaceActivity) { n.changes++ })
	a.resume(namespace)
}

// resume queues the tasks that were set aside.
func (a *activity) resume(namespace string) {
	var tasks map[task]*time.Timer
	a.with(namespace, func(n *namespaceActivity) {
		n.work++
		tasks, n.setAside = n.setAside, map[task]*time.Timer{}
		clear(n.syncs)
	})
	for t, timer := range tasks {
		timer.Stop()
		t.queue.Add(t.key)
	}
	a.end(namespace)
}

// look returns the sums of work and of changes over some namespaces.
func (a *activity) look(namespaces []string) (work, changes int) {
	for _, namespace := range namespaces {
		a.with(namespace, func(n *namespaceActivity) { work, changes = work+n.work, changes+n.changes })
	}
	return work, changes
}
