package collect

import (
	"archive/tar"
	"bytes"
	"io"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

func TestCompressedArchives(t *testing.T) {
	for name, compress := range map[string]func(io.Writer) (io.WriteCloser, error){
		"gather.tar.xz":  func(w io.Writer) (io.WriteCloser, error) { return xz.NewWriter(w) },
		"gather.tar.zst": func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
	} {
		var file bytes.Buffer
		compressed, err := compress(&file)
		must(t, err)
		archive, dump := tar.NewWriter(compressed), listOf(subscriptionItem, csvItem)
		must(t, archive.WriteHeader(&tar.Header{Name: "olm.yaml", Size: int64(len(dump))}))
		_, err = io.WriteString(archive, dump)
		must(t, err)
		must(t, archive.Close())
		must(t, compressed.Close())

		var s Snapshot
		must(t, s.Read(name, &file))
		p, err := s.Profile()
		must(t, err)
		expectEntries(t, p, "package: app")
	}
}
