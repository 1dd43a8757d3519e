package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/graph"
)

// A diagram is one channel as DOT and Mermaid both draw it. Its ids are ours, so that no name
// from a catalog is ever syntax.
type diagram struct {
	id, title string
	boxes     []box
	lines     []stroke
}

type box struct {
	id    string
	label []string
	class string // head, excluded, stranded, added, removed, or empty
}

// A crossing is an edge between the boxes of two diagrams.
type crossing struct {
	from, to string
	onRoute  bool
}

const crossingLabel = "change channel"

// diagrams draws a skipRange once, in its entry's box, and as a line only where OLM follows it.
func diagrams(g *graph.Graph) ([]diagram, []crossing) {
	var all []diagram
	var crossings []crossing
	where := setting(g.Cluster, g.Stock, g.OLM)
	for _, pkg := range g.Packages {
		if len(pkg.Channels) == 0 {
			id := fmt.Sprint("c", len(all))
			broken := box{id: id + "n0", label: []string{"broken, and has no channel"}, class: "excluded"}
			all = append(all, diagram{id: id, title: pkg.Source.Name + where, boxes: []box{broken}})
		}
		ids := map[*graph.Node]string{}
		for _, c := range pkg.ChannelsByVersion() {
			d := diagram{id: fmt.Sprint("c", len(all)), title: pkg.Source.Name + " / " + c.Source.Name + where}
			for i, n := range c.Nodes {
				ids[n] = fmt.Sprintf("%sn%d", d.id, i)
				d.boxes = append(d.boxes, boxOf(ids[n], c, n))
			}
			d.lines = slices.DeleteFunc(strokes(c, c.Nodes), func(s stroke) bool {
				before := c.Nodes[s.from].Before
				wasTaken := s.change == removed && before != nil && before.Next.Name() == c.Nodes[s.to].Entry.Name
				return s.kind == catalog.EdgeSkipRange && !s.taken && !s.stock && !wasTaken
			})
			all = append(all, d)
		}
		for _, c := range pkg.Channels {
			for _, x := range c.Crossings {
				crossings = append(crossings, crossing{ids[x.From], ids[x.To], x.OnRoute})
			}
		}
	}
	return all, crossings
}

func boxOf(id string, c *graph.Channel, n *graph.Node) box {
	b := box{id: id, label: []string{n.Entry.Name}}
	if r := n.Entry.SkipRange.String(); r != "" {
		b.label = append(b.label, "skipRange "+r)
	}
	if n == c.Head.To {
		b.class, b.label = "head", append(b.label, "head")
	}
	if n.Stranded {
		b.class, b.label = "stranded", append(b.label, "no way forward")
	}
	for _, reason := range n.Reasons {
		lines := strings.Split(wordwrap.WrapString("✗ "+Plain(reason.Message), 50), "\n")
		b.class, b.label = "excluded", append(b.label, lines...)
	}
	if exit := exitPart(n); exit != "" {
		b.label = append(b.label, exit)
	}
	if n == c.Start() && !n.Unlisted {
		b.label = append(b.label, routeSummary(n))
	}
	if n.Entry.Bundle != nil && n.Entry.Bundle.Deprecation != "" {
		b.label = append(b.label, "deprecated")
	}
	if n.Installed {
		b.label = append(b.label, "installed")
	}
	switch change := changeOf(c, n); {
	case change != "":
		b.class, b.label = change, append(b.label, change)
	case n.Unlisted:
		b.label = append(b.label, "not in this channel")
	case n.Before != nil:
		b.label = append(b.label, shifts(n)...)
	}
	return b
}

func (s stroke) label() string { return strings.TrimSpace(s.change + " " + string(s.kind)) }

func joinLabel(lines []string, escape func(string) string, separator string) string {
	escaped := make([]string, len(lines))
	for i, l := range lines {
		escaped[i] = escape(Plain(l))
	}
	return `"` + strings.Join(escaped, separator) + `"`
}

var (
	dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `&`, `&amp;`)
	dotClasses = map[string]string{
		"head":     `, color="#1a7f37", penwidth=3`,
		"excluded": `, color="#cf222e", style="rounded,dashed"`,
		"stranded": `, color="#9a6700", peripheries=2`,
		added:      `, style="rounded,filled", fillcolor="#dafbe1"`,
		removed:    `, style="rounded,filled,dotted", fillcolor="#ffebe9"`,
	}
)

