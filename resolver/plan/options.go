package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/index"
	"github.com/olmsim/olmsim/internal/solve"
)

// A retuning is a member on another channel.
type retuning struct {
	member
	// parks is set where that channel knows nothing of the installed bundle. All that this can do is
	// keep the member out of the way of the others.
	parks bool
}

// retunings returns the changes of channel open to a member, the most natural first.
func (u *unit) retunings(stage int, m member) []retuning {
	if m.installed == nil {
		return nil // The channel of a fresh install is what was asked for.
	}
	type option struct {
		retuning
		rank int
		head *catalog.Bundle
	}
	var options []option
	for _, l := range u.listings(stage, m) {
		for _, c := range l.Channels {
			if l.Broken() || c.Name == m.channel || slices.ContainsFunc(options, func(o option) bool { return o.channel == c.Name }) {
				continue
			}
			o := option{retuning: retuning{m, c.Entry(m.installed.Name) == nil && !u.leadsOn(c, m.installed)}, head: c.Heads()[0].Bundle}
			o.channel = c.Name
			for _, flaw := range []bool{o.parks, c.Deprecation != "", stem(c.Name) != stem(m.channel), c.Name != l.DefaultChannel} {
				if o.rank *= 2; flaw {
					o.rank++
				}
			}
			if !o.parks || len(u.start.members) > 1 {
				options = append(options, o)
			}
		}
	}
	slices.SortStableFunc(options, func(a, b option) int { return cmp.Or(a.rank-b.rank, catalog.CompareBundles(b.head, a.head)) })
	found := make([]retuning, len(options))
	for i, o := range options {
		found[i] = o.retuning
	}
	return found
}

// stem gives "stable" for stable-3.9 and stable-v4.
func stem(channel string) string {
	return strings.TrimRight(strings.TrimSuffix(strings.TrimRight(channel, "0123456789.x"), "-v"), "-")
}

// pinnings returns the member with each bundle that OLM can be told to take instead of its own
// choice, newest first. Under v0 that is possible only before anything is installed.
func (u *unit) pinnings(stage int, m member) []member {
	if m.pin != "" || m.installed != nil && !u.v1 {
		return nil
	}
	var bundles []*catalog.Bundle
	if u.v1 {
		for _, o := range solve.New(context.Background(), index.New(u.Stages[stage].Catalogs...)).Select(solve.Request{}, solve.Extension{Extension: u.extension(m), Installed: m.installed}).Candidates {
			if o.Stopped == solve.Passed && (m.installed == nil || catalog.CompareBundles(o.Bundle, m.installed) > 0) {
				bundles = append(bundles, o.Bundle)
			}
		}
	} else {
		for _, c := range u.channelsOf(stage, m) {
			for _, e := range c.Entries {
				bundles = append(bundles, e.Bundle)
			}
		}
	}
	slices.SortStableFunc(bundles, func(a, b *catalog.Bundle) int { return catalog.CompareBundles(b, a) })
	var found []member
	for _, b := range slices.Compact(bundles) {
		if m.pin = b.Name; u.v1 {
			m.pin = b.Version.String()
		}
		if len(u.clusters[stage].Fit(b).Reasons) == 0 {
			found = append(found, m)
		}
	}
	return found
}
