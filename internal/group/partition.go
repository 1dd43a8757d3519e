package group

// Partition sorts items into disjoint sets. In the zero Partition each item is in a set of its own.
type Partition[T comparable] struct{ parent map[T]T }

// Root returns the item that stands for an item's set.
func (p *Partition[T]) Root(item T) T {
	parent, joined := p.parent[item]
	if !joined {
		return item
	}
	root := p.Root(parent)
	p.parent[item] = root
	return root
}

// Join merges the sets of two items. The root of the first stands for the result.
func (p *Partition[T]) Join(a, b T) {
	a, b = p.Root(a), p.Root(b)
	if a == b {
		return
	}
	if p.parent == nil {
		p.parent = map[T]T{}
	}
	p.parent[b] = a
}
