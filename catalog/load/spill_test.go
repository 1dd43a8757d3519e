package load

import (
	"bytes"
	"math/rand/v2"
	"os"
	"runtime"
	"testing"

	"github.com/olmsim/olmsim/catalog"
)

func TestSpilledManifestsComeBackAndLeaveNoFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	var contents [][]byte
	var manifests []catalog.Manifest
	for i := range 4 {
		content := make([]byte, keptInMemory/2)
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(content)
		contents, manifests = append(contents, content), append(manifests, catalog.Manifest{Content: content}.Compress())
	}
	new(spill).take(manifests)
	for i, m := range manifests {
		if !m.HasContent() || !bytes.Equal(m.JSON(), contents[i]) {
			t.Errorf("manifest %d has changed", i)
		}
	}
	if manifests[0].Stored != nil || manifests[3].Compressed != nil && runtime.GOOS != "windows" {
		t.Error("only the first should stay in memory")
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%s is left", left[0].Name())
	}
}
