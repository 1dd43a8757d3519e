//go:build !linux

package patch

import "os"

func newDraft(path string, _ os.FileInfo) (*draft, error) { return newNamedDraft(path) }

func (*draft) link() error { return nil }
