package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/picture"
)

var (
	//go:embed web/page.html
	pageHTML string
	//go:embed web/page.css
	pageCSS string
	//go:embed web/src/*.js
	pageModules embed.FS
)

// moduleSyntax matches an import, which must be on one line, and the word export.
var moduleSyntax = regexp.MustCompile(`(?m)^import .*;\n|^export `)

// pageScript joins the page's modules into one script. Their top-level names must therefore all
// differ, and only the function start may use one module's constants in another when it loads.
func pageScript() string {
	var script strings.Builder
	script.WriteString("\"use strict\";\n")
	names, _ := fs.Glob(pageModules, "web/src/*.js") // The files are in the binary.
	for _, name := range names {
		text, _ := pageModules.ReadFile(name)
		source := strings.ReplaceAll(string(text), "\r\n", "\n") // A browser hashes it so.
		script.WriteString(moduleSyntax.ReplaceAllString(source, ""))
	}
	script.WriteString("start();\n")
	return script.String()
}

// pageJSON encodes a value so that it can stand in a script element.
func pageJSON[T any](value T) jsontext.Value {
	text, err := json.Marshal(value, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // The values are plain structs.
	}
	return text
}

// withoutDirectories takes out of a page's JSON the directories above some absolute paths. They tell of the
// author's machine, and are of no use to a reader. A path counts where it starts a text or a word.
func withoutDirectories(data string, paths []string) string {
	inJSON := func(text string) string {
		quoted := pageJSON(Plain(text))
		return string(quoted[1 : len(quoted)-1])
	}
	type shortening struct{ long, short string }
	var all []shortening
	for _, path := range paths {
		for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
			if isRoot := filepath.Dir(dir) == dir; isRoot {
				all = append(all, shortening{path, filepath.Base(path)})
			} else {
				all = append(all, shortening{dir + string(filepath.Separator), ""})
			}
		}
	}
	slices.SortFunc(all, func(a, b shortening) int { return len(b.long) - len(a.long) }) // The first that matches counts.
	var pairs []string
	for _, s := range all {
		for _, before := range []string{`"`, " ", "(", "'", "`", "=", ":"} {
			pairs = append(pairs, before+inJSON(s.long), before+inJSON(s.short))
		}
	}
	return strings.NewReplacer(pairs...).Replace(data)
}

// withFilesOf adds to some absolute paths the files of unread parts that lie in none of them, such as those of a dump.
func withFilesOf(parts unread.List, paths []string) []string {
	for _, part := range parts {
		holdsIt := func(path string) bool { return strings.HasPrefix(part.File, path) }
		if filepath.IsAbs(part.File) && !slices.ContainsFunc(paths, holdsIt) {
			paths = append(slices.Clip(paths), part.File)
		}
	}
	return paths
}

// Write writes the page. Its policy lets it run only its own script, and reach nothing. Paths are
// absolute, and the page names the files in them from their last element on.
func (w *Web) Write(out *bytes.Buffer, paths []string, notRead unread.List) {
	data := w.finish()
	data.Unread = pictureLines(unreadNotes(notRead))
	script := pageScript()
	digest := sha256.Sum256([]byte(script))
	policy := fmt.Sprintf("default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'",
		base64.StdEncoding.EncodeToString(digest[:]))
	filler := strings.NewReplacer(
		"{{policy}}", policy,
		"{{style}}", picture.Style+pageCSS,
		"{{data}}", withoutDirectories(string(pageJSON(data)), withFilesOf(notRead, paths)),
		"{{script}}", script,
	)
	_, _ = filler.WriteString(out, pageHTML) // A buffer takes everything.
}
