package cachedir

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestWhatWasUsedLongestAgoGoesFirst(t *testing.T) {
	const limit = 3 * (100 + checksumSize)
	dir := t.TempDir()
	for i, name := range []string{"a", "b", "c"} {
		Put(dir, name, make([]byte, 100))
		if err := os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(time.Duration(i-9)*time.Minute)); err != nil {
			t.Fatal(err)
		}
	}
	Get(dir, "a")
	Put(dir, "d", make([]byte, 100))
	Trim(dir, limit, 0)
	Trim(dir, 0, time.Hour)
	for name, want := range map[string]bool{"a": true, "b": false, "c": true, "d": true} {
		if _, kept := Get(dir, name); kept != want {
			t.Errorf("%s: kept is %t", name, kept)
		}
	}
	if size := Size(dir); size != limit {
		t.Errorf("it holds %d bytes", size)
	}
}
