package cluster

import (
	"slices"

	"github.com/olmsim/olmsim/catalog/unread"
)

// NotRead returns the profile's Unread, and the rest of its Gaps.
func (p *Profile) NotRead() unread.List {
	all := slices.Clone(p.Unread)
	decisive := map[string]bool{}
	for i, part := range all {
		all[i].Effect, decisive[part.Message] = unread.Decisive, true
	}
	for _, gap := range p.Gaps {
		if !decisive[gap] {
			all = append(all, unread.Part{Effect: unread.Minor, Message: gap})
		}
	}
	return all
}
