package group

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Parallel maps items on every core. Of several errors it returns the first item's, so always the same.
func Parallel[T, U any](items []T, f func(T) (U, error)) ([]U, error) {
	return ParallelWith(items, func() func(T) (U, error) { return f })
}

// ParallelWith is Parallel with a function for each core, which can have state of its own.
func ParallelWith[T, U any](items []T, worker func() func(T) (U, error)) ([]U, error) {
	results, errs := make([]U, len(items)), make([]error, len(items))
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		workers.Go(func() {
			f := worker()
			for i := taken.Add(1) - 1; i < int64(len(items)); i = taken.Add(1) - 1 {
				results[i], errs[i] = f(items[i])
			}
		})
	}
	workers.Wait()
	return results, cmp.Or(errs...)
}
