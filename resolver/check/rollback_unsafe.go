package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/resolver/check/internal/rbac"
	"github.com/olmsim/olmsim/resolver/finding"
)

var rollbackUnsafe = &Rule{
	ID:       "rollback-unsafe",
	Severity: finding.Warning,
	Optional: true,
	Doc: "An upgrade that cannot be undone without dropping a CRD, a version or a field that users may have stored, " +
		"or permissions that are still needed. Runs only when asked for.",
	needs: upgradeNeeds,
	run: func(p *pass) {
		for _, u := range p.upgrades() {
			from, to := p.library.release(u.from), p.library.release(u.to)
			for _, loss := range slices.Concat(p.lostDefinitions(from, to), lostPermissions(from, to)) {
				p.report(observation{
					channel: u.channel, bundle: u.to, from: u.from, position: u.to.Position,
					cause: u.to.Name, detail: loss, message: unsafeRollback,
				})
			}
		}
	},
}

func unsafeRollback(all summary) string {
	return fmt.Sprintf("Going back from %s to %s drops %s. Users who have relied on any of that lose it, or the rollback fails. "+
		"Tell them to restore from a backup instead.", all.bundles(), all.origins(), all.details(5))
}

func (p *pass) lostDefinitions(older, newer release) []string {
	var losses []string
	for _, next := range newer.objects.CRDs {
		old := older.objects.CRD(next.Name)
		if old == nil {
			losses = append(losses, "the CRD "+next.Name)
			continue
		}
		if next.Storage != "" && !slices.Contains(old.Versions, next.Storage) {
			losses = append(losses, fmt.Sprintf("the stored version %s of %s", next.Storage, next.Name))
		}
		for _, n := range p.library.Narrowings(next, old) {
			if n.Removed && !n.Harmless && n.Against == "" {
				losses = append(losses, fmt.Sprintf("the field %s %s", next.Kind, n.Field))
			}
		}
	}
	return losses
}

// lostPermissions matter because what the newer release has made stays, and the older one must be able to look after it.
func lostPermissions(older, newer release) []string {
	var before rbac.Rules
	for _, a := range older.accounts() {
		before = append(before, a.rules...)
	}
	var losses []string
	for _, a := range newer.accounts() {
		for resource, verb := range a.rules.All() {
			if !before.Allows(resource, verb) {
				losses = append(losses, "permissions on "+resource.String())
			}
		}
	}
	return losses
}
