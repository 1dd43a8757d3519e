package report

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/picture"
	"github.com/olmsim/olmsim/internal/group"
)

// A table holds each distinct value once. Most of a page is the same in several channels, and on several cluster versions.
type table[T any] struct {
	values []jsontext.Value
	places map[string]int
}

// add returns the index of a value.
func (t *table[T]) add(value T) int {
	text := pageJSON(value)
	place, known := t.places[string(text)]
	if !known {
		if t.places == nil {
			t.places = map[string]int{}
		}
		place = len(t.values)
		t.places[string(text)] = place
		t.values = append(t.values, text)
	}
	return place
}

// MarshalJSONTo implements json.MarshalerTo.
func (t *table[T]) MarshalJSONTo(out *jsontext.Encoder) error {
	return json.MarshalEncode(out, t.values)
}

type webTables struct {
	States   table[webState]     `json:"states"`
	Views    table[webView]      `json:"views"`
	Entries  table[webEntry]     `json:"entries"`
	Verdicts table[webVerdict]   `json:"verdicts"`
	Exits    table[webExit]      `json:"exits"`
	Findings table[webFinding]   `json:"findings"`
	Boxes    table[webBox]       `json:"boxes"`
	Wires    table[picture.Wire] `json:"wires"`
	Lines    table[picture.Line] `json:"lines"`
}

// A webPicture has its boxes and wires in tables, and a webBox its notes.
type webPicture struct {
	picture.Picture
	Boxes []int `json:"boxes"`
	Wires []int `json:"wires"`
}

type webBox struct {
	picture.Box
	Notes []int `json:"notes,omitempty"`
}

// addLine returns the index of a line.
func (t *webTables) addLine(s style, text string) int { return t.Lines.add(note{s, text}.line()) }

func (t *webTables) addNotes(notes []note) []int { return group.Map(pictureLines(notes), t.Lines.add) }

func (t *webTables) addPicture(p picture.Picture) webPicture {
	addBox := func(box picture.Box) int { return t.Boxes.add(webBox{box, group.Map(box.Notes, t.Lines.add)}) }
	return webPicture{p, group.Map(p.Boxes, addBox), group.Map(p.Wires, t.Wires.add)}
}
