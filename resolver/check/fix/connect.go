package fix

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
)

// connect mends the chain, and then adds edges, until some bundles reach the head of a channel, and operator-registry accepts
// their entries. It does the same for any entry that those edges cut off.
// A bundle for which there is no edge is left as it is, and the draft keeps the reason.
func (d *draft) connect(ref channelRef, bundles []*catalog.Bundle) error {
	done := map[string]bool{}
	if first := d.start.view(ref); first.Head() != nil {
		j := d.newJoiner(first)
		for _, e := range first.Channel.Entries {
			done[e.Name] = j.isCutOff(e.Bundle)
		}
	}
	for _, b := range bundles {
		done[b.Name] = false
	}
	d.mendChain(ref, bundles)
	for before := (*state)(nil); d.state() != before; {
		before = d.state()
		v := before.view(ref)
		if v.Head() == nil {
			return fmt.Errorf("channel %s would have no head", ref.name)
		}
		j := d.newJoiner(v)
		all := slices.Concat(bundles, group.Map(v.Channel.Entries, func(e *catalog.Entry) *catalog.Bundle { return e.Bundle }))
		slices.SortStableFunc(all, catalog.CompareBundles)
		for _, b := range slices.Backward(all) {
			if done[b.Name] || !j.isCutOff(b) {
				continue
			}
			done[b.Name] = true
			if kind := j.join(b); kind != "" && kind != catalog.EdgeSkips {
				break // That may have done for older ones too.
			}
		}
	}
	return nil
}

// A joiner adds edges to one channel.
type joiner struct {
	view
	draft *draft
	// followed is the channel as the generation of the check ranks it.
	followed view
	// targets are the entries that OLM moves to and that lead on to the head, oldest first.
	targets []*catalog.Entry
	// refused is the result of refusedIn.
	refused map[string]bool
	skipped map[string]*catalog.Entry
	// declared has what a target's CSV says of its edges, and what the base's entry had.
	declared map[*catalog.Entry][]*catalog.Entry
}

func (d *draft) newJoiner(v view) *joiner {
	j := &joiner{view: v, draft: d, refused: refusedIn(v.Channel), skipped: v.Channel.SkippedBy(), declared: map[*catalog.Entry][]*catalog.Entry{}}
	j.followed = d.start.asFollowed(v)
	j.targets = group.Filter(v.Entries, func(e *catalog.Entry) bool { return !j.isCutOff(e.Bundle) })
	slices.SortFunc(j.targets, func(a, b *catalog.Entry) int { return catalog.CompareBundles(a.Bundle, b.Bundle) })
	for _, e := range j.targets {
		if csv := e.Bundle.CSV; csv != nil {
			j.declared[e] = append(j.declared[e], declaredBy(csv).On(e))
		}
	}
	for _, pkg := range d.start.inBase(v.listing) {
		for _, was := range cmp.Or(pkg.Channel(v.Channel.Name), &catalog.Channel{}).Entries {
			if e := v.Entry(was.Name); e != nil {
				j.declared[e] = append(j.declared[e], was)
			}
		}
	}
	return j
}

// refusedIn returns the names of the entries that operator-registry finds stranded in a channel that has a head.
func refusedIn(c *catalog.Channel) map[string]bool {
	names := map[string]bool{}
	faults, _ := index.Validate(c)
	for _, f := range faults {
		names[f.Bundle] = true
	}
	return names
}

// inBase returns what a listing's package was before the change.
func (s *subject) inBase(l listing) []*catalog.Package {
	packages := group.Map(s.input.Targets[l.target].Base, func(c *catalog.Catalog) *catalog.Package { return c.Package(s.name) })
	return group.Filter(packages, func(pkg *catalog.Package) bool { return pkg != nil })
}

func (j *joiner) isCutOff(b *catalog.Bundle) bool {
	return j.refused[b.Name] || !j.followed.ReachesHead(b)
}

// leavesOut goes by name, since the bundle may be the base's.
func (j *joiner) leavesOut(b *catalog.Bundle) bool {
	return slices.ContainsFunc(j.Channel.LeftOut, func(other *catalog.Bundle) bool { return other.Name == b.Name })
}

// An option is one way to add an edge. SkipRange is what an edge of that kind adds to the range.
type option struct {
	to        *catalog.Entry
	kind      catalog.EdgeKind
	skipRange string
}

