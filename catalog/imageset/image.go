package imageset

import (
	"cmp"
	"path"
	"strings"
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

// CatalogSource returns the name of the CatalogSource that oc-mirror writes for the entry.
func (o *Operator) CatalogSource() string {
	repository, tag := o.Target()
	return "cs-" + path.Base(repository) + "-" + strings.ReplaceAll(tag, ".", "-")
}
