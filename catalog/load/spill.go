package load

import (
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/olmsim/olmsim/catalog"
)

// keptInMemory is how many bytes of compressed manifests are not worth a file.
const keptInMemory = 2 << 20

// A spill holds the manifests of bundle directories out of memory, since a repository can have
// gigabytes of them. Its file has no name, so nothing is left behind however the program ends.
type spill struct {
	// offered counts the bytes of all the manifests, and end those that are in the file.
	offered, end atomic.Int64
	once         sync.Once
	file         *os.File
}

// open leaves the file nil where there is no place for it, or where an open file cannot be removed.
func (s *spill) open() {
	file, err := os.CreateTemp("", "olmsim-manifests-")
	if err != nil {
		return
	}
	if os.Remove(file.Name()) != nil {
		_ = file.Close()
		_ = os.Remove(file.Name())
		return
	}
	s.file = file
}

// take moves compressed manifests to the file. One that cannot be written stays in memory.
func (s *spill) take(manifests []catalog.Manifest) {
	for i, m := range manifests {
		size := int64(len(m.Compressed))
		if size == 0 || s.offered.Add(size) < keptInMemory {
			continue
		}
		if s.once.Do(s.open); s.file == nil {
			return
		}
		start := s.end.Add(size) - size
		if _, err := s.file.WriteAt(m.Compressed, start); err == nil {
			manifests[i].Compressed, manifests[i].Stored = nil, io.NewSectionReader(s.file, start, size)
		}
	}
}
