package collect

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

const expected = "expected the output of kubectl version, api-resources or api-versions, or of kubectl get with -o yaml or -o json"

// Path reads a dump, or every dump under a directory. In a directory, other files are passed over.
func (s *Snapshot) Path(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return document.FileError(path, err)
	}
	if info.IsDir() {
		return s.directory(path)
	}
	text, err := document.ReadFile(path)
	if err != nil {
		return err
	}
	return s.Text(path, text)
}

// Text reads one dump.
func (s *Snapshot) Text(file string, text []byte) error {
	recognised, err := s.dump(file, text)
	if err == nil && !recognised {
		err = fmt.Errorf("%s: nothing that a profile is made from: %s", file, expected)
	}
	return err
}

func (s *Snapshot) dump(file string, text []byte) (recognised bool, err error) {
	if recognised, err = s.plainText(file, text); recognised {
		return true, err
	}
	err = document.Each(file, text, func(v document.Value) error {
		ok, err := s.readVersion(v)
		if !ok {
			ok, err = s.readObject(v, catalog.API{})
		}
		recognised = recognised || ok
		return err
	})
	return recognised, err
}

// passedOver has the endings of the files, in a must-gather, that are large and never dumps.
var passedOver = []string{".log", ".gz", ".tar", ".tgz", ".zip", ".html", ".png", ".db"}

func (s *Snapshot) directory(root string) error {
	found := false
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		if err != nil {
			return document.FileError(path, err)
		}
		if entry.IsDir() || slices.Contains(passedOver, filepath.Ext(name)) {
			return nil
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || document.CheckSize(path, info.Size()) != nil {
			return nil //nolint:nilerr // A dangling link is one of the other files.
		}
		text, err := document.ReadFile(path)
		if err != nil {
			return err
		}
		if recognised, err := s.plainText(path, text); recognised {
			found = true
			return err
		}
		if !mayCount(text) {
			return nil
		}
		recognised, err := s.dump(path, text)
		found = found || recognised
		if err != nil && !recognised { // It names one of our kinds, so may be a dump that was cut short.
			s.gapf("passed over %v", err)
			s.incomplete = true
			return nil
		}
		return err
	})
	if err == nil && !found {
		err = fmt.Errorf("%s: no file in it is one that a profile is made from: %s", root, expected)
	}
	return err
}

var namesOurKind = sync.OnceValue(func() *regexp.Regexp {
	names := group.Map(kinds, func(k kind) string { return k.api.Kind })
	return regexp.MustCompile(`kind"?: *["']?(` + strings.Join(names, "|") + `)(List)?\b`)
})

// mayCount spares parsing most of the pods and events in a must-gather.
func mayCount(text []byte) bool {
	return bytes.Contains(text, []byte("serverVersion")) || namesOurKind().Match(text)
}
