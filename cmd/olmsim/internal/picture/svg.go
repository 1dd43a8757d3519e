package picture

import (
	"bytes"
	_ "embed"
	"encoding/xml"
	"fmt"
	"strings"
)

// Style is the style sheet of a picture.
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

func (s *Sheet) wire(w Wire) {
	fmt.Fprintf(&s.body, `<g class="wire %s"><path class="line" d="%s"/><path class="tip" d="%s"/>`, w.Class, w.Line, w.Tip)
	if w.Bar != "" {
		fmt.Fprintf(&s.body, `<path class="bar" d="%s"/>`, w.Bar)
	}
	s.body.WriteString("</g>\n")
}

func (s *Sheet) box(x, width int, b Box) {
	fmt.Fprintf(&s.body, `<g class="%s"><rect class="box" x="%d" y="%d" width="%d" height="%d" rx="6"/>`, b.Class, x, b.Y-boxHeight/2, width, boxHeight)
	s.text(x+10, b.Y, Line{b.Label, "label"})
	s.body.WriteString("</g>")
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

// Draw adds a picture, with the moves out of some of its boxes picked out.
func (s *Sheet) Draw(p Picture, route []int) {
	s.height += lineHeight / 4
	fmt.Fprintf(&s.body, "\n<g transform=\"translate(0 %d)\">\n", s.height)
	for _, w := range p.Wires {
		s.wire(w)
	}
	for _, i := range route {
		if hop := p.Boxes[i].Hop; hop != nil {
			s.wire(Wire{Class: "route", Line: hop.Line, Tip: hop.Tip})
		}
	}
	for _, b := range p.Boxes {
		s.box(p.BoxX, p.BoxWidth, b)
		for i, line := range b.Notes {
			s.text(p.NotesX, b.Y+i*lineHeight, line)
		}
		s.body.WriteByte('\n')
	}
	s.body.WriteString("</g>\n")
	s.width, s.height = max(s.width, p.Width), s.height+p.Height
}

// Key is an entry of a legend: a box with a label, or else a wire with its meaning.
type Key struct {
	Line
	Wire bool
}

// Legend adds a row of keys.
func (s *Sheet) Legend(keys ...Key) {
	x, y := margin, s.height+boxHeight
	for _, key := range keys {
		if !key.Wire {
			s.box(x, widthOf(key.Text)+20, Box{Label: key.Text, Class: key.Class, Y: y})
			x += widthOf(key.Text) + 30
			continue
		}
		w := Wire{Class: key.Class, Line: fmt.Sprintf("M%d %dh26", x, y), Tip: fmt.Sprintf("M%d %dl-7 -4v8z", x+32, y)}
		if key.Class == "skipRange" {
			w.Bar = fmt.Sprintf("M%d %dh14", x, y)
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
	fmt.Fprintf(out, "\n<title>%s</title>\n<style>\n%s</style>\n"+`<rect class="paper" width="100%%" height="100%%"/>`+"\n%s\n</svg>\n", escape(title), Style, &s.body)
}