// options yields the ways to take a bundle to a newer target, best first: a replaces that was meant
// for it, one that OLM takes already, those that are declared, and then the shortest jump.
func (j *joiner) options(b *catalog.Bundle) iter.Seq[option] {
	first, _ := slices.BinarySearchFunc(j.targets, b, func(e *catalog.Entry, b *catalog.Bundle) int { return catalog.CompareBundles(e.Bundle, b) })
	newer := j.targets[first:]
	// A replaces brings along all that the bundle replaces, unless the bundle is skipped.
	mayReplace := func(e *catalog.Entry) bool { return e.Replaces == "" && j.skipped[b.Name] == nil }
	return func(yield func(option) bool) {
		if last := j.looseEnd(b); slices.Contains(newer, last) && !yield(option{last, catalog.EdgeReplaces, ""}) {
			return
		}
		if next := j.Next(b); slices.Contains(newer, next) && !mayReplace(next) && !yield(option{next, catalog.EdgeSkips, ""}) {
			return
		}
		for _, e := range newer {
			for _, declared := range j.declared[e] {
				o := option{e, declared.EdgeFrom(b), declared.SkipRange.String()}
				switch {
				case o.kind == "":
					continue
				case o.kind == catalog.EdgeReplaces && !mayReplace(e):
					o.kind = catalog.EdgeSkips
				case o.kind == catalog.EdgeSkipRange && (j.refused[b.Name] || e.SkipRange.String() != ""):
					o.kind = catalog.EdgeSkips // operator-registry does not count a range.
				}
				if !yield(o) || !yield(option{e, catalog.EdgeSkips, ""}) {
					return
				}
			}
		}
		isMember := j.Entry(b.Name) != nil || j.leavesOut(b)
		for _, e := range newer {
			if isMember && mayReplace(e) && !yield(option{e, catalog.EdgeReplaces, ""}) || !yield(option{e, catalog.EdgeSkips, ""}) {
				return
			}
		}
	}
}

// looseEnd returns the end of the chain if its replaces should have named a bundle, or else nil.
// It has that name mistyped, or it is a CSV that names no bundle and so leaves this one out.
func (j *joiner) looseEnd(b *catalog.Bundle) *catalog.Entry {
	if len(j.Entries) == 0 || j.skipped[b.Name] != nil {
		return nil
	}
	last := j.Entries[len(j.Entries)-1]
	namesNoBundle := last.Replaces != "" && j.pkg.Bundle(last.Replaces) == nil
	if namesNoBundle && j.leavesOut(b) || j.draft.start.isSlip(j.place(last), b) {
		return last
	}
	return nil
}

// join adds the best edge from a bundle that is not banned and can be written. It returns its kind, or "".
func (j *joiner) join(b *catalog.Bundle) catalog.EdgeKind {
	interrupt.Check(j.draft.start.ctx)
	refusal := fmt.Errorf("no release that leads to the head of %s is newer than %s, so an edge would be a downgrade", j.Channel.Name, b.VersionString())
	for o := range j.options(b) {
		if o.to.Origin == catalog.OriginSemverMode {
			o.kind, o.skipRange = catalog.EdgeSkipRange, rangeOf([]*catalog.Bundle{b}, nil)
		}
		l := link{b.Name, o.to.Name, o.kind}
		if j.draft.banned[l] || o.to.Name == b.Name {
			continue
		}
		if err := j.draft.add(j.view, o, b); err != nil {
			refusal = err // That of the newest is the one to act on.
			continue
		}
		j.draft.links = append(j.draft.links, l)
		return o.kind
	}
	j.draft.refusal = cmp.Or(j.draft.refusal, refusal)
	return ""
}

// add writes the edge of an option, from a bundle.
func (d *draft) add(v view, o option, from *catalog.Bundle) error {
	if o.kind == catalog.EdgeReplaces {
		return d.redirectReplaces(v.place(o.to), from)
	}
	return d.edit(v.place(o.to), func(edges *load.Edges) {
		if o.kind == catalog.EdgeSkipRange {
			edges.SkipRange = union(edges.SkipRange, o.skipRange)
		} else if !slices.Contains(edges.Skips, from.Name) {
			// The newest is joined first, and lists are kept oldest first.
			edges.Skips = slices.Insert(edges.Skips, min(len(o.to.Skips), len(edges.Skips)), from.Name)
		}
	})
}
