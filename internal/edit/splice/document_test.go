package splice

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// edited edits the last item of "entries", in the document on the last line but one.
func edited(text string, edit func(*Document, *yaml.Node)) string {
	file, err := NewFile("f", text)
	if err != nil {
		return err.Error()
	}
	documents, err := file.At(max(strings.Count(text, "\n"), 1))
	if err != nil {
		return err.Error()
	}
	d := documents[len(documents)-1]
	entries := Items(Member(d.Root, "entries"))
	edit(d, entries[len(entries)-1])
	edits, err := d.Edits()
	if err != nil {
		return err.Error()
	}
	for i := range edits {
		e := edits[len(edits)-1-i]
		text = text[:e.Start] + e.Text + text[e.End:]
	}
	return text
}

func TestEditsKeepTheStyle(t *testing.T) {
	edit := func(d *Document, entry *yaml.Node) {
		d.SetText(entry, "range", ">=1 <2", "name")
		d.Append(entry, "skips", []string{"x", "v"}, "name", "range")
	}
	for _, c := range [][2]string{
		{"entries:\n- name: a # é\n  z: 1\n", "entries:\n- name: a # é\n  range: '>=1 <2'\n  skips:\n  - x\n  - v\n  z: 1\n"},
		{"a: 1\n---\nentries:\n    -   name: \"a\"\n", "a: 1\n---\nentries:\n    -   name: \"a\"\n        range: \">=1 <2\"\n        skips:\n            - \"x\"\n            - \"v\"\n"},
		{"entries:\n- skips:\n    - 'w' # old\n  range: <1 # why\n", "entries:\n- skips:\n    - 'w' # old\n    - 'x'\n    - 'v'\n  range: '>=1 <2' # why\n"},
		{"entries:\n- name: é\n  skips: [w, ] # old\n  range:\n", "entries:\n- name: é\n  skips: [w, x, v, ] # old\n  range: '>=1 <2'\n"},
		{"entries:\n- range: >-\n    <1\n  skips: []\n", "entries:\n- range: '>=1 <2'\n  skips: [x, v]\n"},
		{"entries:\n- range: null\n  skips:\n", "entries:\n- range: '>=1 <2'\n  skips: [x, v]\n"},
		{"entries:\n- range: a\n  skips: [\n    w,  # bad\n  ]\n", "entries:\n- range: '>=1 <2'\n  skips: [\n    w,  # bad\n    x,\n    v,\n  ]\n"},
		{"entries:\n- {\n  name: a # first\n  }\n", "entries:\n- {\n  name: a, # first\n  range: '>=1 <2',\n  skips: [\n    x,\n    v\n  ]\n  }\n"},
		{"entries:\n- {\n  name: a, # first\n  z: 1}\n", "entries:\n- {\n  name: a, # first\n  range: '>=1 <2',\n  skips: [\n    x,\n    v\n  ],\n  z: 1}\n"},
		{"z: &w \"\u2028\"\nentries:\n- range: a\n  skips: [*w]\n", "z: &w \"\u2028\"\nentries:\n- range: \">=1 <2\"\n  skips: [*w, x, v]\n"},
		{"entries: [{name: é, z: 1}]\n", "entries: [{name: é, range: '>=1 <2', skips: [x, v], z: 1}]\n"},
		{"entries:\n- name: a", "entries:\n- name: a\n  range: '>=1 <2'\n  skips:\n  - x\n  - v"},
		{`{"a":1}{"d":"\ud83d\ude00\/","entries":[{"name":"a"}]}`, `{"a":1}{"d":"\ud83d\ude00\/","entries":[{"name":"a","range":">=1 <2","skips":["x","v"]}]}`},
		{"{\"entries\": [\n\t{\n\t\t\"name\": \"a\"\n\t}\n]}\n", "{\"entries\": [\n\t{\n\t\t\"name\": \"a\",\n\t\t\"range\": \">=1 <2\",\n\t\t\"skips\": [\n\t\t\t\"x\",\n\t\t\t\"v\"\n\t\t]\n\t}\n]}\n"},
		{"{\"entries\": [{\"range\": \"\", \"skips\": [\n  \"w\"\n]}]}\n", "{\"entries\": [{\"range\": \">=1 <2\", \"skips\": [\n  \"w\",\n  \"x\",\n  \"v\"\n]}]}\n"},
	} {
		for _, saved := range []func(string) string{strings.Clone, func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") }} {
			if got := edited(saved(c[0]), edit); got != saved(c[1]) {
				t.Errorf("got  %q\nwant %q", got, saved(c[1]))
			}
		}
	}
}

