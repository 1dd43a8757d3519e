package collect

import (
	"cmp"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

// A list is a List whose items are read one at a time. Its other fields come before and after them.
type list struct {
	dump             *dump
	apiVersion, kind string
	// isPage is set where the server had more items to give.
	isPage   bool
	hasItems bool
	// waiting has the items that lack a kind, while the list's own is not yet known.
	waiting     []document.Value
	waitingSize int
}

// plainList is the kind of kubectl's lists, which does not tell that of the items.
const plainList = "List"

// suspectEmptyList is for a plainList with no items, which kubectl also writes when it fails.
func (d *dump) suspectEmptyList(line int) {
	d.snapshot.suspect(mayBeCSVs, d.file, d.errorAt(line, "an empty List, which kubectl also writes when it fails"))
}

// readFields reads the fields on one side of the items.
func (l *list) readFields(v document.Value) error {
	l.apiVersion = cmp.Or(l.apiVersion, textOf(v.Field("apiVersion")))
	l.kind = cmp.Or(l.kind, textOf(v.Field("kind")))
	l.isPage = l.isPage || textOf(v.Field("metadata").Field("continue")) != ""
	// The output of kubectl version may have been written to the same file, with nothing in between.
	isVersion, err := l.dump.snapshot.readVersion(v)
	l.dump.recognised = l.dump.recognised || isVersion
	return err
}

// itemAPI returns the API of the items of a typed list. Its kind is empty for a plain List.
func (l *list) itemAPI() catalog.API {
	return catalog.APIOf(l.apiVersion, strings.TrimSuffix(l.kind, "List"))
}

func (l *list) readItem(v document.Value) error {
	l.hasItems = true
	if l.kind == "" && v.Field("kind").IsNull() {
		text := v.Lined()
		if l.waitingSize += len(text); l.waitingSize <= maxObjectSize {
			l.waiting = append(l.waiting, document.Of(v.File, v.Line, text))
		}
		return nil
	}
	recognised, err := l.dump.snapshot.readObject(v, l.itemAPI())
	l.dump.recognised = l.dump.recognised || recognised
	return l.dump.tolerate(err)
}

// end finishes the list at a line. kubectl writes the kind after the items, so a list without one is cut short.
func (l *list) end(line int) error {
	if !strings.HasSuffix(l.kind, "List") || l.isPage {
		l.dump.cutShort(line)
	}
	isOurs := l.dump.snapshot.reads(l.itemAPI())
	if !l.hasItems && (isOurs || l.kind == plainList) {
		l.dump.recognised = true
	}
	if !l.hasItems && l.kind == plainList {
		l.dump.suspectEmptyList(line)
	}
	if !isOurs && l.kind != plainList {
		return nil
	}
	if l.waitingSize > maxObjectSize {
		return unreadable{l.dump.errorAt(line, "a list this large must give its kind before its items, or in each of them")}
	}
	for _, item := range l.waiting {
		if err := l.readItem(item); err != nil {
			return err
		}
	}
	return nil
}
