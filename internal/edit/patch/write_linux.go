package patch

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// newDraft makes a file without a name where the file system can, so that a kill seldom leaves anything.
func newDraft(path string, old os.FileInfo) (d *draft, err error) {
	if file, unsupported := os.OpenFile(filepath.Dir(path), os.O_WRONLY|unix.O_TMPFILE, 0o600); unsupported == nil {
		d = &draft{path: path, file: file}
	} else if d, err = newNamedDraft(path); err != nil {
		return nil, err
	}
	if owner, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = d.file.Chown(int(owner.Uid), int(owner.Gid)) // Only root may, as in a container.
	}
	return d, nil
}

// link gives the temporary file a name, if it has none.
func (d *draft) link() error {
	if d.shelter != "" {
		return nil
	}
	if err := d.makeShelter(); err != nil {
		return err
	}
	return unix.Linkat(unix.AT_FDCWD, fmt.Sprintf("/proc/self/fd/%d", d.file.Fd()), unix.AT_FDCWD, d.name(), unix.AT_SYMLINK_FOLLOW)
}
