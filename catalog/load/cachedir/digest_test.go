package cachedir

import (
	"bytes"
	"slices"
	"testing"
)

func TestDigestsDependOnTheContentAndTheKeyAlone(t *testing.T) {
	dir, text := t.TempDir(), bytes.Repeat([]byte("0123456789"), blockSize/4)
	digest := func(dir string, text []byte, writeSize int) Digest {
		key, err := LoadKey(dir)
		if err != nil {
			t.Fatal(err)
		}
		h := key.NewHasher()
		for part := range slices.Chunk(text, writeSize) {
			_, _ = h.Write(part)
		}
		return h.Digest()
	}
	want := digest(dir, text, len(text))
	for _, writeSize := range []int{1000, blockSize, blockSize + 1} {
		if digest(dir, text, writeSize) != want {
			t.Errorf("writes of %d bytes give another", writeSize)
		}
	}
	for _, at := range []int{0, blockSize, len(text) - 1} {
		edited := slices.Clone(text)
		edited[at]++
		if digest(dir, edited, len(text)) == want || digest(dir, text[:at], len(text)) == want {
			t.Errorf("a change at %d is missed", at)
		}
	}
	if digest(t.TempDir(), text, len(text)) == want {
		t.Error("another cache has the same key")
	}
}
