package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// badInputs are the directories of testdata/bad.txtar, each with the commands whose verdict on it is bad.
var badInputs = map[string][]string{
	"dump":      {"diagnose IN"},
	"fleet":     {"diagnose --profile IN"},
	"scenarios": {"test IN"},
	"catalog":   {"check IN --kube 1.30", "check IN --kube 1.30 --rule unresolvable --fail-on warning", "resolve IN --subscribe app --kube 1.30", "plan IN --subscribe app --kube 1.30"},
	"bundle":    {"check IN --kube 1.30"},
	"releases":  {"resolve IN --subscribe app --kube 1.30 --strict", "plan IN --subscribe app --kube 1.30 --stock"},
}

// A mishap spoils, hides or misplaces a file. It returns the name by which a command must then call it, if it exits 0.
type mishap func(r *rand.Rand, file string, text []byte) (string, error)

func rewritten(change func(*rand.Rand, []byte) []byte) mishap {
	return func(r *rand.Rand, file string, text []byte) (string, error) {
		return filepath.Base(file), os.WriteFile(file, change(r, text), 0o600)
	}
}

// moved takes the new name as a pattern, in which the directory, the stem and the extension have the numbers 1 to 3.
func moved(pattern string) mishap {
	return func(_ *rand.Rand, file string, _ []byte) (string, error) {
		stem := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
		to := fmt.Sprintf(pattern, filepath.Dir(file), stem, filepath.Ext(file))
		name := stem
		if strings.HasPrefix(file, "bundle/") && filepath.Dir(to) != filepath.Dir(file) {
			name = filepath.Base(filepath.Dir(to)) // A bundle's subdirectory is named as a whole.
		}
		return name, errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.Rename(file, to))
	}
}

var mishaps = map[string]mishap{
	"emptied":   rewritten(func(*rand.Rand, []byte) []byte { return nil }),
	"an error":  rewritten(func(*rand.Rand, []byte) []byte { return []byte("error: You must be logged in to the server\n") }),
	"web page":  rewritten(func(*rand.Rand, []byte) []byte { return []byte("<html>Bad Gateway</html>\n") }),
	"zeroed":    rewritten(func(_ *rand.Rand, text []byte) []byte { return make([]byte, len(text)) }),
	"cut early": rewritten(func(r *rand.Rand, text []byte) []byte { return text[:r.IntN(len("apiVersion: v1"))] }),
	"a tab": rewritten(func(r *rand.Rand, text []byte) []byte {
		lines := slices.Collect(bytes.Lines(text))
		return bytes.Join(slices.Insert(lines, 1+r.IntN(len(lines)), []byte("\tx: [\n")), nil)
	}),
	"a pointer": rewritten(func(*rand.Rand, []byte) []byte {
		return []byte("version https://example.com/spec/v1\noid sha256:4d7a\nsize 12\n")
	}),
	"a conflict": rewritten(func(_ *rand.Rand, text []byte) []byte {
		return fmt.Appendf(nil, "<<<<<<< HEAD\n%s=======\n%[1]s>>>>>>> main\n", text)
	}),
	"compressed": rewritten(func(_ *rand.Rand, text []byte) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(text)
		_ = w.Close()
		return packed.Bytes()
	}),
	"capitals":         moved("%[1]s/%[2]s.YAML"),
	"no extension":     moved("%[1]s/%[2]s"),
	"a backup":         moved("%[1]s/%[2]s%[3]s.bak"),
	"a log":            moved("%[1]s/%[2]s.log"),
	"a hidden file":    moved("%[1]s/.%[2]s%[3]s"),
	"one level down":   moved("%[1]s/more/%[2]s%[3]s"),
	"hidden directory": moved("%[1]s/.old/%[2]s%[3]s"),
	"dangling link": func(_ *rand.Rand, file string, _ []byte) (string, error) {
		return filepath.Base(file), errors.Join(os.Remove(file), os.Symlink("nowhere", file))
	},
	"linked directory": func(_ *rand.Rand, file string, _ []byte) (string, error) {
		elsewhere, _ := filepath.Abs("elsewhere")
		return "linked", errors.Join(os.Mkdir(elsewhere, 0o700), os.Rename(file, filepath.Join(elsewhere, filepath.Base(file))),
			os.Symlink(elsewhere, filepath.Join(filepath.Dir(file), "linked")))
	},
}

func TestNoAllClearWithoutNamingWhatWasNotRead(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/bad.txtar")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	lay := func(input string) {
		err := errors.Join(os.RemoveAll(input), os.RemoveAll("elsewhere"))
		for _, f := range archive.Files {
			if strings.HasPrefix(f.Name, input+"/") {
				err = errors.Join(err, os.MkdirAll(filepath.Dir(f.Name), 0o700), os.WriteFile(f.Name, f.Data, 0o600))
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	ask := func(input, command string) (stdout string, code int) {
		stdout, _, code = olmsim(t, strings.Fields(strings.Replace(command, "IN", input, 1))...)
		return stdout, code
	}
	r, named := rand.New(rand.NewPCG(1, 0)), 0
	for _, f := range archive.Files {
		input, _, _ := strings.Cut(f.Name, "/")
		lay(input)
		for _, command := range badInputs[input] {
			if _, code := ask(input, command); code != exitBad {
				t.Fatalf("%s on %s as it is: exit %d", command, input, code)
			}
		}
		for _, what := range slices.Sorted(maps.Keys(mishaps)) {
			lay(input)
			name, err := mishaps[what](r, f.Name, f.Data)
			if err != nil {
				t.Fatal(err)
			}
			for _, command := range badInputs[input] {
				command += []string{" -o text", " -o json"}[r.IntN(2)]
				switch stdout, code := ask(input, command); {
				case code != exitGood:
				case strings.Contains(stdout, name):
					named++
				default:
					t.Errorf("%s, %s: %s exits 0 without naming %s:\n%s", f.Name, what, command, name, stdout)
				}
			}
		}
	}
	if named == 0 {
		t.Error("no answer was good, so none had to name a file")
	}
}