func TestANewLineEndsAsTheOneAboveIt(t *testing.T) {
	got := edited("a: 1\r\nentries:\n- name: a\n", func(d *Document, entry *yaml.Node) { d.SetText(entry, "z", "b") })
	if want := "a: 1\r\nentries:\n- name: a\n  z: b\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestWhatCannotBeEditedIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"entries:\n- skips: &s [a]\n- skips: *s\n": "f:3 is shared by an anchor",
		"entries: &e\n- skips: [a]\n":              "f:2 is shared by an anchor",
		"entries:\n- skips: [!!str a]\n":           "must be changed by hand",
		"entries:\n- name: \xff\n":                 "not in UTF-8",
	} {
		if got := edited(text, func(d *Document, entry *yaml.Node) { d.Append(entry, "skips", []string{"x"}) }); !strings.Contains(got, want) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestRenameAndRemove(t *testing.T) {
	edit := func(d *Document, entry *yaml.Node) {
		d.Rename(entry, "title", "name")
		d.Remove(entry, Member(entry, "old"))
	}
	for before, want := range map[string]string{
		"entries:\n- title: a # stays\n  old:\n  - 1 # goes\n  z: 1\n": "entries:\n- name: a # stays\n  z: 1\n",
		"entries:\n- old: 1\n  title: a\n":                             "entries:\n- name: a\n",
		`{"entries": [{"title": "a", "old": [1]}]}`:                    `{"entries": [{"name": "a"}]}`,
	} {
		if got := edited(before, edit); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestReplaceKeepsEachCommentWithItsItem(t *testing.T) {
	for _, c := range []struct{ old, json, want string }{
		{"\n  - a.v1\n  - b.v1", `["a.v2"]`, " [a.v2]"},
		{" [a.v1] # all", `["a.v2"]`, " [a.v2] # all"},
		{" # all\n  # above b\n  - b.v1 # b\n  - a.v1 # a", `["a.v2","b.v1","c.v1"]`, " # all\n  - a.v2 # a\n  # above b\n  - b.v1 # b\n  - c.v1"},
		{"\n  - a.v1\n  - b.v1 # b", `["a.v1","c.v1"]`, "\n  - a.v1\n  - c.v1\n  # - b.v1 # b"},
		{"\n  - a.v1 # a", `[]`, " []\n  # - a.v1 # a"},
		{" [\n    a.v1, # a\n    b.v1 # b\n  ]", `["a.v1","b.v2","c.v1"]`, " [\n    a.v1, # a\n    b.v2, # b\n    c.v1,\n  ]"},
		{"\n    a: [a.v1] # a\n    b:\n    - b.v1 # b", `{"a":["a.v2"],"b":["b.v1","b.v2"]}`, "\n    a: [a.v2] # a\n    b:\n    - b.v1 # b\n    - b.v2"},
		{"\n    a.v1: one # a", `{"a.v2":"two"}`, "\n    a.v2: two # a"},
		{" > # why\n    old", `"new"`, " new # why"},
	} {
		around := func(value string) string { return "entries:\n- k:" + value + "\n  z: 1\n" }
		got := edited(around(c.old), func(d *Document, _ *yaml.Node) { d.Replace([]string{"entries", "0", "k"}, c.json) })
		if got != around(c.want) {
			t.Errorf("got\n%s\nwant\n%s", got, around(c.want))
		}
	}
}
