package format

import (
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
)

// After returns the channels of one package as a continuation of those that it has: every edge is
// spelt out, with the names of its bundles. The package may be nil.
func (c Channels) After(pkg *catalog.Package) Channels {
	if pkg == nil {
		return c
	}
	existing := Describe(pkg, false)
	named := slices.Concat(existing, c).namer()
	return group.Map(c, func(channel Channel) Channel {
		var above []declcfg.ChannelEntry
		if i := slices.IndexFunc(existing, func(old Channel) bool { return old.Name == channel.Name }); i >= 0 {
			above = existing[i].channelEntries(nil, named)
		}
		edges := channel.channelEntries(above, named)[len(above):]
		channel.Entries = slices.Clone(channel.Entries)
		for i, e := range edges {
			channel.Entries[i].Replaces, channel.Entries[i].Skips = &e.Replaces, e.Skips
		}
		return channel
	})
}

// HasFacts reports whether some entry says more of a bundle than its name and version.
func (c Channels) HasFacts(bundle string) bool {
	return slices.ContainsFunc(c, func(channel Channel) bool {
		return slices.ContainsFunc(channel.Entries, func(e Entry) bool { return channel.BundleName(e) == bundle && e.text() != noFacts })
	})
}

// namer returns a function that turns a version into the name of its bundle, in the channels of one package.
func (c Channels) namer() func(reference string) string {
	byVersion, isName := map[string]string{}, map[string]bool{}
	for _, channel := range slices.Backward(c) {
		for _, e := range slices.Backward(channel.Entries) {
			name := channel.BundleName(e)
			byVersion[strings.TrimPrefix(e.Version, "v")], isName[name] = name, true
		}
	}
	return func(reference string) string {
		version := strings.TrimPrefix(reference, "v")
		switch name, known := byVersion[version]; {
		case isName[reference] || !isVersion(version):
			return reference
		case known:
			return name
		}
		return c[0].Package + ".v" + version
	}
}

// channelEntries appends the entries, as a catalog has them, to those above.
func (c Channel) channelEntries(above []declcfg.ChannelEntry, named func(string) string) []declcfg.ChannelEntry {
	for _, e := range c.Entries {
		entry := declcfg.ChannelEntry{Name: c.BundleName(e), Skips: group.Map(e.Skips, named), SkipRange: e.SkipRange}
		entry.Replaces = implied(above, entry.Skips)
		if e.Replaces != nil {
			entry.Replaces = named(*e.Replaces)
		}
		above = append(above, entry)
	}
	return above
}
