package source

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// Images returns the images that a source is known by on a cluster, the surest first: the one that
// was given for it, else the one that it is read from, else that of the cluster's catalog of its name.
// An image on one of the cluster's mirrors is followed by those that it mirrors.
func (s Source) Images(on Cluster) []string {
	image := s.Image
	if reference, ok := load.Reference(Expand(s.Path, on.Minor)); ok && image == "" {
		image = reference
	}
	if namesake, ok := on.Catalog(s.Name); ok && image == "" {
		image = namesake.Image
		if _, tag := imageset.SplitImage(image); s.Varies() {
			image = ImageForEachMinor(image, minorOfTag(tag))
		}
	}
	if image == "" {
		return nil
	}
	image = Expand(image, on.Minor)
	return append([]string{image}, on.Originals(image)...)
}

// Originals returns the images that an image on one of the cluster's mirrors is a copy of.
func (c Cluster) Originals(image string) []string {
	var originals []string
	longest := 0
	for _, rule := range c.Mirrors {
		for _, mirror := range rule.Mirrors {
			rest, ok := strings.CutPrefix(image, mirror)
			if !ok || rest == "" || !strings.ContainsAny(rest[:1], "/:@") || len(mirror) < longest || strings.HasPrefix(rule.Source, "*") {
				continue
			}
			if len(mirror) > longest {
				originals, longest = nil, len(mirror)
			}
			originals = append(originals, rule.Source+rest)
		}
	}
	return group.Distinct(originals)
}

var minorTag = regexp.MustCompile(`^v?(\d+\.\d+)$`)

// minorOfTag returns "" for a tag that is not a minor.
func minorOfTag(tag string) string {
	if m := minorTag.FindStringSubmatch(tag); m != nil {
		return m[1]
	}
	return ""
}

// MinorsOf returns the minors that are the tags of some entries' catalogs.
func MinorsOf(entries []*imageset.Operator) []string {
	minors := group.Map(entries, func(o *imageset.Operator) string {
		_, tag := imageset.SplitImage(o.Catalog)
		return minorOfTag(tag)
	})
	return group.Distinct(group.Filter(minors, func(minor string) bool { return minor != "" }))
}

// Entries returns, for each source, the entries of a mirror set that select from it on a cluster.
//
// A source is matched by its image. One with no known image is matched by its name, if that is the
// entry's repository or CatalogSource. A lone source is matched to a set of one repository.
func Entries(set *imageset.Set, all []Source, on Cluster) [][]*imageset.Operator {
	repositories := group.Distinct(group.Map(set.Operators, repositoryOf))
	alone := len(all) == 1 && len(repositories) == 1
	return group.Map(all, func(s Source) []*imageset.Operator {
		images := s.Images(on)
		written := group.Filter(set.Operators, func(o *imageset.Operator) bool { return slices.ContainsFunc(images, o.Writes) })
		read := group.Filter(set.Operators, func(o *imageset.Operator) bool { return slices.ContainsFunc(images, o.Reads) })
		sameRepository := func(image string) bool {
			repository, _ := imageset.SplitImage(image)
			return slices.Contains(repositories, repository)
		}
		switch {
		case len(read) > 0 && (len(written) == 0 || read[0].Reads(images[0])):
			return read
		case len(written) > 0:
			return written
		case slices.ContainsFunc(images, sameRepository): // The set has other tags of it.
			return nil
		}
		named := group.Filter(set.Operators, func(o *imageset.Operator) bool { return alone || len(images) == 0 && s.isNamedAfter(o) })
		return s.ofMinor(named, on)
	})
}

func repositoryOf(o *imageset.Operator) string {
	repository, _ := imageset.SplitImage(o.Catalog)
	return repository
}

// isNamedAfter also takes redhat-operators for redhat-operator-index, as OpenShift names its catalogs.
func (s Source) isNamedAfter(o *imageset.Operator) bool {
	base := path.Base(repositoryOf(o))
	stem := strings.TrimSuffix(base, "-index")
	return slices.Contains([]string{base, stem, stem + "s", o.CatalogSource()}, s.Name)
}

