package document

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func listing(out *strings.Builder) func(Value) error {
	return func(v Value) error {
		fmt.Fprintf(out, "%d %s\n", v.Line, v.JSON())
		return nil
	}
}

// However a file that can be read is cut, its pieces hold the same documents on the same lines.
func FuzzPieces(f *testing.F) {
	for _, seed := range []string{
		"a: 1\n---\nb: |\n  ---\n  x\n--- # c\n\n---\r\nc: [1,\n  2]\n---x: 1\n...\n---\nd: 'e'\n",
		"{\"a\": [\n{\"b\": \"}\\n{\"},\n{}\n]}\n{\"c\": 1}\r\n{} {}\n\n{\"d\": null}",
		"a: 1\n...\n%YAML 1.1\n---\nb: 2\n", "\uFEFFa: 1\n---\nb: 2\n", "{\"a\": 1}\n---\n{\"b\": 2}\n",
	} {
		for size := range uint8(12) {
			f.Add(seed, size*3)
		}
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		var want, got strings.Builder
		whole, err := Read("f", strings.NewReader(text), 0)
		// Left out: an alias into another document, and YAML that starts as JSON does.
		if err != nil || Each("f", whole, listing(&want)) != nil || strings.Contains(text, "*") || jsonStart.Match(whole) && !isJSON(whole) && !jsontext.Value(strings.Split(string(whole), "\n---")[0]).IsValid() {
			return
		}
		if strings.ContainsAny(strings.ReplaceAll(string(whole), "\r\n", ""), "\r\u0085\u2028\u2029\uFEFF") { // Only YAML counts these as lines.
			return
		}
		for piece, err := range pieces("f", strings.NewReader(text), int(size)+1) {
			if err != nil || piece.Each(listing(&got)) != nil {
				t.Fatalf("%q cannot be read: %v", piece.Text, err)
			}
		}
		if got.String() != want.String() {
			t.Errorf("got\n%swant\n%s", &got, &want)
		}
	})
}

func TestErrorsInALaterPieceNameTheLineOfTheFile(t *testing.T) {
	for bad, want := range map[string]string{"a:\n\tb: 1\n": "f:42: not valid YAML: found character that cannot start any token (line 42 is indented", "a: .inf\n": "f:41: "} {
		var last error
		for piece, err := range pieces("f", strings.NewReader(strings.Repeat("a: 1\n---\n", 20)+bad), 16) {
			last = cmp.Or(err, piece.Each(func(Value) error { return nil }))
		}
		if last == nil || !strings.HasPrefix(last.Error(), want) {
			t.Errorf("got %v", last)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, strings.Repeat("a", len(p))), nil }

func TestAnEndlessDocumentIsRefused(t *testing.T) {
	var last error
	for _, err := range Pieces("f", io.MultiReader(strings.NewReader("a: 1\n---\nb: "), endless{})) {
		last = err
	}
	if last == nil || last.Error() != "f:2: a document is larger than the limit of 128 MiB" {
		t.Error(last)
	}
}
