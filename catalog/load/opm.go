package load

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

// readPiece reads the objects in a piece of a catalog's file.
//
// Our parser is not opm's, and the two agree only on text as programs write it. For any other,
// opm's own reader has the last word: a file that it refuses gets a fault, and a document that it
// reads differently is taken as it reads it.
func readPiece(piece document.Piece, options *Options) (*fileObjects, error) {
	ours := newObjectReader(options)
	reading, err := piece.Read(ours.visit)
	placed, _ := errors.AsType[*document.Error](err)
	pastLimit := placed != nil && placed.Limit
	isManifests := len(ours.objects) > 0 && ours.objects[0].plain != nil
	// Text that is no part of a catalog has its fault already.
	isForeign := !bytes.Contains(piece.Text, []byte("olm.")) && (err != nil || len(ours.objects) > 0)
	if reading.Unusual == nil || pastLimit || isManifests || isForeign {
		return &ours.fileObjects, err
	}

	theirs, refusal := opmDocuments(piece)
	if refusal == nil && len(theirs) < reading.Documents {
		refusal = fmt.Errorf("it reads only %d of %d documents", len(theirs), reading.Documents)
	}
	switch {
	case refusal != nil && err != nil:
		return &ours.fileObjects, err
	case refusal != nil:
		ours.objects = append(ours.objects, refusedObject(reading.Unusual, refusal))
		return &ours.fileObjects, nil
	}
	again := newObjectReader(options)
	for i, doc := range inPlace(piece, theirs) {
		if err := again.visit(asOPMReads(doc, theirs[i])); err != nil {
			return &again.fileObjects, err
		}
	}
	// Only our own reading has the keys that are repeated.
	others := slices.DeleteFunc(again.warnings, func(f catalog.Fault) bool { return slices.Contains(again.repeats, f) })
	again.warnings = slices.Concat(ours.repeats, others)
	return &again.fileObjects, nil
}

// opmDocuments returns each document as opm reads it.
func opmDocuments(piece document.Piece) (documents [][]byte, err error) {
	text := piece.Text
	switch piece.Encoding {
	case document.UTF16:
		return nil, errors.New("it reads only UTF-8")
	case document.UTF8WithMark:
		text = append([]byte("\ufeff"), text...)
	}
	err = declcfg.WalkMetasReader(bytes.NewReader(text), func(meta *declcfg.Meta, err error) error {
		if err == nil && !bytes.HasPrefix(meta.Blob, []byte("{")) {
			err = errors.New("it takes that for an object without a schema")
		}
		if err == nil {
			documents = append(documents, bytes.TrimSpace(meta.Blob))
		}
		return err
	})
	return documents, err
}

// inPlace returns our reading of each of the documents that opm has found in a piece. One that we
// cannot read is null, at the line where it starts.
func inPlace(piece document.Piece, theirs [][]byte) []document.Value {
	var docs []document.Value
	collect := func(from document.Piece) error {
		return from.Each(func(doc document.Value) error {
			docs = append(docs, doc.Detached())
			return nil
		})
	}
	if collect(piece) == nil && len(docs) == len(theirs) {
		return docs
	}
	// opm parses each document by itself.
	docs = nil
	run := piece
	for _, run = range piece.Cut() {
		before := len(docs)
		run.Text = bytes.TrimPrefix(run.Text, []byte("\ufeff"))
		if len(run.Text) > 0 && (collect(run) != nil || len(docs) != before+1) {
			docs = append(docs[:before], document.Of(run.File, run.Line, nil))
		}
	}
	for len(docs) < len(theirs) {
		docs = append(docs, document.Of(run.File, run.Line, nil))
	}
	return docs[:len(theirs)]
}

// asOPMReads returns our reading of a document, which knows its lines, unless opm's differs.
func asOPMReads(ours document.Value, theirs []byte) document.Value {
	var first, second any
	parses := json.Unmarshal(ours.JSON(), &first) == nil && json.Unmarshal(theirs, &second) == nil
	if parses && reflect.DeepEqual(first, second) && !hasKeysThatDifferInCase(first) {
		return ours
	}
	return document.Of(ours.File, ours.Line, theirs)
}

// hasKeysThatDifferInCase finds where the order of keys matters. opm sorts them, and we do not.
func hasKeysThatDifferInCase(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, hasKeysThatDifferInCase)
	case map[string]any:
		folded := map[string]bool{}
		for key, member := range value {
			if folded[strings.ToLower(key)] || hasKeysThatDifferInCase(member) {
				return true
			}
			folded[strings.ToLower(key)] = true
		}
	}
	return false
}

// firstAsOPMReads is asOPMReads for the first document of a bundle's file or of a template.
func firstAsOPMReads(text []byte, ours document.Value) document.Value {
	if !bytes.Contains(text, []byte("<<:")) && !bytes.Contains(text, []byte("!!binary")) {
		return ours
	}
	var theirs json.RawMessage
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), len(text))
	for !bytes.HasPrefix(theirs, []byte("{")) {
		if decoder.Decode(&theirs) != nil {
			return ours
		}
	}
	return asOPMReads(ours, theirs)
}

// refusedObject holds the fault of a file that we can read, and opm cannot.
func refusedObject(cause *document.Error, refusal error) *object {
	reason, _, _ := strings.Cut(refusal.Error(), "\n")
	for _, wrapper := range []string{"error converting YAML to JSON: ", "error unmarshaling JSON: ", "while decoding JSON: ", "yaml: "} {
		reason = strings.TrimPrefix(reason, wrapper)
	}
	detail := "opm cannot read this file, which has " + cause.Message
	at := catalog.Position{File: cause.File, Line: cmp.Or(cause.Line, 1)}
	fault := catalog.Fault{Position: at, Message: fmt.Sprintf("%s (%.120s)", detail, reason), Detail: detail}
	return &object{position: at, faults: []catalog.Fault{fault}}
}
