package imageset

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/olmsim/olmsim/internal/phrase"
)

// SplitImage returns an image's repository, with its host, and its tag or else its digest.
func SplitImage(image string) (repository, tag string) {
	image = strings.TrimPrefix(image, "docker://")
	repository, digest, _ := strings.Cut(image, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		return repository[:colon], repository[colon+1:]
	}
	return repository, digest
}

// Reads reports whether the entry's catalog is an image.
func (o *Operator) Reads(image string) bool {
	return strings.TrimPrefix(o.Catalog, "docker://") == strings.TrimPrefix(image, "docker://")
}

// Target returns where oc-mirror puts the catalog: a path below the mirror's own prefix, and a tag.
func (o *Operator) Target() (repository, tag string) {
	repository, tag = SplitImage(o.Catalog)
	_, repository, _ = strings.Cut(repository, "/")
	return cmp.Or(o.TargetCatalog, repository), cmp.Or(o.TargetTag, tag)
}

// Writes reports whether an image can be the mirrored catalog, on whichever mirror.
func (o *Operator) Writes(image string) bool {
	target, targetTag := o.Target()
	repository, tag := SplitImage(image)
	return tag == targetTag && strings.HasSuffix(repository, "/"+target)
}

// destination is what no two entries may share.
func (o *Operator) destination() string {
	source := strings.TrimPrefix(o.Catalog, "docker://")
	host, _, _ := strings.Cut(source, "/")
	repository, tag := o.Target()
	_, digest, _ := strings.Cut(source, "@")
	return host + "/" + repository + ":" + tag + phrase.If(o.TargetTag == "", digest)
}

var minorTag = regexp.MustCompile(`^v?(\d+\.\d+)$`)

// MinorOf returns the minor that is an image's tag, or "" if the tag is none.
func MinorOf(image string) string {
	_, tag := SplitImage(image)
	if m := minorTag.FindStringSubmatch(tag); m != nil {
		return m[1]
	}
	return ""
}

// Minor returns the minor that the entry's catalog is for, or "" if its tag does not tell.
func (o *Operator) Minor() string { return MinorOf(o.Catalog) }

var notInName = regexp.MustCompile(`[^a-z0-9-]`)

// ObjectNames returns those of the CatalogSource and the ClusterCatalog that oc-mirror writes for the entry.
func (o *Operator) ObjectNames() []string {
	const longestTag = 12
	repository, tag := o.Target()
	tag = strings.TrimPrefix(tag, "sha256:")
	name := path.Base(repository) + "-" + tag[:min(len(tag), longestTag)]
	name = notInName.ReplaceAllString(strings.ToLower(name), "-")
	return []string{"cs-" + name, "cc-" + name}
}
