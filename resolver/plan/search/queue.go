package search

import "container/heap"

// A queue gives out its cheapest item, and among equals the one that was added last.
type queue[T any] struct {
	entries entries[T]
	added   int
}

type entry[T any] struct {
	item  T
	cost  cost
	order int
}

func (q *queue[T]) add(item T, c cost) {
	q.added++
	heap.Push(&q.entries, &entry[T]{item, c, q.added})
}

func (q *queue[T]) empty() bool { return len(q.entries) == 0 }

func (q *queue[T]) take() T { return heap.Pop(&q.entries).(*entry[T]).item }

// entries is a heap.Interface.
type entries[T any] []*entry[T]

func (e entries[T]) Len() int      { return len(e) }
func (e entries[T]) Swap(i, j int) { e[i], e[j] = e[j], e[i] }

func (e entries[T]) Less(i, j int) bool {
	if order := e[i].cost.compare(e[j].cost); order != 0 {
		return order < 0
	}
	return e[i].order > e[j].order
}

func (e *entries[T]) Push(item any) { *e = append(*e, item.(*entry[T])) }

func (e *entries[T]) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}
