package load

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// An updateMode says how the edges between bundle directories come about.
type updateMode string

const (
	replacesMode updateMode = "replaces-mode"
	semverMode   updateMode = "semver-mode"
)

func compareBundleDirs(a, b *bundleDir) int { return catalog.CompareBundles(a.bundle, b.bundle) }

// addByAnnotations makes a package of bundle directories, in the channels that they name.
// It returns the package's object.
func (b *builder) addByAnnotations(bundles []*bundleDir, mode updateMode) *object {
	bundles = slices.SortedStableFunc(slices.Values(bundles), compareBundleDirs)
	newest := bundles[len(bundles)-1]
	var channels []string
	defaultChannel := ""
	for _, d := range bundles {
		channels = append(channels, d.channels...)
		defaultChannel = cmp.Or(d.namedDefault, defaultChannel)
		if len(d.channels) > 0 {
			b.addUnlisted(d.object) // Its channels may leave it out.
		} else {
			b.add(d.object)
		}
	}
	if defaultChannel == "" && len(newest.channels) > 0 {
		defaultChannel = newest.channels[0]
	}
	pkg := b.addPackage(newest.pkg, defaultChannel, newest.position)

	// A second directory with the same CSV is a fault, and brings no others if it gets no edges.
	bundles = slices.CompactFunc(bundles, func(a, b *bundleDir) bool { return a.name == b.name })
	for _, name := range group.Distinct(channels) {
		members := slices.DeleteFunc(slices.Clone(bundles), func(d *bundleDir) bool { return !slices.Contains(d.channels, name) })
		if len(members) == 0 {
			continue
		}
		o := b.channel(newest.pkg, name, members[len(members)-1].position)
		if mode == semverMode {
			o.linkBySemver(members)
			continue
		}
		o.linkByReplaces(members, bundles)
		if len(o.channel.LeftOut) > 0 {
			b.notef("channel %s leaves out %s, which no replaces or skips of its head leads back to", name, fewNames(o.channel.LeftOut))
		}
	}
	return pkg
}

func fewNames(bundles []*catalog.Bundle) string {
	names := group.Map(bundles, func(b *catalog.Bundle) string { return b.Name })
	return phrase.And(phrase.Few(names, 4))
}

// mendDefaultChannel gives a package that lacks its default channel the first one of its newest
// bundle. It returns a warning if it had to.
func (b *builder) mendDefaultChannel(pkg *object, bundles []*bundleDir) []catalog.Fault {
	newest := slices.MaxFunc(bundles, compareBundleDirs)
	if b.channels[channelKey{pkg.name, pkg.defaultChannel}] != nil || len(newest.channels) == 0 {
		return nil
	}
	missing := pkg.defaultChannel
	pkg.defaultChannel = newest.channels[0]
	message := fmt.Sprintf("no bundle of %s is in its default channel, %s, so %s is taken in its place", pkg.name, missing, pkg.defaultChannel)
	return []catalog.Fault{{Kind: catalog.FaultDubious, Position: newest.annotationsAt, Message: message}}
}

// linkBySemver has each member replace the one before it. Of a CSV's own edges only the range counts.
func (o *object) linkBySemver(members []*bundleDir) {
	previous := ""
	for _, d := range members {
		e := d.entry
		e.Replaces, e.Skips, e.Origin = previous, nil, catalog.OriginSemverMode
		e.Lines = catalog.EdgeLines{SkipRange: e.Lines.SkipRange}
		o.addEntry(e)
		previous = d.name
	}
}

// linkByReplaces starts at the highest member and takes in what its edges lead back to, whichever
// channels those bundles name.
func (o *object) linkByReplaces(members, all []*bundleDir) {
	byName := map[string]*bundleDir{}
	for _, d := range all {
		byName[d.name] = d
	}
	taken, skipped := map[*bundleDir]bool{}, map[string]bool{}
	var take func(d *bundleDir)
	take = func(d *bundleDir) {
		if d == nil || taken[d] {
			return
		}
		taken[d] = true
		e := d.entry
		e.Origin = catalog.OriginCSV
		o.addEntry(e)
		for _, name := range d.entry.Skips {
			skipped[name] = true
			take(byName[name])
		}
	}
	// The chain ends at a skipped entry, as operator-registry demands of a channel.
	for d := members[len(members)-1]; d != nil && !taken[d] && !skipped[d.name]; d = byName[d.entry.Replaces] {
		take(d)
	}
	for _, d := range members {
		if !taken[d] {
			o.channel.LeftOut = append(o.channel.LeftOut, d.bundle)
		}
	}
}
