package collect

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/internal/document"
)

// A yamlSplitter cuts one YAML document into parts, by the indentation of its lines, and has each
// part parsed by itself. A List is cut into its items, and any other document is one part.
type yamlSplitter struct {
	dump *dump
	// part has the lines that have not been parsed yet, and partLine is the number of the first.
	part     []byte
	partLine int

	firstKey      string
	hasAPIVersion bool

	// list is set from the line "items:" on.
	list    *list
	inItems bool
	// indent is that of the dash before each item, or -1 before the first.
	indent int
	// hasAnchor is set once a later item may refer to an earlier part. Items are then parsed together.
	hasAnchor bool
}

var (
	endMarker   = regexp.MustCompile(`^\.\.\.(?:\s|$)`)
	topLevelKey = regexp.MustCompile(`^["']?(\w+)["']? *:(?:\s|$)`)
	itemsKey    = regexp.MustCompile(`^items:\s*(?:#.*\s*)?$`)
	emptyList   = regexp.MustCompile(`^apiVersion: v1\s+items: \[\]\s+kind: List\b`)
	anchor      = regexp.MustCompile(`^[ -]*(?:[\w./-]+: +)?&[\w-]+(?:\s|$)`)
)

// readYAML reads one document. It ends at a marker, or where the output of another command begins.
func (d *dump) readYAML() error {
	y := &yamlSplitter{dump: d, partLine: d.lines.number}
	for lines := d.lines; !lines.done; lines.advance() {
		text := lines.text
		switch {
		case lines.continued || isBlank(text):
		case text[0] == ' ':
			if err := y.startLine(text); err != nil {
				return err
			}
		case text[0] == '#':
		case d.isChatter():
			text = []byte("\n")
		case y.endsBefore(text):
			return y.end(lines.number - 1)
		case endMarker.Match(text):
			text = []byte("\n")
		case y.list == nil && itemsKey.Match(text):
			if err := y.startItems(); err != nil {
				return err
			}
			text = []byte("\n")
		default:
			if err := y.startLine(text); err != nil {
				return err
			}
		}
		if y.part = append(y.part, text...); len(y.part) > maxObjectSize {
			return d.tooLarge(y.partLine)
		}
	}
	if err := d.readError(); err != nil {
		return err // The last part is not whole.
	}
	return y.end(d.lines.number)
}

// endsBefore reports whether a line that is not indented belongs to the next document.
func (y *yamlSplitter) endsBefore(line []byte) bool {
	isFirstLine := len(y.part) == 0 && y.list == nil
	if isFirstLine {
		return false
	}
	if document.IsSeparator(line) || endMarker.Match(line) {
		followsDirective := bytes.HasPrefix(y.part, []byte("%")) && !bytes.Contains(y.part, []byte("\n---"))
		return !followsDirective
	}
	if key := keyOf(line); key != "" {
		// "kubectl get >> FILE" writes no marker, so the first key comes again.
		return key == y.firstKey || key == "apiVersion" && y.hasAPIVersion
	}
	if line[0] == '-' {
		return false
	}
	isBlockMapping := y.firstKey != ""
	startsValue := isBlockMapping && startsJSON(y.dump.lines.ahead())
	startsText := y.dump.lines.looksRelevant && textFormatOf(line) != nil
	return startsValue || startsText
}

func keyOf(line []byte) string {
	if m := topLevelKey.FindSubmatch(line); m != nil {
		return string(m[1])
	}
	return ""
}

// startLine parses the part that a line ends, if it ends one.
func (y *yamlSplitter) startLine(line []byte) error {
	content := bytes.TrimLeft(line, " ")
	indent := len(line) - len(content)
	if indent == 0 {
		key := keyOf(line)
		y.hasAPIVersion = y.hasAPIVersion || key == "apiVersion"
		if y.firstKey == "" {
			y.firstKey = key
		}
	}
	var err error
	if y.inItems && content[0] != '#' {
		isDash := content[0] == '-' && isBlank(content[1:min(2, len(content))])
		switch {
		case isDash && y.indent < 0:
			y.indent = indent
		case isDash && indent == y.indent && !y.hasAnchor:
			err = y.parseItems()
		case !isDash && indent == 0:
			err = y.parseItems()
			y.inItems = false
		}
	}
	y.hasAnchor = y.hasAnchor || bytes.IndexByte(line, '&') >= 0 && anchor.Match(line)
	return err
}

// take returns the part and its line, and starts the next one at the current line.
func (y *yamlSplitter) take() (line int, text []byte) {
	line, text = y.partLine, y.part
	y.partLine, y.part = y.dump.lines.number, y.part[:0]
	return line, text
}

func (y *yamlSplitter) startItems() error {
	y.list, y.inItems, y.indent = &list{dump: y.dump}, true, -1
	if y.firstKey == "" {
		y.firstKey = "items"
	}
	line, text := y.take()
	return y.dump.parse(line, text, y.list.readFields)
}

func (y *yamlSplitter) parseItems() error {
	line, text := y.take()
	if hasKind := bytes.Contains(text, y.fieldLine("kind: ")); hasKind && !y.dump.worthParsing(text) {
		y.list.hasItems = true
		return nil
	}
	return y.dump.parse(line, y.trimCopiedCSV(text), func(v document.Value) error {
		items, err := v.Items()
		if err != nil {
			return unreadable{v.Errorf("items is not a list")}
		}
		for _, item := range items {
			if err := y.list.readItem(item); err != nil {
				return err
			}
		}
		return nil
	})
}

// fieldLine returns how a line of an item starts that has one of the item's own fields.
func (y *yamlSplitter) fieldLine(start string) []byte {
	return []byte("\n" + strings.Repeat(" ", y.indent+len("- ")) + start)
}

// trimCopiedCSV cuts a copied CSV off after its metadata, and returns any other item as it is.
// The specs of copies are most of a large dump.
func (y *yamlSplitter) trimCopiedCSV(item []byte) []byte {
	const label = v1alpha1.CopiedLabelKey + ": "
	start, _, _ := bytes.Cut(item, y.fieldLine("spec:"))
	isCSV := bytes.Contains(start, y.fieldLine("kind: "+csvKind))
	isCopy := bytes.Contains(start, y.fieldLine("    "+label)) || bytes.Contains(start, []byte(" labels: {"+label))
	if isCSV && isCopy && !y.hasAnchor {
		return start
	}
	return item
}

// end parses what is left of the document, which ends at a line.
func (y *yamlSplitter) end(lastLine int) error {
	if y.list == nil {
		line, text := y.take()
		if y.dump.amongOthers && !y.dump.worthParsing(text) {
			if emptyList.Match(text) {
				y.dump.suspectEmptyList(line)
			}
			return nil
		}
		return y.dump.parse(line, text, y.dump.readDocument)
	}
	var err error
	switch {
	case y.inItems && y.list.kind == "":
		lastLine = y.partLine // The list is cut short, so its last item may lack fields.
	case y.inItems:
		err = y.parseItems()
	default:
		line, text := y.take()
		err = y.dump.parse(line, text, y.list.readFields)
	}
	if err != nil {
		return err
	}
	return y.list.end(lastLine)
}
