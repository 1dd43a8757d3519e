package check

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

// Policy has the rules that a catalog's maintainers set themselves.
type Policy struct {
	// MaxMinorJump is the most minors that an edge may cross. The next major's first minor counts as one.
	MaxMinorJump *int `json:"maxMinorJump"`
	// Registries has the registries or repositories that every bundle image and related image must lie under.
	Registries []string `json:"registries"`
	// DisposableChannels are those in which no upgrade path is promised. In a name, * stands for any text.
	DisposableChannels []string `json:"disposableChannels"`
}

// validate takes the text that the policy was read from.
func (p Policy) validate(written document.Value) error {
	if p.MaxMinorJump != nil && *p.MaxMinorJump < 0 {
		return written.Field("maxMinorJump").Errorf("maxMinorJump is negative")
	}
	for _, registry := range p.Registries {
		if registry == "" || strings.Contains(registry, "://") || strings.ContainsAny(registry, "* ") {
			return written.Field("registries").Errorf("%q is not the start of an image, such as registry.example.com/team", registry)
		}
	}
	for _, pattern := range p.DisposableChannels {
		if _, err := path.Match(pattern, ""); err != nil {
			return written.Field("disposableChannels").Errorf("%q is not a channel's name, or a pattern such as nightly-*", pattern)
		}
	}
	return nil
}

// IsDisposable reports whether no upgrade path is promised in a channel.
func (p Policy) IsDisposable(channel string) bool {
	return channel != "" && slices.ContainsFunc(p.DisposableChannels, func(pattern string) bool {
		matches, _ := path.Match(pattern, channel) // A bad pattern matches nothing.
		return matches
	})
}

// Promised leaves out the disposable channels.
func (p Policy) Promised(channels []*index.Order) []*index.Order {
	return group.Filter(channels, func(o *index.Order) bool { return !p.IsDisposable(o.Channel.Name) })
}

// Forbids reports whether an edge of a channel is too long.
func (p Policy) Forbids(channel string, j index.Jump) bool {
	return p.MaxMinorJump != nil && j.Minors > *p.MaxMinorJump && !p.IsDisposable(channel)
}

// admits does not take example.com.test for an image of example.com, nor example.com/teammate for one of example.com/team.
func (p Policy) admits(image string) bool {
	return len(p.Registries) == 0 || slices.ContainsFunc(p.Registries, func(start string) bool {
		rest, found := strings.CutPrefix(image, start)
		return found && (rest == "" || strings.ContainsAny(rest[:1], "/:@") || strings.ContainsAny(start[len(start)-1:], "/-_"))
	})
}

// waives reports whether an observation is about an upgrade path that is not promised.
func (p Policy) waives(o *observation) bool {
	aboutPaths := []*Rule{stranded, replacesUnknown, channelDeadEnd, csvEdgeIgnored, versionGap, nextCatalogGap, channelRemoved, upgradePathLost}
	switch {
	case len(p.DisposableChannels) == 0:
		return false
	case o.rule == publishedBundleChanged || o.rule == publishedBundleRemoved:
		return o.target.base != nil && o.bundle != nil && p.isOnlyInDisposable(o.bundle, o.target.base.Catalogs)
	}
	return p.IsDisposable(o.channel) && (o.from != nil || slices.Contains(aboutPaths, o.rule))
}

func (p Policy) isOnlyInDisposable(b *catalog.Bundle, catalogs []*catalog.Catalog) bool {
	var channels []*catalog.Channel
	for _, pkg := range listings(catalogs, b.Package) {
		channels = append(channels, group.Filter(pkg.Channels, func(c *catalog.Channel) bool { return c.Entry(b.Name) != nil })...)
	}
	return len(channels) > 0 && !slices.ContainsFunc(channels, func(c *catalog.Channel) bool { return !p.IsDisposable(c.Name) })
}

var policyJump = &Rule{
	ID:       "policy-jump",
	Severity: finding.Error,
	Doc:      "An edge that crosses more minors than the configuration's policy.maxMinorJump.",
	run: func(p *pass) {
		if p.Policy.MaxMinorJump == nil {
			return
		}
		for _, pkg := range p.packages() {
			origins := index.NewOrigins(slices.Concat(pkg.Bundles, p.bundlesOfPreviousVersion()))
			for _, c := range pkg.Channels {
				for _, j := range origins.Jumps(c) {
					if p.Policy.Forbids(c.Name, j) {
						p.reportLongJump(c, j)
					}
				}
			}
		}
	},
}

// bundlesOfPreviousVersion returns what a cluster may bring along from the catalog of the version before.
func (p *pass) bundlesOfPreviousVersion() []*catalog.Bundle {
	if p.previous == nil {
		return nil
	}
	return p.previous.index.Bundles(p.name)
}

func (p *pass) reportLongJump(c *catalog.Channel, j index.Jump) {
	p.report(observation{
		channel: c.Name, bundle: j.To.Bundle, from: j.From, position: j.To.Position, cause: j.To.Name, advice: string(j.To.EdgeFrom(j.From)),
		message: func(all summary) string {
			return fmt.Sprintf("In %s, %s takes over from %s by its %s, and the policy lets an edge cross %s at most. Remove or narrow that edge.",
				all.channels(), all.bundles(), all.origins(), phrase.And(all.adviceList()), phrase.Count(*p.Policy.MaxMinorJump, "minor"))
		},
	})
}

var policyRegistry = &Rule{
	ID:       "policy-registry",
	Severity: finding.Error,
	Doc:      "A bundle image or a related image that lies under none of the configuration's policy.registries.",
	run: func(p *pass) {
		for _, b := range p.bundlesWith(anyBundle) {
			for _, image := range append([]string{b.Image}, b.RelatedImages...) {
				if image == "" || p.Policy.admits(image) {
					continue
				}
				registry, _, _ := strings.Cut(image, "/")
				p.report(observation{bundle: b, position: b.Position, cause: registry, detail: image, message: func(all summary) string {
					return fmt.Sprintf("%s %s, and the policy allows only images under %s. Name the published image.",
						all.sentence("has"), phrase.And(phrase.Few(group.Map(all.detailList(), shortImage), 3)), phrase.Or(p.Policy.Registries))
				}})
			}
		}
	},
}

// PolicyRules returns those that hold a catalog to its Policy.
func PolicyRules() []*Rule { return []*Rule{policyJump, policyRegistry} }
