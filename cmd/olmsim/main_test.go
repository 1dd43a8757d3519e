package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/olmsim/olmsim/catalog/fbctest"
)

func TestMain(m *testing.M) {
	testscript.Main(ownCache{m}, map[string]func(){"olmsim": main})
}

// ownCache keeps the tests out of the user's cache.
type ownCache struct{ *testing.M }

func (m ownCache) Run() int {
	dir, err := os.MkdirTemp("", "cache")
	if err != nil || os.Setenv("XDG_CACHE_HOME", dir) != nil {
		return 1
	}
	defer func() { _ = os.RemoveAll(dir) }()
	return m.M.Run()
}

// TestScripts runs each file in testdata/script. With UPDATE_SCRIPTS=1 it rewrites what cmp expects.
func TestScripts(t *testing.T) {
	example, err := filepath.Abs("../../scenarios/example")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			return os.CopyFS(filepath.Join(env.WorkDir, "example"), os.DirFS(example))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"fbc": fbcCommand, "status": statusCommand, "json": jsonCommand},
	})
}

// fbc FILE... replaces shorthand with the catalog that it describes.
func fbcCommand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(fbctest.JSON(ts.ReadFile(file))), 0o600))
	}
}

// status N COMMAND... runs a command that must exit with N. Exit 2 must come with no result.
func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] || got == "2" && (ts.ReadFile("stdout") != "" || !strings.Contains(ts.ReadFile("stderr"), "olmsim: ")) {
		ts.Fatalf("exit %s, want %s", got, args[0])
	}
}

// json PATH WANT compares a value in the JSON on stdout. PATH is keys and indexes, joined by dots.
func jsonCommand(ts *testscript.TestScript, _ bool, args []string) {
	value := json.RawMessage(ts.ReadFile("stdout"))
	for key := range strings.SplitSeq(args[0], ".") {
		if i, err := strconv.Atoi(key); err == nil {
			var list []json.RawMessage
			ts.Check(json.Unmarshal(value, &list))
			value = append(list, make([]json.RawMessage, i+1)...)[i]
		} else {
			var object map[string]json.RawMessage
			ts.Check(json.Unmarshal(value, &object))
			value = object[key]
		}
	}
	var got bytes.Buffer
	ts.Check(json.Compact(&got, value))
	if got.String() != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], &got, args[1])
	}
}

// olmsim runs the program in this process.
func olmsim(t testing.TB, args ...string) (stdout, stderr string, code int) {
	var out, errs bytes.Buffer
	code = (&console{stdin: strings.NewReader(""), stdout: &out, stderr: &errs}).run(t.Context(), args)
	return out.String(), errs.String(), code
}

func checkWidth(t *testing.T, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		if utf8.RuneCountInString(line) > 101 {
			t.Errorf("wider than 100 columns: %s", line)
		}
	}
}

func TestLongChannelStaysReadable(t *testing.T) {
	spec, late := "a/s:", "a"
	for v := range 200 {
		spec += " 1." + strconv.Itoa(v) + ".0"
		if v >= 150 {
			late += " 1." + strconv.Itoa(v) + ".0"
		}
	}
	file := filepath.Join(t.TempDir(), "c.json")
	if err := os.WriteFile(file, []byte(fbctest.JSON(spec+"\n"+late+": kube 1.30.0")), 0o600); err != nil {
		t.Fatal(err)
	}
	text, _, _ := olmsim(t, "graph", file, "--kube", "1.29")
	checkWidth(t, text)
	if n := strings.Count(text, "\n"); n > 45 {
		t.Errorf("%d lines:\n%s", n, text)
	}
	for v := range 200 {
		if version := " 1." + strconv.Itoa(v) + ".0"; !strings.Contains(text, version) {
			t.Errorf("%s is missing", version)
		}
	}
}

func TestColourOnlyWhenAskedFor(t *testing.T) {
	for _, colour := range []bool{true, false} {
		var out bytes.Buffer
		(&console{stdout: &out, stderr: &out, colour: colour}).run(t.Context(), []string{"graph", "../../scenarios/example"})
		if bytes.Contains(out.Bytes(), []byte("\x1b[")) != colour {
			t.Errorf("colour is %t:\n%s", colour, &out)
		}
	}
}
