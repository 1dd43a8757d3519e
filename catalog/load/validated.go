package load

import (
	"hash/maphash"
	"strings"

	"go.podman.io/image/v5/docker/reference"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/internal/document"
)

// validated has what was found to be valid in the bundles just before. Releases of one operator repeat
// most of it, and checking it again would add a third to the time of loading JSON.
type validated struct {
	definitions  map[uint64]bool
	repositories map[string]bool
}

func newValidated() *validated { return &validated{map[uint64]bool{}, map[string]bool{}} }

var hashSeed = maphash.MakeSeed()

// checkDefinitions returns why operator-registry refuses the crdDescriptions of an olm.csv.metadata.
func (m *validated) checkDefinitions(v document.Value) error {
	hash := v.Hash(hashSeed)
	if m.definitions[hash] {
		return nil
	}
	_, err := document.Decode[v1alpha1.CustomResourceDefinitions](v)
	if err == nil {
		m.definitions[hash] = true
	}
	return err
}

// checkImage returns why operator-registry refuses the name of an image.
func (m *validated) checkImage(image string) error {
	const digestLength = 64
	name := image
	repository, digest, _ := strings.Cut(image, "@sha256:")
	if len(digest) == digestLength && strings.Trim(digest, "0123456789abcdef") == "" {
		name = repository + "@sha256:" + strings.Repeat("0", digestLength) // One digest is as good as another.
	}
	if m.repositories[name] {
		return nil
	}
	_, err := reference.ParseNormalizedNamed(image)
	if err == nil {
		m.repositories[name] = true
	}
	return err
}
