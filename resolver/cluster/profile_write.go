package cluster

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/internal/document"
)

// JSON returns the profile as a file that ParseProfile reads.
func (p *Profile) JSON() ([]byte, error) {
	text, err := json.Marshal(profileFile{profileAPIVersion, profileKind, *p}, jsontext.WithIndent("  "))
	return append(text, '\n'), err
}

// YAML returns the profile as a file that ParseProfile reads, with short entries on one line each.
func (p *Profile) YAML() ([]byte, error) {
	text, err := p.JSON()
	if err != nil {
		return nil, err
	}
	var doc yaml.Node
	if err := yaml.Unmarshal(text, &doc); err != nil {
		return nil, err
	}
	restyle(doc.Content[0], 0)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(&doc); err != nil {
		return nil, err
	}
	return out.Bytes(), encoder.Close()
}

// restyle turns nodes that were read from JSON into the YAML that a person would write, and
// returns about how wide they are on one line.
func restyle(n *yaml.Node, depth int) int {
	const widest = 110
	if n.Kind == yaml.ScalarNode {
		if n.Tag == "!!str" && !document.IsYAMLBoolean(n.Value) {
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
