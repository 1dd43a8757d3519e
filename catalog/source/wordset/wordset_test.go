package wordset_test

import (
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/olmsim/olmsim/catalog/source/wordset"
	"github.com/olmsim/olmsim/internal/document"
)

func setOf(text string) *wordset.Set {
	s := wordset.New(int64(len(text)))
	s.Add([]byte(text))
	return s
}

var spellings = []string{
	"package: my-lamp",
	"package: my-lamp # a comment\n",
	"package: 'my-lamp'\r\n",
	"{package: my-lamp , b: c}",
	"package:\n  my-lamp\nb: c",
	"package: >-\n  my-lamp\n",
	"a: &name my-lamp\npackage: *name",
	"a: {&name my-lamp: b}\npackage: *name",
	"package: !!str my-lamp",
	"package: !!binary bXktbGFtcA==",
	`{"package":"my-lamp"}`,
	`{"package":"my\u002dlamp"}`,
	`package: "\x6dy-lamp"`,
	`package: "my-l\U00000061mp"`,
	"package: \"my-\\\n   lamp\"",
	"package: \"my\\\r\n  \\\n  -lamp\"",
	`annotation: "{\"package\": \"my\\u002dlamp\"}"`,
}

func TestNoSpellingHidesAValue(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(spellings[0])
	for _, text := range append(spellings, wide) {
		if !setOf(text).MayHave("my-lamp") {
			t.Errorf("%q hides it", text)
		}
	}
	if !setOf("name: lamps.example.com").MayHave("example.com") {
		t.Error("the name of a CRD hides its group")
	}
}

func TestMentionsAreNotValues(t *testing.T) {
	for _, text := range []string{"package: my-lamp-2", "description: Use my-lamp for light", `{"range": "\u003e=1.0.0"}`, "a: \"b\\n\\\n  c \\x41\"", "\x89PNG\x00"} {
		if setOf(text).MayHave("my-lamp") {
			t.Errorf("%q has it", text)
		}
	}
}

func FuzzEveryValueIsFound(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_ = document.Each("f", []byte(text), func(doc document.Value) error {
			if value, err := document.Decode[string](doc.Field("package")); err == nil && !setOf(text).MayHave(value) {
				t.Errorf("%q hides %q", text, value)
			}
			return nil
		})
	})
}
