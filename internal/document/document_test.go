package document

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// readAll returns each document as "LINE JSON".
func readAll(input string) (string, error) {
	text, err := Read("f", strings.NewReader(input), 0)
	if err != nil {
		return "", err
	}
	var docs []string
	err = Each("f", text, func(v Value) error {
		docs = append(docs, fmt.Sprintf("%d %s", v.Line, v.JSON()))
		return nil
	})
	return strings.Join(docs, " | "), err
}

func TestFormsOfInput(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a: é\r\n")
	for input, want := range map[string]string{
		"":                                       "",
		"---\n# none\n---\na: 1\n---\n":          `4 {"a":1}`,
		"\ufeff{\"a\":1}\r\n\r\n{\"b\":2}":       `1 {"a":1} | 3 {"b":2}`,
		"{\"a\":1}\n---\n{\"b\":2}\n":            `1 {"a":1} | 3 {"b":2}`,
		"{a: b}":                                 `1 {"a":"b"}`,
		utf16:                                    `1 {"a":"é"}`,
		"[4.10, 0644, yes, 'no', 2024-01-02, ~]": `1 [4.10,420,true,"no","2024-01-02",null]`,
		"a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}":  `1 {"a":{"p":1,"q":2},"b":{"q":3,"p":1}}`,
		"a: {}\nb:\n  <<:\n  - {p: 1}\n  - {p: 2}": `1 {"a":{},"b":{"p":1}}`,
	} {
		if got, err := readAll(input); got != want || err != nil {
			t.Errorf("%q: got %s, %v; want %s", input, got, err, want)
		}
	}
}

func TestBadInputNamesItsLine(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	merges := "a0: &a0 {x: 1}\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
		merges += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i, i-1)
	}
	for input, want := range map[string]string{
		"a: 1\nb: 2\n\tc: 3":                 "(line 3 is indented with a tab)",
		"a:\u00a01\nb: 2":                    "(line 1 has a no-break space)",
		"a: 1\nb: \x00":                      "f:2: not valid YAML",
		"a: 1\nb: *nope":                     "f:2: not valid YAML: unknown anchor",
		"a: 1\nb: {{ x }}":                   "f:2: a key is a list or an object",
		"a: .inf":                            "f:1: \".inf\" is not a number",
		"{\"a\":1}\n{\"b\":\n,}":             "f:3: not valid JSON",
		"{\"a\":1}\n{\"b\":[":                "f:2: not valid JSON",
		"a: &a [*a]":                         "f:1: nested deeper than the limit",
		"a: &a {<<: *a}":                     "f:1: nested deeper than the limit",
		`{"a":` + strings.Repeat("[", 20000): "f:1: nested deeper than the limit",
		bomb:                                 "aliases expand past the limit",
		merges:                               "aliases expand past the limit",
	} {
		if _, err := readAll(input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", input, err, want)
		}
	}
}

func TestDecodeErrors(t *testing.T) {
	type item struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	type doc struct {
		Items []item `json:"items"`
	}
	for input, want := range map[string]string{
		"items:\n- version: 1.30":        "[{ 1.30}]",
		"items:\n- name: a\n- name: yes": "f:3: items.1.name is the boolean true, expected text: put it in quotes",
		"items:\n- version: [1]":         "f:2: items.0.version is a list, expected text",
		"items:\n- name: a\n  vrsion: b": `f:3: unknown field "items.0.vrsion"; the nearest is "version"`,
		"items: a":                       "f:1: items is text, expected a list",
		"items:\n- name: a\n  name: b":   "f:3: items.0.name: duplicate object member name",
	} {
		var got string
		err := Each("f", []byte(input), func(v Value) error {
			d, err := DecodeStrict[doc](v)
			got = fmt.Sprint(d.Items)
			return err
		})
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q:\n got %s\nwant %s", input, got, want)
		}
	}
}

func TestDeepValuesKeepTheirLines(t *testing.T) {
	err := Each("f", []byte("# c\na:\n  b:\n    text: |\n      one\n      two\n    c:\n      D:\n        e: 1\n"), func(v Value) error {
		if e := v.Field("a").Field("b").Field("c").Field("d").Field("e"); e.Line != 9 || string(e.JSON()) != "1" {
			t.Errorf("got %s at line %d", e.JSON(), e.Line)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
