package document

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSmallFileHasLimits(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("x", maxSmallFileSize):   "",
		strings.Repeat("x", maxSmallFileSize+1): "limit of 8 MiB",
		strings.Repeat("1,", maxEntries+1):      "limit of 500,000",
	} {
		name := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := ReadSmallFile(name)
		if want == "" && string(got) != text || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%d bytes: got %v, want %q", len(text), err, want)
		}
	}
}
