package picture

import (
	"bytes"
	_ "embed"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
)

// Style is the style sheet of a picture. It gives the look of each class as variables, which the HTML page uses too.
//
//go:embed picture.css
var Style string

// Sheet is an SVG document that grows downwards.
type Sheet struct {
	body          bytes.Buffer
	width, height int
}

func escape(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // A builder takes everything.
	return out.String()
}

func (s *Sheet) text(x, y int, line Line) {
	fmt.Fprintf(&s.body, `<text x="%d" y="%d" class="%s">%s</text>`, x, y+4, line.Class, escape(line.Text))
	s.width = max(s.width, x+widthOf(line.Text)+margin)
}

func (s *Sheet) wire(w shape) {
	fmt.Fprintf(&s.body, `<g class="wire %s"><path class="line" d="%s"/><path class="tip" d="%s"/>`, w.class, w.line, w.tip)
	if w.bar != "" {
		fmt.Fprintf(&s.body, `<path class="bar" d="%s"/>`, w.bar)
	}
	s.body.WriteString("</g>\n")
}

func (s *Sheet) box(f frame) {
	fmt.Fprintf(&s.body, `<g class="%s">`, f.Class)
	if f.Title != "" {
		fmt.Fprintf(&s.body, "<title>%s</title>", escape(f.Title))
	}
	fmt.Fprintf(&s.body, `<rect class="box" x="%d" y="%d" width="%d" height="%d" rx="6"/>`, f.left, f.y-boxHeight/2, f.right-f.left, boxHeight)
	s.text(f.left+boxPadding, f.y, Line{f.Label, "label"})
	s.body.WriteString("</g>")
}

// lines adds lines of text, of which the first has its middle at y.
func (s *Sheet) lines(x, y int, lines []Line) {
	for i, line := range lines {
		s.text(x, y+i*lineHeight, line)
	}
	s.body.WriteByte('\n')
}

// Paragraphs adds text below a gap.
func (s *Sheet) Paragraphs(paragraphs ...Line) {
	s.height += min(len(paragraphs), 1) * lineHeight / 2
	for _, line := range wrap(paragraphs, noteColumns+10) {
		s.height += lineHeight
		s.text(margin, s.height-lineHeight/2, line)
	}
}

// Gap adds space.
func (s *Sheet) Gap() { s.height += lineHeight }

// Draw adds a picture, with the path from each installed box picked out. It reports whether there is any.
func (s *Sheet) Draw(p Picture) (hasPath bool) {
	m, path := measure(p), p.path()
	s.height += lineHeight / 4
	fmt.Fprintf(&s.body, "\n<g transform=\"translate(0 %d)\">\n", s.height)
	for _, w := range slices.Concat(p.Wires, path) {
		s.wire(m.shapeOf(w))
	}
	for _, c := range p.Columns {
		s.lines(m.x[c.Left], m.headingY, c.heading())
	}
	for _, f := range m.frames {
		s.box(f)
		s.lines(m.notesX(), f.y, f.Notes)
	}
	s.body.WriteString("</g>\n")
	s.width, s.height = max(s.width, m.notesX()+margin), s.height+m.height
	return len(path) > 0
}

// Key is an entry of a legend: a box with a label, or else a wire with its meaning.
type Key struct {
	Line
	Wire bool `json:"wire,omitzero"`
	// Bar is that of the wire.
	Bar bool `json:"bar,omitzero"`
}

// Legend adds a row of keys.
func (s *Sheet) Legend(keys ...Key) {
	x, y := margin, s.height+boxHeight
	for _, key := range keys {
		if !key.Wire {
			s.box(frame{Box{Label: key.Text, Class: key.Class}, x, x + widthOf(key.Text) + 2*boxPadding, y})
			x += widthOf(key.Text) + 30
			continue
		}
		w := shape{class: key.Class, line: fmt.Sprintf("M%d %dh26", x, y), tip: fmt.Sprintf("M%d %dl-7 -4v8z", x+32, y)}
		if key.Bar {
			w.bar = fmt.Sprintf("M%d %dh14", x, y)
		}
		s.wire(w)
		s.text(x+38, y, Line{key.Text, "faint"})
		x += widthOf(key.Text) + 56
	}
	s.width, s.height = max(s.width, x), y+boxHeight/4
}

// Write writes the document.
func (s *Sheet) Write(out *bytes.Buffer, title string) {
	fmt.Fprintf(out, `<svg xmlns="http://www.w3.org/2000/svg" class="olmsim" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">`, s.width, s.height+margin)
	fmt.Fprintf(out, "\n<title>%s</title>\n<style>\n%s</style>\n", escape(title), Style)
	out.WriteString(`<rect class="paper" width="100%" height="100%"/>`)
	fmt.Fprintf(out, "\n%s\n</svg>\n", &s.body)
}
