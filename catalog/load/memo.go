package load

import (
	"hash/maphash"
	"strings"

	"go.podman.io/image/v5/docker/reference"

	"github.com/olmsim/olmsim/internal/document"
)

// A memo has what was found to be valid in the bundles just before. Releases of one operator repeat
// most of it, and checking it again would take half of the time of loading. A nil memo keeps nothing.
type memo struct {
	values       map[uint64]bool
	repositories map[string]bool
}

func newMemo() *memo { return &memo{map[uint64]bool{}, map[string]bool{}} }

var memoSeed = maphash.MakeSeed()

func (m *memo) knows(v document.Value) bool { return m != nil && m.values[v.Hash(memoSeed)] }

func (m *memo) learn(v document.Value) {
	if m != nil {
		m.values[v.Hash(memoSeed)] = true
	}
}

// checkImage returns why operator-registry refuses the name of an image.
func (m *memo) checkImage(image string) error {
	const digestLength = 64
	name := image
	if repository, digest, ok := strings.Cut(image, "@sha256:"); ok && len(digest) == digestLength && strings.Trim(digest, "0123456789abcdef") == "" {
		name = repository + "@sha256:" + strings.Repeat("0", digestLength) // One digest is as good as another.
	}
	if m != nil && m.repositories[name] {
		return nil
	}
	_, err := reference.ParseNormalizedNamed(image)
	if m != nil && err == nil {
		m.repositories[name] = true
	}
	return err
}
