// Package memo remembers the results of pure functions.
package memo

import "sync"

// Map holds one value for each key. The zero Map is empty, and a Map is safe for concurrent use.
type Map[K comparable, V any] struct {
	lock   sync.RWMutex
	values map[K]V
}

// Get returns the value for a key, and calls compute if there is none yet.
// Two goroutines may both compute it. They then get the same value, the first to be stored.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	if value, ok := m.Lookup(key); ok {
		return value
	}
	return m.Store(key, compute())
}

// Lookup returns the value for a key, if there is one.
func (m *Map[K, V]) Lookup(key K) (V, bool) {
	m.lock.RLock()
	defer m.lock.RUnlock()
	value, ok := m.values[key]
	return value, ok
}

// Store sets the value for a key unless it has one, and returns the value that it then has.
func (m *Map[K, V]) Store(key K, value V) V {
	m.lock.Lock()
	defer m.lock.Unlock()
	if known, ok := m.values[key]; ok {
		return known
	}
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
	return value
}
