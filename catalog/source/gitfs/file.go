package gitfs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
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

// A blob is an open file, whose content is the output of a command.
type blob struct {
	entry  *entry
	cmd    *exec.Cmd
	stdout io.ReadCloser
	stderr bytes.Buffer
	// end is what reading returns once the command has ended.
	end error
}

func openBlob(e *entry, cmd *exec.Cmd) (fs.File, error) {
	b := &blob{entry: e, cmd: cmd}
	cmd.Stderr = &b.stderr
	var err error
	if b.stdout, err = cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *blob) Stat() (fs.FileInfo, error) { return b.entry, nil }

// Read fails at the end if the command has, so that part of a file never passes for all of it.
func (b *blob) Read(p []byte) (int, error) {
	if b.end != nil {
		return 0, b.end
	}
	n, err := b.stdout.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	b.end = io.EOF
	if b.cmd.Wait() != nil {
		b.end = fmt.Errorf("git cat-file: %s", bytes.TrimSpace(b.stderr.Bytes()))
	}
	return n, b.end
}

func (b *blob) Close() error {
	if b.end == nil {
		b.end = fs.ErrClosed
		_ = b.stdout.Close() // That ends the command, whose outcome no longer matters.
		_ = b.cmd.Wait()
	}
	return nil
}
