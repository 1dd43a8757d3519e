package source

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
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
		if s.Varies() {
			image = ImageForEachMinor(image, imageset.MinorOf(image))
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

// minor returns the one minor that a source is for, going by its image or else the end of its path. It may be "".
func (s Source) minor() string {
	switch reference, isImage := load.Reference(s.Path); {
	case s.Varies():
		return ""
	case s.Image != "":
		return imageset.MinorOf(s.Image)
	case isImage:
		return imageset.MinorOf(reference)
	}
	file := filepath.Clean(s.Path)
	// A version further up may well be about something else, unless only the usual names of catalogs lie between.
	dir := filepath.Dir(file)
	for slices.Contains(catalogNames, filepath.Base(dir)) {
		dir = filepath.Dir(dir)
	}
	return cmp.Or(minorOf(filepath.Base(file)), minorOf(filepath.Base(dir)))
}

// isForOtherMinor reports whether a source is known to be for one minor, and an entry for another.
func (s Source) isForOtherMinor(o *imageset.Operator) bool {
	own := s.minor()
	return own != "" && o.Minor() != "" && o.Minor() != own && strings.TrimPrefix(o.TargetTag, "v") != own
}

// MinorsOf returns the minors that are the tags of some entries' catalogs.
func MinorsOf(entries []*imageset.Operator) []string {
	minors := group.Map(entries, (*imageset.Operator).Minor)
	return group.Distinct(group.Filter(minors, func(minor string) bool { return minor != "" }))
}

// Entries returns, for each source, the entries of a mirror set that select from it on a cluster.
//
// A source is matched by its image. One with no known image is matched by its name, if that is the
// entry's repository or CatalogSource. A lone source is matched to a set of one repository.
// None is matched to an entry for another minor.
func Entries(set *imageset.Set, all []Source, on Cluster) [][]*imageset.Operator {
	repositories := group.Distinct(group.Map(set.Operators, repositoryOf))
	alone := len(all) == 1 && len(repositories) == 1
	return group.Map(all, func(s Source) []*imageset.Operator {
		images := s.Images(on)
		entries := slices.DeleteFunc(slices.Clone(set.Operators), s.isForOtherMinor)
		written := group.Filter(entries, func(o *imageset.Operator) bool { return slices.ContainsFunc(images, o.Writes) })
		read := group.Filter(entries, func(o *imageset.Operator) bool { return slices.ContainsFunc(images, o.Reads) })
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
		named := group.Filter(entries, func(o *imageset.Operator) bool { return alone || len(images) == 0 && s.isNamedAfter(o) })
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
	return slices.Contains(append(o.ObjectNames(), base, stem, stem+"s"), s.Name)
}

// ofMinor picks among the tags of one repository. A tag that is not a minor serves them all.
func (s Source) ofMinor(entries []*imageset.Operator, on Cluster) []*imageset.Operator {
	images := group.Distinct(group.Map(entries, func(o *imageset.Operator) string { return o.Catalog }))
	if len(images) == 1 && !s.Varies() {
		return entries
	}
	return group.Filter(entries, func(o *imageset.Operator) bool {
		minor := o.Minor()
		return minor == cmp.Or(s.minor(), on.Minor) && minor != "" || minor == "" && len(images) == 1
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
	for _, p := range set.Problems {
		loaded.Notes = append(loaded.Notes, p.Error())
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

// otherMinor says that a source is for a minor of which a set has nothing. It is "" if that is not so.
func otherMinor(set *imageset.Set, s Source) string {
	if len(group.Filter(set.Operators, s.isForOtherMinor)) < len(set.Operators) || len(set.Operators) == 0 {
		return ""
	}
	return fmt.Sprintf("%s is for %s, and catalog %s is of another minor, %s", set.Place.File, phrase.And(MinorsOf(set.Operators)), s.Name, s.minor())
}

func unmirrored(set *imageset.Set, s Source, on Cluster) string {
	if mismatch := otherMinor(set, s); mismatch != "" {
		return mismatch + ", so it counts as empty"
	}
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
	for _, s := range all {
		if mismatch := otherMinor(set, s); mismatch != "" {
			return fmt.Errorf("%s: give the entry's own catalog, or --catalog-image %s=%s if this is it", mismatch, s.Name, set.Operators[0].Catalog)
		}
	}
	names := group.Map(all, func(s Source) string { return s.Name })
	images := group.Distinct(group.Map(set.Operators, func(o *imageset.Operator) string { return o.Catalog }))
	return fmt.Errorf("%s: no entry is matched to catalog %s: give --catalog-image %s=IMAGE, where IMAGE is %s",
		set.Place.File, phrase.Or(names), names[0], phrase.Or(phrase.Few(images, 4)))
}
