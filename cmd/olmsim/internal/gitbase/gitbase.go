// Package gitbase gets a file or directory as it was at a git revision, leaving the repository as it is.
package gitbase

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ErrNoRevision means that path is in no repository, or that the repository has no such revision.
var ErrNoRevision = errors.New("no such git revision")

// Checkout writes what path was at a revision into the empty directory scratch, and returns its
// place there. The error is fs.ErrNotExist if the revision has nothing at that path.
func Checkout(ctx context.Context, revision, path, scratch string) (string, error) {
	dir, name := path, ""
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		dir, name = filepath.Dir(path), filepath.Base(path)
	}
	git := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...)
		cmd.Env = append(os.Environ(), "GIT_INDEX_FILE="+filepath.Join(scratch, "index"))
		out, err := cmd.Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			err = fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(exit.Stderr))
		}
		return out, err
	}
	commit, err := git("rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%w (%w)", ErrNoRevision, err)
	}
	object := strings.TrimSpace(string(commit)) + ":./" + name
	kind, err := git("cat-file", "-t", object)
	if err != nil {
		return "", fs.ErrNotExist
	}
	place := filepath.Join(scratch, "tree")
	if strings.TrimSpace(string(kind)) == "blob" {
		content, err := git("cat-file", "blob", object)
		if err != nil {
			return "", err
		}
		return place, os.WriteFile(place, content, 0o600)
	}
	if _, err := git("read-tree", "--no-sparse-checkout", object); err != nil {
		return "", err
	}
	// From a subdirectory, checkout-index would write only what lies under that name.
	top, err := git("rev-parse", "--show-toplevel")
	if err != nil {
		return "", err
	}
	dir = strings.TrimSuffix(string(top), "\n")
	_, err = git("checkout-index", "--all", "--prefix="+place+string(filepath.Separator))
	return place, err
}
