package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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

func legendSVG(l legend) string {
	var sheet picture.Sheet
	var out bytes.Buffer
	l.page = true
	l.addTo(&sheet)
	sheet.Write(&out, "Legend")
	return out.String()
}

// Write writes the page. Its policy lets it run only its own script, and reach nothing.
func (w *Web) Write(out *bytes.Buffer) {
	script := pageScript()
	digest := sha256.Sum256([]byte(script))
	policy := fmt.Sprintf("default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'",
		base64.StdEncoding.EncodeToString(digest[:]))
	filler := strings.NewReplacer(
		"{{policy}}", policy,
		"{{style}}", pageCSS,
		"{{channel legend}}", legendSVG(legend{channel: true, route: "if it stays in the channel", compared: w.compared}),
		"{{package legend}}", legendSVG(legend{wholePackage: true, route: "its route", compared: w.compared}),
		"{{data}}", string(pageJSON(w.finish())),
		"{{script}}", script,
	)
	_, _ = filler.WriteString(out, pageHTML) // A buffer takes everything.
}
