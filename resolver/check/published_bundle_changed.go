package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

var publishedBundleChanged = &Rule{
	ID:       "published-bundle-changed",
	Severity: finding.Error,
	Doc: "A bundle of the base whose image, related images, properties or needs have changed. " +
		"A warning for a head, which may not be released yet, unless --releases lists it, and for one that is as an earlier commit had it. " +
		"Moving from olm.bundle.object to olm.csv.metadata is no change.",
	needs: []*need{needsBase},
	run: func(p *pass) {
		for _, h := range p.packageHistories(p.base) {
			if h.now == nil {
				continue
			}
			now := bundlesByName(h.now)
			for _, old := range h.was.Bundles {
				if b := now[old.Name]; b != nil {
					p.checkUnchanged(h, old, b)
				}
			}
		}
	},
}

func (p *pass) checkUnchanged(h packageHistory, old, b *catalog.Bundle) {
	changed := phrase.And(Differences(old, b))
	if changed == "" {
		return
	}
	mayBeUnreleased := len(p.base.channelsHeadedBy(h.was, old)) > 0 && !p.isListed(b)
	o := observation{bundle: b, position: b.Position, cause: changed}
	o.message = func(all summary) string {
		what := changed
		if imagesDiffer(old, b) {
			what += fmt.Sprintf(" (the image of %s was %s, and is %s)", b.VersionString(), shortImage(old.Image), shortImage(b.Image))
		}
		if gone := lostImages(old, b); len(gone) > 0 && !imagesDiffer(old, b) {
			what += fmt.Sprintf(" (%s no longer lists %s, so mirrors do not copy that)", b.VersionString(), shortImage(gone[0]))
		}
		if mayBeUnreleased {
			return fmt.Sprintf("%s: %s. That is fine before its release. After it, present users would not get the change: publish it as a new version.",
				all.sentence("is a head, and has changed"), what)
		}
		return fmt.Sprintf("%s since being published: %s. OLM never installs a version again, so present users do not get the change and new ones do. "+
			"Publish it as a new version.", all.sentence("has changed"), what)
	}
	if mayBeUnreleased {
		o.severity = finding.Warning
	} else {
		o = goingBackTo(p.restoredBundle(h, old, b), o)
	}
	p.report(o)
}

// imagesDiffer is false where one is not known, as for a bundle directory that has not been built yet.
func imagesDiffer(a, b *catalog.Bundle) bool {
	return a.Image != "" && b.Image != "" && a.Image != b.Image
}

// lostImages returns the related images of a bundle that a later form of it lacks. To add one only
// lets mirrors copy more, and one that keeps its digest in another registry is the same image.
func lostImages(old, b *catalog.Bundle) []string {
	return group.Filter(old.RelatedImages, func(image string) bool {
		isSame := func(other string) bool { return catalog.ImageIdentity(other) == catalog.ImageIdentity(image) }
		return !isSame(old.Image) && !slices.ContainsFunc(b.RelatedImages, isSame)
	})
}

// shortImage cuts a digest to the length that tells two apart.
func shortImage(image string) string {
	const kept = 12
	if name, digest, ok := strings.Cut(image, "@sha256:"); ok && len(digest) > kept {
		return name + "@sha256:" + digest[:kept] + "…"
	}
	return image
}

// Differences names the parts in which two forms of one bundle differ.
func Differences(a, b *catalog.Bundle) []string {
	var changed []string
	compare := func(what string, same bool) {
		if !same {
			changed = append(changed, what)
		}
	}
	compare("image", !imagesDiffer(a, b))
	if a.Guessed || b.Guessed {
		return changed
	}
	compare("related images", len(lostImages(a, b)) == 0)
	if !slices.EqualFunc(a.Properties, b.Properties, writtenAlike) {
		before, after := canonicalProperties(a), canonicalProperties(b)
		types := group.Map(slices.Concat(a.Properties, b.Properties), func(p catalog.Property) string { return p.Type })
		for _, typ := range group.Distinct(types) {
			compare(typ, slices.Equal(before[typ], after[typ]))
		}
	}
	if x, y := a.CSV, b.CSV; x != nil && y != nil {
		compare(fmt.Sprintf("minKubeVersion (from %q to %q)", x.MinKubeVersion, y.MinKubeVersion), x.MinKubeVersion == y.MinKubeVersion)
		compare("nativeAPIs", sameSet(x.NativeAPIs, y.NativeAPIs))
		compare("installModes", sameSet(x.InstallModes, y.InstallModes))
		compare("architectures", sameSet(x.Architectures, y.Architectures))
	}
	if listsManifests(a) && listsManifests(b) {
		identify := func(m catalog.Manifest) string { return m.API.String() + " " + m.Name }
		compare("manifests", sameSet(group.Map(a.Manifests, identify), group.Map(b.Manifests, identify)))
	}
	return changed
}

func writtenAlike(a, b catalog.Property) bool {
	return a.Type == b.Type && slices.Equal(a.Value, b.Value)
}

// canonicalProperties gives the values of each type, free of the order and layout that they were written in.
func canonicalProperties(b *catalog.Bundle) map[string][]string {
	values := map[string][]string{}
	for _, p := range b.Properties {
		value := jsontext.Value(slices.Clone(p.Value))
		_ = value.Canonicalize() // One with a repeated key is compared as it stands.
		values[p.Type] = append(values[p.Type], string(value))
	}
	for _, list := range values {
		slices.Sort(list)
	}
	return values
}

func sameSet[T comparable](a, b []T) bool {
	n := len(group.Distinct(slices.Concat(a, b)))
	return len(group.Distinct(a)) == n && len(group.Distinct(b)) == n
}