// GraphDOT writes a graph for Graphviz. The edges that OLM follows are bold.
func GraphDOT(out *bytes.Buffer, g *graph.Graph) {
	label := func(lines ...string) string { return joinLabel(lines, dotEscaper.Replace, `\n`) }
	out.WriteString("digraph olmsim {\n  rankdir=BT;\n  node [shape=box, style=rounded];\n")
	all, crossings := diagrams(g)
	for _, d := range all {
		fmt.Fprintf(out, "  subgraph cluster_%s {\n    label=%s;\n    labelloc=b;\n", d.id, label(d.title))
		for _, b := range d.boxes {
			fmt.Fprintf(out, "    %s [label=%s%s];\n", b.id, label(b.label...), dotClasses[b.class])
		}
		for _, l := range d.lines {
			look := `style=dashed, color="#8c959f"`
			if l.taken {
				look = "style=bold"
			}
			fmt.Fprintf(out, "    %s -> %s [label=%q, %s];\n", d.boxes[l.from].id, d.boxes[l.to].id, l.label(), look)
		}
		out.WriteString("  }\n")
	}
	for _, x := range crossings {
		look := `style=dashed, color="#8c959f"`
		if x.onRoute {
			look = `style=bold, color="#b23a00"`
		}
		// A label takes part in the ranking, which Graphviz then fails on between clusters. An xlabel does not.
		fmt.Fprintf(out, "  %s -> %s [xlabel=%q, %s, constraint=false];\n", x.from, x.to, crossingLabel, look)
	}
	out.WriteString("}\n")
}

// escapeMermaid writes all but the plainest characters as entity codes, since a label may be
// read as HTML and as Markdown.
func escapeMermaid(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,-+/✗", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

// GraphMermaid writes a graph as a Mermaid flowchart. The edges that OLM follows are thick.
// It returns a warning if Mermaid, as it is usually set up, will refuse the result.
func GraphMermaid(out *bytes.Buffer, g *graph.Graph) (warning string) {
	start := out.Len()
	label := func(lines ...string) string { return joinLabel(lines, escapeMermaid, "<br>") }
	out.WriteString(`flowchart BT
  classDef head stroke:#1a7f37,stroke-width:3px
  classDef excluded stroke:#cf222e,stroke-dasharray:4
  classDef stranded stroke:#9a6700,stroke-width:2px
`)
	if g.Compared {
		out.WriteString("  classDef added fill:#dafbe1,stroke:#1a7f37,color:#1f2328\n  classDef removed fill:#ffebe9,stroke:#cf222e,color:#1f2328,stroke-dasharray:2\n")
	}
	if len(g.Packages) == 0 {
		fmt.Fprintf(out, "  same[%s]\n", label(unchanged))
	}
	all, crossings := diagrams(g)
	edges := len(crossings)
	for _, d := range all {
		edges += len(d.lines)
		fmt.Fprintf(out, "  subgraph %s [%s]\n    direction BT\n", d.id, label(d.title))
		for _, b := range d.boxes {
			fmt.Fprintf(out, "    %s[%s]%s\n", b.id, label(b.label...), strings.TrimSuffix(":::"+b.class, ":::"))
		}
		for _, l := range d.lines {
			fmt.Fprintf(out, "    %s %s|%s| %s\n", d.boxes[l.from].id, mermaidArrow(l.taken), l.label(), d.boxes[l.to].id)
		}
		out.WriteString("  end\n")
	}
	for _, x := range crossings {
		fmt.Fprintf(out, "  %s %s|%s| %s\n", x.from, mermaidArrow(x.onRoute), crossingLabel, x.to)
	}
	return mermaidWarning(utf8.RuneCount(out.Bytes()[start:]), edges)
}

func mermaidArrow(thick bool) string {
	if thick {
		return "==>"
	}
	return "-.->"
}

// The defaults of Mermaid's settings maxTextSize and maxEdges.
const (
	mermaidCharacters = 50_000
	mermaidEdges      = 500
)

func mermaidWarning(characters, edges int) string {
	const advice = "narrow it with --package, --channel or --from, or use -o svg"
	switch {
	case characters > mermaidCharacters:
		return fmt.Sprintf("Mermaid refuses more than 50,000 characters, and this has %d: %s", characters, advice)
	case edges > mermaidEdges:
		return fmt.Sprintf("Mermaid refuses more than %d edges, and this has %d: %s", mermaidEdges, edges, advice)
	}
	return ""
}
