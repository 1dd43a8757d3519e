package picture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"
)

// Sizes on a Sheet, in pixels. Its text is in a fixed-width font, so that its size is known without the font.
const (
	margin     = 16
	lineHeight = 16
	boxHeight  = 22
	boxGap     = 14
	boxPadding = 10
	// A wire leaves a box this far above its middle, and arrives this far below.
	port   = 5
	corner = 5
	// tipLength is how far a line stops short of its box.
	tipLength = 6
	// noteColumns is the most columns of text in a note.
	noteColumns = 96
)

// widthOf is in pixels, of which a column takes 7.3.
func widthOf(text string) int { return columnsOf(text)*73/10 + 1 }

func wrap(notes []Line, columns int) []Line {
	var lines []Line
	for _, note := range notes {
		for line := range strings.SplitSeq(wordwrap.WrapString(note.Text, uint(columns)), "\n") {
			for line != "" { // One word may be longer than a line.
				var piece string
				piece, line = cut(line, columns)
				lines = append(lines, Line{piece, note.Class})
			}
		}
	}
	return lines
}

// A frame is a box in its place, with its notes wrapped. Y is its middle.
type frame struct {
	Box
	left, right, y int
}

// A measured picture has its grid in pixels.
type measured struct {
	Picture
	// x has the place of each line, by its number. The notes start at the last.
	x                []int
	frames           []frame
	headingY, height int
}

func (c Column) heading() []Line {
	if c.Name == "" {
		return nil
	}
	return append([]Line{{c.Label, "title"}}, c.Captions...)
}

func measure(p Picture) measured {
	m := measured{Picture: p, x: []int{0, margin}, headingY: p.Overhead*laneGap + lineHeight/2}
	gaps, boxes := slices.Clone(p.Gaps), p.Boxes
	headingLines := 0
	for _, c := range p.Columns {
		width := &gaps[c.Left-1]
		for _, line := range c.heading() {
			*width = max(*width, widthOf(line.Text))
		}
		for _, box := range boxes[:c.Rows] {
			*width = max(*width, widthOf(box.Label)+2*boxPadding)
		}
		boxes = boxes[c.Rows:]
		headingLines = max(headingLines, len(c.heading()))
	}
	for i, gap := range gaps {
		m.x = append(m.x, m.x[i+1]+gap)
	}
	for _, c := range p.Columns {
		y := p.Overhead*laneGap + headingLines*lineHeight + boxGap/2 + boxHeight/2
		for _, box := range p.Boxes[len(m.frames):][:c.Rows] {
			box.Notes = wrap(box.Notes, noteColumns)
			m.frames = append(m.frames, frame{box, m.x[c.Left], m.x[c.Left+1], y})
			y += max(boxHeight+boxGap, len(box.Notes)*lineHeight+boxGap/2)
		}
		m.height = max(m.height, y-boxHeight/2)
	}
	return m
}

func (m measured) notesX() int { return m.x[len(m.x)-1] }

// A shape is a wire as SVG paths.
type shape struct{ class, line, tip, bar string }

type point struct{ x, y int }

// facing returns the point, a little above or below its middle, on that edge of a box which is nearer to x.
func (f frame) facing(x, below int) point {
	if x < f.left {
		return point{f.left, f.y + below}
	}
	return point{f.right, f.y + below}
}

func (m measured) shapeOf(w Wire) shape {
	to := m.frames[w.To]
	if w.Lane == 0 {
		x, bottom := (to.left+to.right)/2, to.y+boxHeight/2
		line := fmt.Sprintf("M%d %dV%d", x, m.frames[w.To+1].y-boxHeight/2, bottom+tipLength)
		return shape{class: w.Class, line: line, tip: fmt.Sprintf("M%d %dl4 7h-8z", x, bottom+1)}
	}
	x := m.x[w.Lane]
	arrival := to.facing(x, port)
	side := cmp.Compare(x, arrival.x)
	s := shape{class: w.Class, tip: fmt.Sprintf("M%d %dl%d -4v8z", arrival.x+side, arrival.y, 7*side)}
	arrival.x += side * tipLength
	if w.Over > 0 {
		s.line = m.overhead(w, arrival)
	} else {
		s.line = m.beside(w, arrival)
	}
	if w.Bar {
		for _, span := range w.From {
			s.bar += fmt.Sprintf("M%d %dV%d", x, m.frames[span[0]].y-boxHeight/2, m.frames[span[1]].y+boxHeight/2)
		}
	}
	return s
}

// beside returns the line of a wire that stays in its lane. Where a line joins a lane it curves, and
// where it only crosses one it does not.
func (m measured) beside(w Wire, arrival point) string {
	var line strings.Builder
	x, sources := m.x[w.Lane], w.sources()
	for i, box := range sources {
		start := m.frames[box].facing(x, -port)
		joined := point{x, start.y}.towards(point{x, arrival.y})
		if !w.Bar {
			line.WriteString(rounded(start, point{x, start.y}, joined))
		}
		if highest, lowest := i == 0 && start.y < arrival.y, i == len(sources)-1 && start.y > arrival.y; highest || lowest {
			line.WriteString(rounded(joined, point{x, arrival.y}, arrival))
		}
	}
	return line.String()
}

// overhead returns the line of a wire that goes over the headings.
func (m measured) overhead(w Wire, arrival point) string {
	var line strings.Builder
	x, y := m.x[w.Lane], (w.Over-1)*laneGap+laneGap/2
	for _, box := range w.sources() {
		out := m.x[m.Departures[box]]
		start := m.frames[box].facing(out, -port)
		line.WriteString(rounded(start, point{out, start.y}, point{out, y}, point{x, y}, point{x, arrival.y}, arrival))
	}
	return line.String()
}

// towards returns the point at the distance of a corner from p, on a horizontal or vertical line to another.
func (p point) towards(other point) point {
	return point{p.x + corner*cmp.Compare(other.x, p.x), p.y + corner*cmp.Compare(other.y, p.y)}
}

// rounded returns a path of horizontal and vertical lines, with round corners.
func rounded(points ...point) string {
	var path strings.Builder
	fmt.Fprintf(&path, "M%d %d", points[0].x, points[0].y)
	last := len(points) - 1
	for i, at := range points[1:last] {
		in, out := at.towards(points[i]), at.towards(points[i+2])
		fmt.Fprintf(&path, "L%d %dQ%d %d %d %d", in.x, in.y, at.x, at.y, out.x, out.y)
	}
	fmt.Fprintf(&path, "L%d %d", points[last].x, points[last].y)
	return path.String()
}
