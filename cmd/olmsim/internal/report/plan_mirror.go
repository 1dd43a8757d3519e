package report

import (
	"fmt"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/mirror"
)

// ImageNotes says what a list of images lacks, and which of them a digest mirror does not serve.
func ImageNotes(images mirror.Images) []string {
	var notes []string
	if len(images.Lacking) > 0 {
		notes = append(notes, "no image is known for "+phrase.And(phrase.Few(images.Lacking, 4)))
	}
	if byTag := images.ByTag(); len(byTag) > 0 {
		notes = append(notes, fmt.Sprintf("%s %s given by tag, which an ImageDigestMirrorSet does not redirect: the cluster needs an ImageTagMirrorSet too",
			phrase.And(phrase.Few(byTag, 3)), phrase.Agree(len(byTag), "is", "are")))
	}
	return notes
}

// ImageSetNotes says what a mirror set for some clusters holds, beside what their plans need.
func ImageSetNotes(set *mirror.Set, needed mirror.Images, clusters int) []string {
	plans := phrase.Agree(clusters, "the plan needs", "the plans need")
	size := fmt.Sprintf("the set holds %s of %s, and %s %d of %d",
		phrase.Count(len(set.Held.All), "image"), phrase.Count(set.Held.Bundles, "bundle"), plans, len(needed.All), needed.Bundles)
	if len(set.Unproved) == 0 {
		size += "; " + phrase.Agree(clusters, "the plan", "each plan") + " comes out the same on what it keeps"
	}
	notes := []string{size}
	for _, f := range group.Filter(set.Forbidden, func(f mirror.Forbidden) bool { return f.KeptOut }) {
		notes = append(notes, forbidding(f)+", and the set keeps it out")
	}
	return append(notes, ImageNotes(set.Held)...)
}

// ImageSetWarnings says where a mirror set does not do all that a plan would have it do.
func ImageSetWarnings(set *mirror.Set) []string {
	var warnings []string
	for _, c := range set.Unproved {
		warnings = append(warnings, c.Prefix()+"no set was found on which the plan comes out the same; plan --imageset shows what this one gives")
	}
	for _, f := range group.Filter(set.Forbidden, func(f mirror.Forbidden) bool { return !f.KeptOut }) {
		warnings = append(warnings, forbidding(f)+", and the set cannot keep it out: hold it back as the plan says")
	}
	return group.Distinct(warnings)
}

func forbidding(f mirror.Forbidden) string {
	clusters := f.Cluster.Plan.Clusters
	when := phrase.If(len(clusters) > 1, fmt.Sprint(" on ", clusters[f.Stage]))
	return fmt.Sprintf("%s%s must not be installed after %s%s", f.Cluster.Prefix(), f.Release.Name, f.From.Name, when)
}