// ofMinor picks among the tags of one repository. A tag that is not a minor serves them all.
func (s Source) ofMinor(entries []*imageset.Operator, on Cluster) []*imageset.Operator {
	images := group.Distinct(group.Map(entries, func(o *imageset.Operator) string { return o.Catalog }))
	if len(images) == 1 && !s.Varies() {
		return entries
	}
	return group.Filter(entries, func(o *imageset.Operator) bool {
		_, tag := imageset.SplitImage(o.Catalog)
		minor := minorOfTag(tag)
		return minor == on.Minor && minor != "" || minor == "" && len(images) == 1
	})
}

type mirrorKey struct {
	catalog *catalog.Catalog
	entry   *imageset.Operator
}

type mirrored struct {
	catalog  *catalog.Catalog
	problems []imageset.Flaw
}

// filter returns an empty catalog for no entry.
func (s *Set) filter(c *catalog.Catalog, entry *imageset.Operator) mirrored {
	return s.mirrored.Get(mirrorKey{c, entry}, func() mirrored {
		kept, problems := entry.Filter(c)
		return mirrored{kept, problems}
	})
}

// mirror leaves of what was loaded only what the mirror set keeps. A catalog that only provides
// dependencies stays whole if the set has no entry for it.
func (s *Set) mirror(loaded *Loaded, set *imageset.Set, with []Source, on Cluster) error {
	if err := imageset.FirstFatal(set.Problems); err != nil {
		return err
	}
	entries := Entries(set, loaded.Sources, on)
	loaded.Catalogs, loaded.With, loaded.Base = slices.Clone(loaded.Catalogs), slices.Clone(loaded.With), slices.Clone(loaded.Base)
	for i, source := range loaded.Sources {
		var entry *imageset.Operator
		if len(entries[i]) > 0 {
			entry, loaded.mirrored = entries[i][0], true
		} else {
			loaded.Notes = append(loaded.Notes, unmirrored(set, source, on))
		}
		if len(entries[i]) > 1 {
			loaded.Notes = append(loaded.Notes, fmt.Sprintf("%s has %s more than once, and the entry on line %d is used", set.Place.File, entry.Catalog, entry.Place.Line))
		}
		result := s.filter(loaded.Catalogs[i], entry)
		if err := imageset.FirstFatal(result.problems); err != nil {
			return &Error{source.Name, err}
		}
		loaded.Catalogs[i] = result.catalog
		for _, p := range result.problems {
			// A catalog that was loaded in part lacks packages that exist.
			if p.Kind != imageset.UnknownName || p.Channel != "" {
				loaded.Notes = append(loaded.Notes, p.Error())
			}
		}
		for j, before := range loaded.Base {
			if before.Name == source.Name {
				loaded.Base[j] = s.filter(before, entry).catalog
			}
		}
	}
	for i, own := range Entries(set, slices.Concat(with, loaded.Sources), on)[:len(with)] {
		if len(own) > 0 {
			loaded.With[i] = s.filter(loaded.With[i], own[0]).catalog
		}
	}
	return nil
}

func unmirrored(set *imageset.Set, s Source, on Cluster) string {
	subject := "catalog " + s.Name + phrase.If(s.Varies(), " at "+on.Minor)
	if images := s.Images(on); len(images) > 0 {
		return fmt.Sprintf("%s has no entry for %s, so nothing of %s is on the mirror", set.Place.File, images[len(images)-1], subject)
	}
	return fmt.Sprintf("no entry of %s is matched to %s, so it counts as empty; --catalog-image %s=IMAGE gives its image", set.Place.File, subject, s.Name)
}

// checkAnyMirrored returns an error if the mirror set has nothing to do with the catalogs.
func checkAnyMirrored(spec Spec, all []Loaded) error {
	set := spec.ImageSet
	if set == nil || spec.Group != "" || slices.ContainsFunc(all, func(loaded Loaded) bool { return loaded.mirrored }) {
		return nil
	}
	return NoEntryError(set, spec.Sources)
}

// NoEntryError says that no source was matched to any entry of a mirror set.
func NoEntryError(set *imageset.Set, all []Source) error {
	if len(set.Operators) == 0 {
		return fmt.Errorf("%s mirrors no operators", set.Place.File)
	}
	names := group.Map(all, func(s Source) string { return s.Name })
	images := group.Distinct(group.Map(set.Operators, func(o *imageset.Operator) string { return o.Catalog }))
	return fmt.Errorf("%s: no entry is matched to catalog %s: give --catalog-image %s=IMAGE, where IMAGE is %s",
		set.Place.File, phrase.Or(names), names[0], phrase.Or(phrase.Few(images, 4)))
}
