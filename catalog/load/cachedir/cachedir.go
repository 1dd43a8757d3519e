// Package cachedir keeps a cache directory within a size, and keeps files in one. An entry is a file or
// a directory that appears whole, by a rename, so that runs need no lock and a kill does no harm.
// Nothing here fails: a cache that cannot be used is simply not there.
//
// Nothing in it is promised.
package cachedir

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/natefinch/atomic"
	"github.com/zeebo/xxh3"
)

const checksumSize = 8

// Get returns what Put has kept under a name, unless it has been damaged since.
func Get(dir, name string) ([]byte, bool) {
	path := filepath.Join(dir, name)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	file, err := os.ReadFile(path)
	if err != nil || len(file) < checksumSize || binary.BigEndian.Uint64(file) != checksum(name, file[checksumSize:]) {
		return nil, false
	}
	Touch(path)
	return file[checksumSize:], true
}

// checksum covers the name, so that one entry cannot pass for another.
func checksum(name string, content []byte) uint64 {
	return xxh3.HashSeed(content, xxh3.HashString(name))
}

// Put keeps content under a name.
func Put(dir, name string, content []byte) {
	if os.MkdirAll(dir, 0o700) != nil {
		return
	}
	sum := binary.BigEndian.AppendUint64(nil, checksum(name, content))
	_ = atomic.WriteFile(filepath.Join(dir, name), io.MultiReader(bytes.NewReader(sum), bytes.NewReader(content)))
}

// Touch records that an entry was used.
func Touch(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) }

// Trim removes the entries that were used longest ago until the rest fit the limit. It leaves those
// used within grace, which another run may be reading.
func Trim(dir string, limit int64, grace time.Duration) {
	entries, _ := os.ReadDir(dir)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos {
		path := filepath.Join(dir, info.Name())
		if limit -= Size(path); limit < 0 && time.Since(info.ModTime()) >= grace {
			_ = Remove(path)
		}
	}
}

// Remove takes an entry away at once, so that nobody finds a part of it.
func Remove(path string) error {
	trash, err := os.MkdirTemp(filepath.Dir(path), ".removing-")
	if err != nil {
		return err
	}
	if err := os.Rename(path, filepath.Join(trash, "entry")); err != nil && !os.IsNotExist(err) {
		return errors.Join(err, os.Remove(trash))
	}
	return os.RemoveAll(trash)
}

// Size returns the bytes of a file, or of all that are under a directory.
func Size(path string) (size int64) {
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, _ error) error {
		if info != nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return nil
	})
	return size
}
