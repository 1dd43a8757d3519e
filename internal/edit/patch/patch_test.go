package patch

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(name string) string { return string(must(os.ReadFile(name))) }

func TestGitAppliesEveryDiff(t *testing.T) {
	t.Chdir(t.TempDir())
	r := rand.New(rand.NewPCG(1, 2))
	words := func(n int) (text string) {
		for range r.IntN(n) {
			text += []string{"a", "b ", "é", "\n", "\n", "\r\n"}[r.IntN(6)]
		}
		return text
	}
	var diff string
	wanted := map[string]string{}
	for i := range 300 {
		name, text := fmt.Sprint([]string{"f", "a b", "é"}[i%3], i), "x"+words(120)
		must(0, os.WriteFile(name, []byte(text), 0o600))
		var edits []Edit
		done := 0
		for start := r.IntN(30); start <= len(text); start = done + 1 + r.IntN(60) {
			e := Edit{File: name, Start: start, End: min(start+r.IntN(4), len(text)), Text: words(5)}
			edits, wanted[name], done = append(edits, e), wanted[name]+text[done:start]+e.Text, e.End
		}
		wanted[name] += text[done:]
		slices.Reverse(edits)
		for _, c := range must(new(Files).Apply(edits)) {
			if diff += c.Diff(name); c.After() != wanted[name] {
				t.Fatalf("%q with %v is %q", text, edits, c.After())
			}
		}
	}
	git := exec.Command("git", "apply", "--whitespace=nowarn")
	git.Stdin = strings.NewReader(diff)
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for name, want := range wanted {
		if got := read(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestEditsThatOverlapAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("f", []byte("one\ntwo\n"), 0o600))
	for _, edits := range [][]Edit{{{File: "f", Start: 0, End: 5, Text: "x"}, {File: "f", Start: 4, End: 6, Text: "y"}}, {{File: "f", Start: 7, End: 99, Text: ""}}, {{File: "gone", Start: 0, End: 0, Text: "x"}}} {
		if _, err := new(Files).Apply(edits); err == nil {
			t.Errorf("%v is taken", edits)
		}
	}
}

var names = []string{"a", "b", "c"}

// changeAll makes three files in the current directory, and returns a change of each.
func changeAll() []Change {
	var edits []Edit
	for _, name := range names {
		must(0, os.WriteFile(name, []byte("old\n"), 0o640))
		edits = append(edits, Edit{File: name, Start: 0, End: 3, Text: "new"})
	}
	return must(new(Files).Apply(edits))
}

func contents() (all string) {
	for _, entry := range must(os.ReadDir(".")) {
		if entry.IsDir() {
			all += "draft "
			continue
		}
		all += strings.TrimSpace(read(entry.Name())) + " "
	}
	return all
}

func TestWriteKeepsModesAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	changeAll()
	must(0, os.Symlink("a", "link"))
	mode := must(os.Stat("a")).Mode()
	must(0, Write(must(new(Files).Apply([]Edit{{File: "link", Start: 3, End: 3, Text: "er"}, {File: "a", Start: 3, End: 3, Text: "er"}}))))
	if got := contents(); got != "older old old older " || must(os.Stat("a")).Mode() != mode || must(os.Readlink("link")) != "a" {
		t.Errorf("got %s", got)
	}
}

func TestWriteChangesAllOrNone(t *testing.T) {
	t.Chdir(t.TempDir())
	err := write(changeAll(), func(d *draft) error {
		if filepath.Base(d.path) == "c" {
			return errors.New("full")
		}
		return d.commit()
	})
	if err == nil || err.Error() != "c: full; no file was changed" || contents() != "old old old " {
		t.Errorf("got %v, and %s", err, contents())
	}

	changes := changeAll()
	must(0, os.WriteFile("c", []byte("theirs\n"), 0o600))
	if err := Write(changes); err == nil || contents() != "old old theirs " {
		t.Errorf("got %v, and %s", err, contents())
	}
}

func TestKillLeavesNoTornFile(t *testing.T) {
	if text := os.Getenv("KILL_BEFORE"); text != "" {
		must(0, write(changeAll(), func(d *draft) error {
			if filepath.Base(d.path) == names[must(strconv.Atoi(text))] {
				must(0, must(os.FindProcess(os.Getpid())).Kill())
				select {}
			}
			return d.commit()
		}))
	}
	self := must(os.Executable())
	for i, want := range []string{"old old old ", "new old old ", "new new old "} {
		t.Chdir(t.TempDir())
		child := exec.Command(self, "-test.run=^TestKill")
		child.Env = append(os.Environ(), fmt.Sprint("KILL_BEFORE=", i))
		probe := must(newDraft("a", must(os.Stat("."))))
		leavesDrafts := probe.shelter != ""
		probe.discard()
		if err := child.Run(); err == nil || !strings.HasSuffix(contents(), want) || !leavesDrafts && contents() != want {
			t.Errorf("killed before %s on %s: %v, and the files have %s", names[i], runtime.GOOS, err, contents())
		}
	}
}

func TestOpmPassesOverADraftThatIsLeftBehind(t *testing.T) {
	t.Chdir(t.TempDir())
	const blob = `{"schema": "olm.package", "name": "a"}`
	must(0, os.WriteFile("catalog.json", []byte(blob), 0o600))
	d := must(prepare("catalog.json", blob, blob+"\n{"))
	defer d.discard()
	must(0, d.link())
	if loaded, err := declcfg.LoadFS(t.Context(), os.DirFS(".")); err != nil || len(loaded.Packages) != 1 || read(d.name()) == "" {
		t.Errorf("got %v with %v", loaded, err)
	}
}

func TestNewFilesGoWithTheRest(t *testing.T) {
	dir := t.TempDir()
	first, second := filepath.Join(dir, "a", "b", "first"), filepath.Join(dir, "second")
	changes, err := new(Files).Apply([]Edit{{File: first, Text: "one\n", Creates: true}, {File: second, Text: "two\n", Creates: true}})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(second, []byte("theirs"), 0o600); err != nil {
		t.Fatal(err)
	}
	err = Write(changes)
	if left, _ := os.ReadDir(dir); err == nil || len(left) != 1 {
		t.Fatalf("over a file that was made meanwhile: %v, and left %v", err, left)
	}
	err = Write(changes[:1])
	if text, _ := os.ReadFile(first); err != nil || string(text) != "one\n" {
		t.Errorf("got %q, %v", text, err)
	}
}
