package catalog

import "strings"

// ImageIdentity is equal for references to the same image. A digest names it in any registry, and
// catalogs are often rewritten to name another registry than their template does.
func ImageIdentity(reference string) string {
	if _, digest, ok := strings.Cut(reference, "@"); ok {
		return digest
	}
	return reference
}

// ImagesDiffer reports whether two references are known to name different images. That cannot be told of
// a tag and a digest, or of a reference that is empty.
func ImagesDiffer(a, b string) bool {
	alike := a != "" && b != "" && strings.Contains(a, "@") == strings.Contains(b, "@")
	return alike && lastElement(ImageIdentity(a)) != lastElement(ImageIdentity(b))
}

func lastElement(reference string) string { return reference[strings.LastIndex(reference, "/")+1:] }
