package document

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// YAML writes a value by its JSON tags, with short entries on one line each.
func YAML[T any](value T) ([]byte, error) {
	n, err := Node(value)
	if err != nil {
		return nil, err
	}
	return Encode(n)
}

// Node is YAML before it is encoded.
func Node[T any](value T) (*yaml.Node, error) {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	var doc yaml.Node
	if err := yaml.Unmarshal(text, &doc); err != nil {
		return nil, err
	}
	restyle(doc.Content[0], 0)
	return doc.Content[0], nil
}

// Flow rewrites JSON as YAML on one line.
func Flow(text string) (string, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte("["+text+"]"), &doc); err != nil { // Within a list, text is quoted as it must be in any place.
		return "", err
	}
	var unquote func(n *yaml.Node)
	unquote = func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode && !strings.Contains(n.Value, "\n") {
			restyle(n, 0)
		}
		for _, child := range n.Content {
			unquote(child)
		}
	}
	unquote(&doc)
	written, err := Encode(doc.Content[0])
	return strings.TrimSuffix(strings.TrimPrefix(string(written), "["), "]\n"), err
}

// Block reads JSON as the nodes of YAML in block style, with its keys in their order.
func Block(text []byte) (*yaml.Node, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal(text, &doc); err != nil {
		return nil, err
	}
	var unfold func(n *yaml.Node)
	unfold = func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode {
			restyle(n, 0)
		} else {
			n.Style = 0
		}
		for _, child := range n.Content {
			unfold(child)
		}
	}
	unfold(&doc)
	return doc.Content[0], nil
}

// Encode writes nodes as a stream of YAML documents.
func Encode(nodes ...*yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	for _, n := range nodes {
		if err := encoder.Encode(n); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return out.Bytes(), err
}

// restyle turns nodes that were read from JSON into the YAML that a person would write, and
// returns about how wide they are on one line.
func restyle(n *yaml.Node, depth int) int {
	const widest = 110
	if n.Kind == yaml.ScalarNode {
		if n.Tag == "!!str" && !isYAMLBoolean(n.Value) {
			n.Style = 0 // The encoder quotes what would be read as a number.
		}
		return len(n.Value) + 2
	}
	width := 0
	for _, child := range n.Content {
		width += restyle(child, depth+1)
	}
	listsEntries := depth == 1 && (width > widest/2 || slices.ContainsFunc(n.Content, func(c *yaml.Node) bool { return c.Kind == yaml.MappingNode }))
	if depth == 0 || listsEntries || width > widest {
		n.Style = 0
	}
	return width
}
