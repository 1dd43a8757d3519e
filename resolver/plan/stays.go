package plan

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/internal/solve"
)

// Stay is an operator on one cluster version.
type Stay struct {
	// Bundles are those that it runs there, in order.
	Bundles []*catalog.Bundle
	// Status is the least that can be said for the one that it arrives with and the one that it ends
	// with, and Basis is what that rests on.
	Status Status
	Basis  string
}

// Status is how much is known of an operator on a cluster.
type Status string

// The statuses.
const (
	Declared     Status = "declared"   // each bundle declares limits, and the cluster is within them
	Undeclared   Status = "undeclared" // nothing is known against it, since nothing is declared
	Blocked      Status = "blocked"
	NotInstalled Status = "not-installed"
)

func (each path) stays(bundleAt func(*node) *catalog.Bundle) []Stay {
	u := each[0].unit
	var stays []Stay
	for _, nodes := range group.By(each, func(n *node) int { return n.stage }) {
		on, stay := u.clusters[nodes[0].stage], Stay{Status: Declared}
		stay.Bundles = slices.DeleteFunc(slices.Compact(group.Map(nodes, bundleAt)), func(b *catalog.Bundle) bool { return b == nil })
		for i, b := range stay.Bundles {
			passing := i+1 < len(stay.Bundles) && (i > 0 || nodes[0].stage == 0)
			switch reasons, limits := on.Fit(b).Reasons, on.Limits(b); {
			case len(reasons) > 0 && (!passing || !solve.OnlyAboveLimit(on.Fit(b))):
				stay.Status, stay.Basis = Blocked, b.Name+" "+reasons[0].Message
			case stay.Status == Blocked || passing:
			case len(limits) == 0 || on.Minor() == "":
				stay.Status, stay.Basis = Undeclared, b.Name+" declares no limit"
			case stay.Status == Declared:
				stay.Basis = b.Name + " declares " + phrase.And(limits)
			}
		}
		if len(stay.Bundles) == 0 {
			stay.Status = NotInstalled
		}
		stays = append(stays, stay)
	}
	if end := each[len(each)-1]; end.stage+1 < len(u.Stages) && bundleAt(end) != nil {
		b, next := bundleAt(end), u.clusters[end.stage+1]
		stay := Stay{[]*catalog.Bundle{b}, Undeclared, b.Name + " declares no limit"}
		if reason := u.bar(end.stage, b); reason != "" {
			stay.Status, stay.Basis = Blocked, b.Name+" "+reason
		} else if limits := next.Limits(b); len(limits) > 0 {
			stay.Status, stay.Basis = Declared, b.Name+" declares "+phrase.And(limits)
		}
		stays = append(stays, stay)
	}
	return stays
}
