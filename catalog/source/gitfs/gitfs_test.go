package gitfs_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"testing"

	"github.com/olmsim/olmsim/catalog/source/gitfs"
)

func TestFilesAreAsTheyWereCommitted(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	t.Chdir(t.TempDir())
	script := `git init -q . && mkdir -p a/same a/b a/new-file
		for f in a/same/f a/b/edited a/b/removed a/b/marked a/new-file/f; do printf old > $f; done
		ln -s b/edited a/link && ln -s ../a/b a/linked-dir && ln -s loop a/loop
		git add . && git -c user.name=test -c user.email=test@example.com commit -qm base
		git update-index --assume-unchanged a/b/marked
		for f in a/b/edited a/b/marked a/b/added a/new-file/added; do printf new > $f; done
		rm a/b/removed`
	if out, err := exec.CommandContext(t.Context(), "sh", "-ec", script).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if err := os.Chdir("a"); err != nil {
		t.Fatal(err)
	}
	base, err := new(gitfs.Revisions).Open(t.Context(), "HEAD", "b")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"same/f", "b/edited", "b/removed", "b/marked", "link", "linked-dir/removed", "../a/b/edited"} {
		f, err := base.Open(name)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if text, err := io.ReadAll(f); string(text) != "old" || errors.Join(err, f.Close()) != nil {
			t.Errorf("%s: %q, %v", name, text, err)
		}
	}
	if _, err := base.Stat("b/added"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a new file: %v", err)
	}
	if _, err := base.Stat("loop"); err == nil {
		t.Error("a link that loops is followed")
	}
	for name, want := range map[string]bool{"same": true, "same/f": true, "b": false, "b/marked": false, "new-file": false, "link": false, "b/added": false} {
		if base.OnDisk(name) != want {
			t.Errorf("OnDisk(%s) is not %t", name, want)
		}
	}
	if _, err := new(gitfs.Revisions).Open(t.Context(), "no-such-branch", "."); !errors.Is(err, gitfs.ErrNoRevision) {
		t.Error(err)
	}
}
