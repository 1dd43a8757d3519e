// Package imageref tells whether two references name the same image.
package imageref

import "strings"

// Identity is equal for references to the same image. A digest names it in any registry, and
// catalogs are often rewritten to name another registry than their template does.
func Identity(reference string) string {
	if _, digest, ok := strings.Cut(reference, "@"); ok {
		return digest
	}
	return reference
}

// Differ reports whether two references are known to name different images. That cannot be told of
// a tag and a digest, or of a reference that is empty.
func Differ(a, b string) bool {
	alike := a != "" && b != "" && strings.Contains(a, "@") == strings.Contains(b, "@")
	return alike && lastElement(Identity(a)) != lastElement(Identity(b))
}

func lastElement(reference string) string { return reference[strings.LastIndex(reference, "/")+1:] }
