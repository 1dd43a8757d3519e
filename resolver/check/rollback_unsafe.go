package check

import (
	"fmt"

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
				o := u.at(u.to.Position, "", func(all folded) string {
					return fmt.Sprintf("Going back from %s to %s drops %s. Users who have relied on any of that lose it, or the rollback fails. Tell them to restore from a backup instead.",
						all.bundles(), all.sources(), phrase.And(phrase.Few(all.details(), 5)))
				})
				o.detail = loss
				p.report(o)
			}
		}
	},
}

func (p *pass) rollbackLosses(u upgrade) []string {
	var losses []string
	for next := range u.to.definitions() {
		old := u.from.crd(next.name)
		if old == nil {
			losses = append(losses, "the CRD "+next.name)
			continue
		}
		for _, v := range next.Spec.Versions {
			if old.Version(v.Name) == nil && v.Storage {
				losses = append(losses, fmt.Sprintf("the stored version %s of %s", v.Name, next.name))
			}
		}
		for _, n := range p.narrowings(next, old) {
			if n.Removed && !n.Harmless {
				losses = append(losses, fmt.Sprintf("the field %s %s", next.Spec.Names.Kind, n.Field))
			}
		}
	}
	// What the newer release has made stays, and the older one must be able to look after it.
	var before rbac.Rules
	for _, g := range u.from.grantees() {
		before = append(before, g.rules...)
	}
	for _, g := range u.to.grantees() {
		for resource, verb := range g.rules.All() {
			if !before.Allows(resource, verb) {
				losses = append(losses, "permissions on "+resource.String())
			}
		}
	}
	return losses
}
