package collect

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

// maxObjectSize limits one document, or one item of a list. A cluster stores no object above 1.5 MiB.
const maxObjectSize = 16 << 20

// A dump is one file as it is being read. It may hold the output of several commands, one after another.
type dump struct {
	snapshot *Snapshot
	file     string
	lines    *lineReader
	// amongOthers is set for a file of a directory or an archive, which need not be a dump at all.
	amongOthers bool

	// recognised is set once the file has given something that a profile is made from.
	recognised bool
	// passedOver has a reason for each part that could not be read.
	passedOver []error
	// lacksOnlyDetail counts those of them that could hide no fault.
	lacksOnlyDetail int
	// failedAt is the first line that has an error of kubectl's or the server's, or 0.
	failedAt int
}

// An unreadable is the error for text that gives no object, as against an object that is wrong.
// In a directory it becomes a gap.
type unreadable struct{ error }

func (u unreadable) Unwrap() error { return u.error }

// readFile reads one file, and reports whether it gave anything that a profile is made from.
func (s *Snapshot) readFile(file string, r io.Reader, amongOthers bool) (recognised bool, err error) {
	d := &dump{snapshot: s, file: file, lines: newLineReader(r), amongOthers: amongOthers}
	startsAsDump := dumpStart.Match(d.lines.ahead())
	isMeantAsDump := document.IsDataFile(strings.TrimSuffix(file, compression.FindString(file))) || startsAsDump
	if err := d.tolerate(d.readSections()); err != nil {
		return false, err
	}
	if !amongOthers && !d.recognised && len(d.passedOver) > 0 {
		return false, d.passedOver[0]
	}
	for len(d.passedOver) > 0 && !d.lines.looksRelevant && !d.lines.done {
		d.lines.advance()
	}
	if d.failedAt > 0 && (d.recognised || d.lines.hasKind && isMeantAsDump) {
		s.suspect(mayBeAKind, file, d.errorAt(d.failedAt, "an error in place of what was asked for"))
	}
	switch {
	case len(d.passedOver) > 0 && (d.lines.looksRelevant || d.recognised):
		effect := unread.Minor
		if (isMeantAsDump || d.recognised) && len(d.passedOver) > d.lacksOnlyDetail {
			effect = unread.Decisive
		}
		s.passOver(effect, file, d.firstReason())
	case !amongOthers || d.recognised:
	case isMeantAsDump:
		d.nameIfSpoilt(startsAsDump)
	case dumpName.MatchString(file):
		s.suspect(mayBeAKind, file, d.firstReason())
	}
	return d.recognised, nil
}

// firstReason says why a file has given less than it might.
func (d *dump) firstReason() error {
	if len(d.passedOver) == 0 {
		return d.errorAt(0, "it holds no object that a profile is made from")
	}
	if more := len(d.passedOver) - 1; more > 0 {
		return fmt.Errorf("%w (and %d more in that file)", d.passedOver[0], more)
	}
	return d.passedOver[0]
}

// nameIfSpoilt is for a file whose text tells nothing of what it was to hold, as when kubectl has
// failed to write it. Its name, or else what the other files lack, tells whether it matters.
func (d *dump) nameIfSpoilt(startsAsDump bool) {
	s, isOurs, parses := d.snapshot, dumpName.MatchString(d.file), len(d.passedOver) == 0
	switch {
	case d.lines.hasKind && !isOurs:
	case d.lines.hasKind && parses, d.lines.hasField && parses && !isOurs && !startsAsDump:
		s.suspect(mayBeAKind, d.file, d.firstReason())
	case isOurs:
		s.passOver(unread.Decisive, d.file, d.firstReason())
	default:
		s.passOverInDoubt(mayBeAKind, d.file, d.firstReason())
	}
}

// tolerate lets a file of a directory go on after a part that is unreadable. It returns any other error.
func (d *dump) tolerate(err error) error {
	if _, ok := errors.AsType[unreadable](err); ok && d.amongOthers {
		d.passedOver = append(d.passedOver, err)
		return nil
	}
	return err
}

func (d *dump) errorAt(line int, format string, args ...any) error {
	return &document.Error{File: d.file, Line: line, Message: fmt.Sprintf(format, args...)}
}

func (d *dump) tooLarge(line int) error {
	return unreadable{d.errorAt(line, "an object is larger than the limit of %d MiB", maxObjectSize>>20)}
}

func (d *dump) cutShort(line int) {
	d.passedOver = append(d.passedOver, d.errorAt(line, "the end of a list, which is cut short here"))
}

// readSections gives each stretch of the file to the reader for its format.
func (d *dump) readSections() error {
	for !d.lines.done {
		var err error
		switch format := textFormatOf(d.lines.text); {
		case isBlank(d.lines.text) || d.isChatter():
			d.lines.advance()
		case format != nil:
			err = d.readText(format)
		case startsJSON(d.lines.ahead()):
			err = d.readJSON()
		default:
			err = d.readYAML()
		}
		if err != nil {
			return err
		}
	}
	return d.readError()
}

