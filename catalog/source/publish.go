package source

import "github.com/olmsim/olmsim/catalog/load"

// Release reads a bundle directory that is about to be published in an image.
func (s *Set) Release(dir, image string, at load.Placement) (*load.Release, error) {
	return s.loader.Release(dir, image, at)
}
