package memo

import "sync"

// Once is a Map for results that are costly and may fail: each is computed once, while others who
// ask for it wait. The zero Once is empty.
type Once[K comparable, V any] struct {
	calls Map[K, func() (V, error)]
}

// Get returns the result for a key, and calls compute if nobody has yet.
func (o *Once[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	return o.calls.Get(key, func() func() (V, error) { return sync.OnceValues(compute) })()
}

// Lazy is Once for results that cannot fail.
type Lazy[K comparable, V any] struct {
	calls Map[K, func() V]
}

// Get returns the result for a key, and calls compute if nobody has yet.
func (l *Lazy[K, V]) Get(key K, compute func() V) V {
	return l.calls.Get(key, func() func() V { return sync.OnceValue(compute) })()
}
