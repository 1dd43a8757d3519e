package source

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
)

var (
	dotBesideLetter = regexp.MustCompile(`\.([^\d])|([^\d])\.`)
	// compactMinor matches v418.
	compactMinor = regexp.MustCompile(`(?i)(?:^|[-_])(?:v|ocp)?(4)([12]\d)(?:$|[-_])`)
	minorInImage = regexp.MustCompile(`[:/]v?(4\.(?:[6-9]|[1-9]\d)|5\.\d\d?)(?:$|[^\d])`)
)

// minorOfDockerfile reads Dockerfile.v4.18, catalog-4-18.Containerfile and the like.
func minorOfDockerfile(name string) string {
	name = dotBesideLetter.ReplaceAllString(name, "$2-$1")
	if m := compactMinor.FindStringSubmatch(name); m != nil {
		return m[1] + "." + m[2]
	}
	return minorOf(name)
}

// minorOfImages returns the version of the first that is OpenShift's build of opm.
func minorOfImages(images []string) string {
	for _, image := range images {
		if m := minorInImage.FindStringSubmatch(image); m != nil && strings.Contains(image, "operator-registry") {
			return m[1]
		}
	}
	return ""
}

// MinorOfPath returns the last OpenShift minor that a path names, or "".
func MinorOfPath(path string) (minor string) {
	for element := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		minor = cmp.Or(minorOf(element), minor)
	}
	return minor
}

// statedMinor is the one that the names of the files give. A base image's tag says less: it often lags
// behind, and one image may be published for several versions.
func (s shipment) statedMinor() string {
	dir, ofDirectory := filepath.Dir(s.by.path), ""
	if !isUnder(s.path, dir) {
		ofDirectory = MinorOfPath(dir)
	}
	compact := strings.ReplaceAll(s.by.tagged, ".", "")
	if stated := cmp.Or(s.by.named, ofDirectory, s.minor); stated != "" || !strings.Contains(s.path, compact) {
		return stated
	}
	return s.by.tagged
}

// minorsBuiltFor falls back on the base image: as the pipelines set it, and else as the Dockerfile has it.
// Where a build has several catalogs to choose from, a pipeline is for those that it names.
func (s shipment) minorsBuiltFor(all []shipment) []string {
	if stated := s.statedMinor(); stated != "" {
		return []string{stated}
	}
	isOtherChoice := func(other shipment) bool {
		return other.by.path == s.by.path && other.kind == s.kind && other.path != s.path
	}
	hasChoice := slices.ContainsFunc(all, isOtherChoice)
	var minors []string
	for _, p := range s.by.pipelines {
		if !hasChoice || p.names(s.path) {
			minors = append(minors, p.minors...)
		}
	}
	if len(minors) == 0 {
		return []string{s.by.tagged}
	}
	return minors
}

// assignMinors returns the items of some shipments. One that is in a series of catalogs comes once for
// each of its minors. Any other keeps its minors in builtFor.
func assignMinors(shipments []shipment, isSeries bool) []item {
	var items []item
	var stated [][]string
	for _, alike := range group.By(shipments, func(s shipment) string { return strings.Join(s.paths(), "\n") }) {
		// A build that only may take it has no say against one that does, or against its path.
		sure := group.Filter(alike, func(s shipment) bool { return s.served })
		var minors []string
		if own := alike[0].minor; len(sure) < len(alike) {
			minors = []string{own}
			if own == "" && len(sure) == 0 {
				sure = alike
			}
		}
		f := slices.Concat(sure, alike)[0].item
		for _, s := range sure {
			minors, f.builtFor = append(minors, s.statedMinor()), append(f.builtFor, s.minorsBuiltFor(shipments)...)
		}
		f.builtFor = append(f.builtFor, minors...)
		minors, f.builtFor = knownMinors(minors), knownMinors(f.builtFor)
		items, stated = append(items, f), append(stated, minors)
	}
	for _, minors := range stated {
		isOther := func(others []string) bool { return len(others) > 0 && !slices.Equal(others, minors) }
		isSeries = isSeries || len(minors) > 0 && slices.ContainsFunc(stated, isOther)
	}
	var assigned []item
	for i, f := range items {
		if !isSeries || len(stated[i]) == 0 {
			assigned = append(assigned, f)
			continue
		}
		assigned = append(assigned, f.forEach(stated[i])...)
	}
	return assigned
}

func knownMinors(minors []string) []string {
	return sortMinors(slices.DeleteFunc(minors, func(minor string) bool { return minor == "" }))
}

func (f item) forEach(minors []string) []item {
	return group.Map(minors, func(minor string) item {
		f.minor, f.builtFor = minor, nil
		return f
	})
}

// followCatalogs gives a template the minors of its catalog, where only Dockerfiles name those.
// Its catalog is the one that has the template's name in its path, or else the only one beside it.
func followCatalogs(items []item) []item {
	catalogs := group.Filter(items, func(f item) bool { return f.kind == catalogItem && f.minor != "" && MinorOfPath(f.path) == "" })
	var all []item
	for _, f := range items {
		own := group.Filter(catalogs, func(c item) bool { return strings.Contains(c.path, stem(f.path)) })
		if len(own) == 0 {
			own = group.Filter(catalogs, func(c item) bool { return isUnder(c.path, filepath.Dir(f.path)) })
		}
		if f.kind != templateItem || f.minor != "" || len(group.By(own, func(c item) string { return c.path })) != 1 {
			all = append(all, f)
			continue
		}
		all = append(all, f.forEach(group.Map(own, func(c item) string { return c.minor }))...)
	}
	return all
}
