package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check/internal/rbac"
)

var rollbackUnsafe = &Rule{
	ID:       "rollback-unsafe",
	Severity: Warning,
	Optional: true,
	Doc:      "An upgrade that cannot be undone without dropping a CRD, a version or a field that users may have stored, or permissions that are still needed. Runs only when asked for.",
	run: func(p *pass) {
		for u := range p.upgrades() {
			for _, loss := range p.rollbackLosses(u) {
				o := u.observation(u.to.Position)
				o.detail = loss
				o.say = func(all folded) string {
					return fmt.Sprintf("Going back from %s to %s drops %s. Users who have relied on any of that lose it, or the rollback fails. Tell them to restore from a backup instead.",
						all.bundles(), all.sources(), phrase.And(phrase.Few(all.details(), 5)))
				}
				p.report(o)
			}
		}
	},
}

func (p *pass) rollbackLosses(u upgrade) []string {
	from, to := p.library.release(u.from), p.library.release(u.to)
	var losses []string
	for _, next := range to.objects.CRDs {
		old := from.objects.CRD(next.Name)
		if old == nil {
			losses = append(losses, "the CRD "+next.Name)
			continue
		}
		if next.Storage != "" && !slices.Contains(old.Versions, next.Storage) {
			losses = append(losses, fmt.Sprintf("the stored version %s of %s", next.Storage, next.Name))
		}
		for _, n := range p.library.Narrowings(next, old) {
			if n.Removed && !n.Harmless {
				losses = append(losses, fmt.Sprintf("the field %s %s", next.Kind, n.Field))
			}
		}
	}
	// What the newer release has made stays, and the older one must be able to look after it.
	var before rbac.Rules
	for _, g := range from.grantees() {
		before = append(before, g.rules...)
	}
	for _, g := range to.grantees() {
		for resource, verb := range g.rules.All() {
			if !before.Allows(resource, verb) {
				losses = append(losses, "permissions on "+resource.String())
			}
		}
	}
	return losses
}
