package load

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

func (r *rendering) renderBasic() error {
	pkg, images, err := r.readEntries(func(entry document.Value) bool { return textOf(entry.Field("schema")) == declcfg.SchemaBundle })
	if err != nil {
		return err
	}
	var leftOver []document.Value
	seen := map[string]bool{}
	for _, entry := range images {
		image := textOf(entry.Field("image"))
		if seen[image] {
			r.warnOfImages(positionOf(entry), "the template lists the image %s twice", image)
			continue
		}
		seen[image] = true
		o, err := r.match(pkg, image, textOf(entry.Field("name")))
		if err != nil {
			return err
		}
		if o != nil {
			listed := *o
			listed.position = positionOf(entry) // If it is in no channel, the fault is here and not where it was found.
			r.include(&listed)
		} else {
			leftOver = append(leftOver, entry)
		}
	}
	r.pairEntriesWithImages(pkg, leftOver)

	for _, d := range slices.SortedFunc(slices.Values(r.dir.bundles), compareBundleDirs) {
		if release, ok := r.releaseOf(d); ok && !r.spent[d] && r.included[d.name] == nil && r.isNew(d, release.Channels) {
			r.include(d.inImage(""))
			r.place(d.bundle, release)
		}
	}
	return nil
}

// entriesWithoutBundle returns, once for each name, the channel entries that no image was matched to.
func (r *rendering) entriesWithoutBundle() []*catalog.Entry {
	var entries []*catalog.Entry
	seen := map[string]bool{}
	for _, o := range r.objects {
		if o.channel == nil {
			continue
		}
		for _, e := range o.channel.Entries {
			if r.included[e.Name] == nil && !seen[e.Name] {
				seen[e.Name] = true
				entries = append(entries, e)
			}
		}
	}
	return entries
}

// pairEntriesWithImages finds a bundle for each channel entry that is left over, since it can be in
// one of the images that are left over. Each image holds one bundle, so the two must be as many.
func (r *rendering) pairEntriesWithImages(pkg string, images []document.Value) {
	var unpaired []*catalog.Entry
	for _, e := range r.entriesWithoutBundle() {
		i := slices.IndexFunc(images, func(image document.Value) bool { return mayHold(image, e.Name) })
		if i < 0 {
			unpaired = append(unpaired, e)
			continue
		}
		r.includeEntry(pkg, e, textOf(images[i].Field("image")))
		images = slices.Delete(images, i, i+1)
	}
	unpaired = slices.DeleteFunc(unpaired, func(e *catalog.Entry) bool {
		d := r.named(pkg, e.Name)
		if d == nil {
			return len(images) == 0 // Validation says that it has no bundle.
		}
		_, awaitsImage := r.releaseOf(d)
		if awaitsImage = awaitsImage && len(images) < len(unpaired); awaitsImage {
			r.include(d.inImage("")) // The release pipeline adds it.
		}
		return awaitsImage
	})
	for _, e := range unpaired {
		image := ""
		if len(images) == 1 && len(unpaired) == 1 {
			image = textOf(images[0].Field("image"))
		}
		r.includeEntry(pkg, e, image)
	}
	r.unmatched = group.Map(images, func(image document.Value) string { return textOf(image.Field("image")) })

	names := group.Map(unpaired, func(e *catalog.Entry) string { return e.Name })
	surplus := len(images) - len(unpaired)
	listed, supplied := phrase.Count(len(r.included), "bundle"), phrase.Count(len(r.included)+surplus, "image")
	counts := fmt.Sprintf("the template's channels list %s, and it has %s", listed, supplied)
	switch {
	case surplus < 0:
		which := phrase.And(phrase.Few(names, 4))
		if len(images) > 0 {
			which = fmt.Sprintf("%d of %s", -surplus, which)
		}
		r.warnOfImages(unpaired[len(unpaired)-1].Position, "%s: there is none for %s", counts, which)
	case surplus > 0:
		r.warnOfImages(positionOf(images[len(images)-1]), "%s: the rest are in no channel", counts)
	}
}

// warnOfImages records something for which opm refuses the rendered catalog. The graph is whole all the same.
func (r *rendering) warnOfImages(at catalog.Position, format string, args ...any) {
	r.warnings = append(r.warnings, catalog.Fault{Kind: catalog.FaultImages, Position: at, Message: fmt.Sprintf(format, args...)})
}

// mayHold reports whether the name or the tag of a template's image is that of a bundle.
func mayHold(image document.Value, bundle string) bool {
	if name := textOf(image.Field("name")); name != "" {
		return name == bundle
	}
	_, tag := splitImage(textOf(image.Field("image")))
	_, version := catalog.SplitName(bundle)
	return version != "" && tag == versionAsTag(version)
}

// versionAsTag spells a version as a tag has to, which cannot hold a "+".
func versionAsTag(version string) string { return strings.ReplaceAll(version, "+", "-") }

// includeEntry adds the bundle that an entry names: from a directory, or else by the version in its name.
func (r *rendering) includeEntry(pkg string, e *catalog.Entry, image string) {
	if d := r.named(pkg, e.Name); d != nil {
		r.include(d.inImage(image))
	} else if _, version := catalog.SplitName(e.Name); version != "" {
		r.include(r.guess(&catalog.Bundle{Name: e.Name, Package: pkg, Image: image, Position: e.Position}, version))
	}
}

// isNew tells a release that is on its way into the template from one that has been taken out of it.
func (r *rendering) isNew(d *bundleDir, channels []string) bool {
	isHigher := func(e *catalog.Entry) bool {
		b := r.included[e.Name]
		return b != nil && b.Version.GT(d.bundle.Version)
	}
	return !slices.ContainsFunc(channels, func(name string) bool {
		o := r.channels[channelKey{d.pkg, name}]
		return o != nil && slices.ContainsFunc(o.channel.Entries, isHigher)
	})
}
