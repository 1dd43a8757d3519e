// Package perminor is about the sources that differ from one cluster minor to the next.
package perminor

import (
	"path/filepath"
	"strings"
)

// Placeholder stands for the minor in a source.
const Placeholder = "{version}"

// In reports whether any of the sources has the placeholder.
func In(sources ...string) bool { return strings.Contains(strings.Join(sources, " "), Placeholder) }

// Expand returns a source as it is for a minor.
func Expand(source, minor string) string { return strings.ReplaceAll(source, Placeholder, minor) }

// Stem returns the path to name a catalog after: its own or, if its base name would differ from one
// minor to the next, that of the directory above the placeholder.
func Stem(path string) string {
	if before, _, _ := strings.Cut(path, Placeholder); In(filepath.Base(path)) {
		return filepath.Dir(before + "x")
	}
	return path
}
