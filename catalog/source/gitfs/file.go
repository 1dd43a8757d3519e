package gitfs

import (
	"bytes"
	"io/fs"
	"time"
)

// An entry is a file or a directory of a revision. It implements fs.FileInfo.
type entry struct {
	name      string
	mode      fs.FileMode
	size      int64
	object    string
	submodule bool
	children  []fs.DirEntry
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return e.size }
func (e *entry) Mode() fs.FileMode  { return e.mode }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Sys() any           { return nil }

// A blob is an open file.
type blob struct {
	*bytes.Reader
	entry *entry
}

func (b blob) Stat() (fs.FileInfo, error) { return b.entry, nil }
func (b blob) Close() error               { return nil }
