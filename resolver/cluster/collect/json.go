package collect

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/olmsim/olmsim/internal/document"
)

// startsJSON also takes an array of objects, which may be empty.
func startsJSON(text []byte) bool {
	elements, isArray := bytes.CutPrefix(bytes.TrimSpace(text), []byte("["))
	return document.StartsJSON(elements) || isArray && bytes.HasPrefix(bytes.TrimSpace(elements), []byte("]"))
}

// A jsonSplitter reads a List, or an array of objects, an item at a time.
type jsonSplitter struct {
	dump    *dump
	decoder *jsontext.Decoder
	// input limits what the decoder may read for one value.
	input *io.LimitedReader
}

var errCutShort = errors.New("cut short")

// readJSON reads values up to the end of a line.
func (d *dump) readJSON() error {
	input := &io.LimitedReader{R: d.lines}
	decoder := jsontext.NewDecoder(input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	j := jsonSplitter{dump: d, decoder: decoder, input: input}
	for {
		var err error
		if j.peek() == '[' {
			err = j.eachElement(j.readDocument)
		} else {
			err = j.readDocument()
		}
		if errors.Is(err, errCutShort) {
			d.passedOver = append(d.passedOver, d.errorAt(d.lines.number, "not valid JSON: it is cut short"))
			return nil
		}
		if err != nil || isBlank(decoder.UnreadBuffer()) && isBlank(d.lines.text) {
			return err
		}
	}
}

func (j jsonSplitter) peek() jsontext.Kind {
	j.input.N = maxObjectSize
	return j.decoder.PeekKind()
}

func (j jsonSplitter) explain(err error) error {
	line := j.dump.lines.number
	switch syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err); {
	case err == nil:
		return nil
	case j.input.N == 0:
		return j.dump.tooLarge(line)
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errCutShort
	case isSyntax:
		err = syntax.Err
	}
	return unreadable{j.dump.errorAt(line, "not valid JSON: %v", err)}
}

func (j jsonSplitter) skipToken() error {
	_, err := j.decoder.ReadToken()
	return j.explain(err)
}

// value returns the next value, valid until the next call, and the line on which it starts.
func (j jsonSplitter) value() (line int, text []byte, err error) {
	text, err = j.decoder.ReadValue()
	return j.dump.lines.number - bytes.Count(text, []byte("\n")), text, j.explain(err)
}

// eachElement calls read at each element of an array.
func (j jsonSplitter) eachElement(read func() error) error {
	if err := j.skipToken(); err != nil {
		return err
	}
	for j.peek() != ']' {
		if err := read(); err != nil {
			return err
		}
	}
	return j.skipToken()
}

// readDocument reads an object. It gathers the fields, but for the items of a List.
func (j jsonSplitter) readDocument() error {
	if j.peek() != '{' {
		_, _, err := j.value()
		return err
	}
	if err := j.skipToken(); err != nil {
		return err
	}
	var items *list
	fields := newJSONObject(j.dump.lines.number)
	for j.peek() != '}' {
		_, name, err := j.value()
		if err != nil {
			return err
		}
		name = bytes.Clone(name)
		if string(name) == `"items"` && j.peek() == '[' {
			items = &list{dump: j.dump}
			if err := j.readItems(items, fields); err != nil {
				return err
			}
			fields = newJSONObject(j.dump.lines.number)
			continue
		}
		line, text, err := j.value()
		if err != nil {
			return err
		}
		if fields.add(line, name, text); len(fields.text) > maxObjectSize {
			return j.dump.tooLarge(fields.firstLine)
		}
	}
	if err := j.skipToken(); err != nil {
		return err
	}
	if items == nil {
		return j.parse(fields, j.dump.readDocument)
	}
	if err := j.parse(fields, items.readFields); err != nil {
		return err
	}
	if items.kind == "" {
		items.kind = plainList // The closing brace shows that it is whole.
	}
	return items.end(j.dump.lines.number)
}

func (j jsonSplitter) readItems(items *list, before *jsonObject) error {
	if err := j.parse(before, items.readFields); err != nil {
		return err
	}
	return j.eachElement(func() error {
		line, text, err := j.value()
		if err != nil {
			return err
		}
		return j.dump.parse(line, text, items.readItem)
	})
}

func (j jsonSplitter) parse(o *jsonObject, visit func(document.Value) error) error {
	return j.dump.parse(o.firstLine, append(o.text, '}'), visit)
}

// A jsonObject is the text of an object without its closing brace. Each field keeps its line.
type jsonObject struct {
	text                []byte
	firstLine, lastLine int
}

func newJSONObject(line int) *jsonObject {
	return &jsonObject{text: []byte("{"), firstLine: line, lastLine: line}
}

func (o *jsonObject) add(line int, name, value []byte) {
	if len(o.text) > len("{") {
		o.text = append(o.text, ',')
	}
	o.text = append(o.text, bytes.Repeat([]byte("\n"), max(0, line-o.lastLine))...)
	o.text = append(append(append(o.text, name...), ':'), value...)
	o.lastLine = line + bytes.Count(value, []byte("\n"))
}
