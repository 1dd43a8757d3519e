package document

import (
	"bytes"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// A jsonWriter rewrites YAML nodes as JSON, keeping each on its line.
type jsonWriter struct {
	file   string
	out    []byte
	line   int
	budget int // what aliases may still add
	alias  int // how many aliases are being expanded
	// unusual is the first thing that YAML parsers differ on.
	unusual *Error
}

func (w *jsonWriter) note(n *yaml.Node, what string) {
	if w.unusual == nil {
		w.unusual = &Error{Line: n.Line, Message: what}
	}
}

// enter moves to a node's line and charges it to the limits.
func (w *jsonWriter) enter(n *yaml.Node, depth int) error {
	for ; w.line < n.Line; w.line++ {
		w.out = append(w.out, '\n')
	}
	if depth > maxDepth {
		return &Error{File: w.file, Line: w.line, Message: tooDeep, Limit: true}
	}
	if w.alias > 0 {
		return w.charge(len(n.Value))
	}
	return nil
}

func (w *jsonWriter) charge(size int) error {
	const perNode = 4
	if w.budget -= size + perNode; w.budget < 0 {
		return &Error{File: w.file, Line: w.line, Message: "YAML aliases expand past the limit of 16 MiB plus four times the size of the text", Limit: true}
	}
	return nil
}

func (w *jsonWriter) node(n *yaml.Node, depth int) error {
	if err := w.enter(n, depth); err != nil {
		return err
	}
	if n.Style&yaml.TaggedStyle != 0 {
		w.note(n, "the tag "+n.Tag)
	}
	switch n.Kind {
	case yaml.AliasNode:
		w.note(n, "an alias")
		w.alias++
		defer func() { w.alias-- }()
		return w.node(n.Alias, depth)
	case yaml.MappingNode:
		w.out = append(w.out, '{')
		if err := w.members(n, depth, nil); err != nil {
			return err
		}
		w.out = append(w.out, '}')
	case yaml.SequenceNode:
		w.out = append(w.out, '[')
		for i, item := range n.Content {
			if i > 0 {
				w.out = append(w.out, ',')
			}
			if err := w.node(item, depth+1); err != nil {
				return err
			}
		}
		w.out = append(w.out, ']')
	default:
		return w.scalar(n)
	}
	return nil
}

// members writes a mapping's own pairs and then those that it merges in with "<<". Taken is nil
// for the outermost mapping; in a merged one it holds the keys that are already written.
func (w *jsonWriter) members(n *yaml.Node, depth int, taken map[string]bool) error {
	var merges []*yaml.Node
	for i := 0; i < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		if key.Tag == "!!merge" {
			w.note(key, "a merge key")
			merges = append(merges, value)
		} else if err := w.member(key, value, depth, taken); err != nil {
			return err
		}
	}
	if taken == nil && merges == nil {
		return nil
	}
	if taken == nil {
		taken = map[string]bool{}
	}
	for i := 0; i < len(n.Content); i += 2 {
		taken[n.Content[i].Value] = true
	}
	for _, merged := range merges {
		if err := w.merge(merged, depth+1, taken); err != nil {
			return err
		}
	}
	return nil
}

func (w *jsonWriter) member(key, value *yaml.Node, depth int, taken map[string]bool) error {
	if key.Tag != "!!str" || key.Style&yaml.TaggedStyle != 0 || key.Style == 0 && len(key.Value) <= len("false") && isYAMLBoolean(key.Value) {
		w.note(key, "a key that is not text")
	}
	if key.Kind == yaml.AliasNode {
		key = key.Alias
		if err := w.charge(len(key.Value)); err != nil {
			return err
		}
	}
	if key.Kind != yaml.ScalarNode {
		return &Error{File: w.file, Line: key.Line, Message: "a key is a list or an object (an unfilled {{ template }}?)"}
	}
	if taken[key.Value] {
		return w.charge(len(key.Value))
	}
	if !bytes.HasSuffix(bytes.TrimRight(w.out, "\n"), []byte{'{'}) {
		w.out = append(w.out, ',')
	}
	if err := w.enter(key, depth); err != nil {
		return err
	}
	w.quote(key.Value)
	w.out = append(w.out, ':')
	return w.node(value, depth+1)
}

func (w *jsonWriter) merge(n *yaml.Node, depth int, taken map[string]bool) error {
	w.alias++
	defer func() { w.alias-- }()
	if err := w.enter(n, depth); err != nil {
		return err
	}
	switch n.Kind {
	case yaml.AliasNode:
		return w.merge(n.Alias, depth+1, taken)
	case yaml.MappingNode:
		return w.members(n, depth, taken)
	case yaml.SequenceNode:
		for _, item := range n.Content {
			if err := w.merge(item, depth+1, taken); err != nil {
				return err
			}
		}
		return nil
	default:
		return &Error{File: w.file, Line: n.Line, Message: `"<<" can only merge objects`}
	}
}

func (w *jsonWriter) quote(s string) {
	w.out, _ = jsontext.AppendQuote(w.out, s) // The parser has refused invalid UTF-8.
}

// yaml11Booleans are the words that Kubernetes' tools, opm among them, read as booleans.
var yaml11Booleans = map[string]bool{
	"true": true, "True": true, "TRUE": true, "false": false, "False": false, "FALSE": false,
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// isYAMLBoolean reports whether a word is read as a boolean unless it is quoted.
func isYAMLBoolean(word string) bool {
	_, ok := yaml11Booleans[word]
	return ok
}

func (w *jsonWriter) scalar(n *yaml.Node) error {
	if len(n.Value) <= len("false") && (n.Style == 0 || n.Tag == "!!bool") {
		if b, ok := yaml11Booleans[n.Value]; ok {
			w.out = strconv.AppendBool(w.out, b)
			return nil
		}
	}
	switch n.Tag {
	case "!!null":
		w.out = append(w.out, "null"...)
	case "!!int", "!!float":
		// A number keeps its spelling where JSON allows, so that 4.10 can be told from 4.1.
		if raw := jsontext.Value(n.Value); raw.Kind() == '0' && raw.IsValid() {
			w.out = append(w.out, raw...)
			return nil
		}
		w.note(n, "the number "+n.Value)
		var f float64
		if err := n.Decode(&f); err != nil || math.IsInf(f, 0) || math.IsNaN(f) {
			return &Error{File: w.file, Line: n.Line, Message: strconv.Quote(n.Value) + " is not a number that JSON can hold: put it in quotes"}
		}
		w.out = strconv.AppendFloat(w.out, f, 'f', -1, 64)
	default:
		w.quote(n.Value)
	}
	return nil
}
