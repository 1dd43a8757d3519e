package source

import (
	"bytes"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/document"
)

// schemaField matches a document's own schema in YAML, and any in JSON. It is tried where "chema" is found.
var schemaField = regexp.MustCompile(`^(?:(?:\n|\n?\{\s*|,\s*)[Ss]chema|.?"[Ss]chema")\s*:\s*["']?(olm\.[a-z.]+)`)

// file tells from the ends of a file whether it is a template, or holds objects of a catalog.
// It does not parse, since a file that is broken must be found too.
func (s search) file(path, minor string) []item {
	if !load.IsDataFile(path) {
		return nil
	}
	text := readEnds(s.root.Join(path))
	schemas := schemasIn(text)
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(schemas, func(schema string) bool { return slices.Contains(wanted, schema) })
	}
	found := item{kind: catalogItem, path: path, minor: minor}
	switch {
	case has("olm.template.basic", "olm.template.substitutes", "olm.semver"):
		found.kind = templateItem
		// opm reads only the first document. In block style, the schemas are those of whole documents.
		followsObject := !isInFlowStyle(text) && !strings.HasPrefix(schemas[0], "olm.template.") && schemas[0] != "olm.semver"
		if variable.Match(text) || followsObject {
			found.kind = draftItem
		}
	case has("olm.bundle") && isTemplateWithoutSchema(path, text):
		found.kind = draftItem
	case has("olm.package"):
		found.declaresPackage, found.closed = true, audienceName.MatchString(stem(path))
		found.inOwnDirectory = hasValue(text, filepath.Base(filepath.Dir(path)))
	case has("olm.channel", "olm.bundle", "olm.deprecations"):
	case isFailedRender(path, minor, text):
		found.declaresPackage = true
	default:
		return nil
	}
	if found.kind == catalogItem {
		s.seen.catalogFiles = append(s.seen.catalogFiles, path)
	}
	return []item{found}
}

// hasValue reports whether YAML or JSON has a word as a whole value, in the forms that opm writes.
func hasValue(text []byte, word string) bool {
	forms := []string{`"` + word + `"`, ": " + word + "\n", ": " + word + "\r"}
	return slices.ContainsFunc(forms, func(form string) bool { return bytes.Contains(text, []byte(form)) })
}

// variable matches a name or an image that a script fills in before opm sees it.
var variable = regexp.MustCompile(`(?im)^[ \t-]*"?(name|image)"?:.*(\$\{|\{\{)`)

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// isTemplateWithoutSchema holds for the first form of the basic template: the objects of a catalog,
// in which a bundle has only its image.
func isTemplateWithoutSchema(path string, text []byte) bool {
	name := stem(path)
	return (strings.Contains(name, "template") || name == "graph") && !bytes.Contains(text, []byte("properties"))
}

// errorMessage matches what opm or a registry says when a render fails.
var errorMessage = regexp.MustCompile(`(?i)^\W*(error|fatal|fata|failed|panic|usage)|level=(fatal|error)`)

// isFailedRender reports whether a file has the place of a catalog's, and holds no object at all.
// That is what "opm render > catalog.yaml" leaves when it fails. An error message may well be valid YAML.
func isFailedRender(path, minor string, text []byte) bool {
	isCatalogName := func(dir string) bool { return slices.Contains(catalogNames, dir) }
	inCatalog := slices.ContainsFunc(strings.Split(filepath.Dir(path), string(filepath.Separator)), isCatalogName)
	hasCatalogName := stem(path) == "catalog" || stem(path) == "index"
	switch {
	case !inCatalog && minor == "" || len(text) > endSize:
		return false
	case errorMessage.Match(text) && (hasCatalogName || inCatalog && minor != ""):
		return true
	case !hasCatalogName:
		return false
	}
	hasObject := false
	err := document.Each(path, text, func(doc document.Value) error {
		// A line of a log parses as one field whose name is a phrase.
		hasObject = hasObject || slices.ContainsFunc(doc.Fields(), func(field document.Value) bool { return !strings.Contains(field.Key, " ") })
		return nil
	})
	return err != nil || !hasObject
}

func isInFlowStyle(text []byte) bool { return bytes.Contains(text, []byte("\n{")) }

func schemasIn(text []byte) []string {
	const longest = 64
	var schemas []string
	inFlowStyle := isInFlowStyle(text)
	for at := 0; ; at++ {
		i := bytes.Index(text[at:], []byte("chema"))
		if i < 0 {
			return schemas
		}
		at += i
		// What comes before it is a newline, a quote, or a brace or comma with at most a space.
		for before := 2; before <= 3 && before <= at; before++ {
			m := schemaField.FindSubmatch(text[at-before : min(at+longest, len(text))])
			if m != nil && (inFlowStyle || text[at-2] == '\n') {
				schemas = append(schemas, string(m[1]))
				break
			}
		}
	}
}

const endSize = 32 << 10

// readEnds returns the start and the end of a file, each on a new line. Writers put a document's
// schema first, or sort it nearly last. A file that cannot be read has neither.
func readEnds(file load.Path) []byte {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := file.Open()
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	start, _ := io.ReadAll(io.LimitReader(f, endSize))
	if seeker, ok := f.(io.Seeker); ok && info.Size() > 2*endSize {
		_, _ = seeker.Seek(-endSize, io.SeekEnd)
	}
	end, _ := io.ReadAll(io.LimitReader(f, 2*endSize))
	text, _ := document.Read(file.Name, bytes.NewReader(append(start, end...)), 0)
	return append([]byte{'\n'}, text...)
}