// readError returns why the file could not be read to its end, or nil.
func (d *dump) readError() error {
	if d.lines.err != nil {
		return unreadable{document.FileError(d.file, d.lines.err)}
	}
	return nil
}

const failures = `(?i:error):|Error from server|Unable to connect to the server|The connection to the server`

var (
	// chatter is what kubectl writes to stderr, or a prompt: people save it along with the rest.
	chatter   = regexp.MustCompile(`^(?:` + failures + `|(?i:warning):|No resources found|[EWI]\d{4} |\$ |#)`)
	failure   = regexp.MustCompile(`^(?:` + failures + `)`)
	forbidden = regexp.MustCompile(`^Error from server \(Forbidden\): ([a-z]+)\S* is forbidden`)
)

// isChatter reports whether the current line is to be ignored. One that tells of a failure leaves a gap.
func (d *dump) isChatter() bool {
	if m := forbidden.FindSubmatch(d.lines.text); m == nil && d.failedAt == 0 && failure.Match(d.lines.text) {
		d.failedAt = d.lines.number
	} else if m != nil {
		for _, k := range kinds {
			if k.resource == string(m[1]) {
				d.snapshot.refusef(k, d.file, "%s: kubectl was not allowed to list %s", d.file, k.resource)
				d.snapshot.refused.add(k.api.Kind, "")
			}
		}
	}
	return chatter.Match(d.lines.text)
}

var namesAKind = sync.OnceValue(func() *regexp.Regexp {
	names := group.Map(kinds, func(k kind) string { return k.api.Kind })
	return regexp.MustCompile(`kind["']? *: *["']?(?i:` + strings.Join(names, "|") + `)(List)?\b`)
})

// looksRelevant spares parsing most of the pods and events in a must-gather.
func looksRelevant(text []byte) bool {
	return bytes.Contains(text, []byte("kind")) && namesAKind().Match(text) ||
		bytes.Contains(text, []byte(v0Group+"/v1")) ||
		bytes.Contains(text, []byte("serverVersion")) ||
		hasOurColumns(text)
}

// worthParsing is looksRelevant, and also takes what only adds to the rest: an operator's
// Deployment, and a custom resource. A template of those is not worth a gap.
func (d *dump) worthParsing(text []byte) bool {
	if looksRelevant(text) {
		return true
	}
	isDeployment := bytes.Contains(text, []byte(ownerLabel)) && bytes.Contains(text, []byte("kind: "+deploymentAPI.Kind))
	isTemplate := d.amongOthers && bytes.Contains(text, []byte("{{")) && !bytes.Contains(text, []byte("resourceVersion:"))
	return !isTemplate && (isDeployment || d.snapshot.KeepResources && namesCustomGroup.Match(text))
}

// parse calls visit with each document of a part of the file.
func (d *dump) parse(line int, text []byte, visit func(document.Value) error) error {
	piece := document.Piece{File: d.file, Line: line, Text: text}
	if err := piece.CheckEntries(); err != nil {
		return d.tolerate(unreadable{err})
	}
	var visitErr error
	err := piece.Each(func(v document.Value) error {
		visitErr = visit(v)
		return visitErr
	})
	if err != nil && visitErr == nil {
		err = unreadable{err}
	}
	return d.tolerate(err)
}

// statusAPI is that of the server's answer to a request that fails.
var statusAPI = catalog.APIOf("v1", "Status")

// readDocument reads a document that is in memory as a whole.
func (d *dump) readDocument(v document.Value) error {
	if v.IsText() && hasOurColumns(v.JSON()) {
		return unreadable{v.Errorf("a table whose header is not as kubectl writes it")}
	}
	if apiOf(v) == statusAPI {
		d.failedAt = v.Line
	}
	isVersion, err := d.snapshot.readVersion(v)
	if err != nil {
		return err
	}
	isObject, err := d.snapshot.readObject(v, catalog.API{})
	if isObject && apiOf(v).Kind == plainList && len(v.Field("items").JSON()) <= len("null") {
		d.suspectEmptyList(v.Line)
	}
	if isVersion || isObject {
		d.recognised = true
	} else if err == nil && hidesSubscription(v) {
		d.passedOver = append(d.passedOver, v.Errorf("a Subscription that is inside an object that olmsim does not read"))
	}
	return err
}

var namesSubscription = regexp.MustCompile(`(?i)kind\\?"?: ?\\?"?Subscription\b`)

// hidesSubscription reports whether a document that was not recognised seems to ask for an operator,
// as a Template can. An object from a cluster, such as an Event, only refers to one.
func hidesSubscription(v document.Value) bool {
	if kind := apiOf(v).Kind; isFromCluster(v) || kind == subscriptionKind || strings.HasSuffix(kind, "List") {
		return false
	}
	text := v.JSON()
	return bytes.Contains(text, []byte(v0Group+"/")) && namesSubscription.Match(text)
}
