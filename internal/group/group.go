// Package group splits lists without losing their order, which keeps output the same from run to run.
package group

// By splits items by key, keeping the order in which keys and items first appear.
func By[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, ok := index[k]; !ok {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

// Distinct returns the first of each set of equal items.
func Distinct[T comparable](items []T) []T {
	var distinct []T
	seen := make(map[T]bool, len(items))
	for _, item := range items {
		if !seen[item] {
			seen[item], distinct = true, append(distinct, item)
		}
	}
	return distinct
}

// Map returns f of each item.
func Map[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// Filter returns the items that are wanted, in a new slice.
func Filter[T any](items []T, wanted func(T) bool) []T {
	// Items can be large. Their places are gathered first, so that each is copied once.
	places := make([]int, 0, 32)
	for i := range items {
		if wanted(items[i]) {
			places = append(places, i)
		}
	}
	if len(places) == 0 {
		return nil
	}
	return Map(places, func(i int) T { return items[i] })
}
