package source

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/load"
)

// Release reads a bundle directory that is about to be published in an image.
func (s *Set) Release(dir, image string, at load.Placement) (*load.Release, error) {
	return s.loader.Release(dir, image, at)
}

// MinorOfPath returns the OpenShift minor that the last element of a path to name one does, or "".
func MinorOfPath(path string) string {
	for _, element := range slices.Backward(strings.Split(filepath.ToSlash(path), "/")) {
		if minor := minorOf(element); minor != "" {
			return minor
		}
	}
	return ""
}
