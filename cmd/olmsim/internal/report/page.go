// Package report turns result values into text, JSON and the other formats.
package report

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"
)

// width is the number of columns that text is laid out for.
const width = 100

// A style is the parameters of an ANSI escape sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// Page lays out text for a terminal. Whatever it is given stays text.
type Page struct {
	out    *bytes.Buffer
	colour bool
}

// NewPage returns a page that writes to out.
func NewPage(out *bytes.Buffer, colour bool) *Page { return &Page{out, colour} }

// Plain spells out the characters that a terminal would act on, or that would reorder a line.
func Plain(s string) string {
	active := func(r rune) bool {
		movesText := r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		return r == utf8.RuneError || unicode.IsControl(r) || movesText
	}
	if !strings.ContainsFunc(s, active) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if active(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func (p *Page) paint(s style, text string) string {
	if !p.colour || s == plain || text == "" {
		return text
	}
	return fmt.Sprintf("\x1b[%sm%s\x1b[0m", s, text)
}

// gap ends a paragraph, unless one has just ended.
func (p *Page) gap() {
	if p.out.Len() > 0 && !bytes.HasSuffix(p.out.Bytes(), []byte("\n\n")) {
		p.out.WriteByte('\n')
	}
}

// text writes a paragraph.
func (p *Page) text(s style, text string) { p.row(plain, "", s, text) }

// line writes text without wrapping it.
func (p *Page) line(s style, text string) { p.out.WriteString(p.paint(s, Plain(text)) + "\n") }

// row writes a lead, and text beside it that wraps under itself.
func (p *Page) row(leadStyle style, lead string, s style, text string) {
	p.hang(leadStyle, lead, columns(lead), s, text)
}

// hang is row with the given indentation for the lines after the first.
func (p *Page) hang(leadStyle style, lead string, indent int, s style, text string) {
	const narrowest = 40
	lead = Plain(lead)
	if text == "" {
		lead = strings.TrimRight(lead, " ")
	}
	lead = p.paint(leadStyle, lead)
	for line := range strings.SplitSeq(wordwrap.WrapString(Plain(text), uint(max(width-indent, narrowest))), "\n") {
		p.out.WriteString(lead + p.paint(s, line) + "\n")
		lead = strings.Repeat(" ", indent)
	}
}

// sentences writes the steps of an explanation, each of which may wrap.
func (p *Page) sentences(lines []string) {
	for _, line := range lines {
		p.hang(plain, "  ", 4, plain, line)
	}
}

// command writes a line that is meant to be copied, so is never wrapped.
func (p *Page) command(text string) { p.out.WriteString("      " + p.paint(bold, Plain(text)) + "\n") }

func columns(s string) int { return utf8.RuneCountInString(Plain(s)) }

// pad fills s up to n columns, and adds a gutter.
func pad(s string, n int) string { return s + strings.Repeat(" ", max(n-columns(s), 0)+2) }

// table writes rows of cells in columns. The last cell of a row may wrap.
func (p *Page) table(rows [][]string, styleOf func(row int) style) {
	const widest = 38
	widths := make([]int, len(rows[0])-1)
	for _, row := range rows {
		for i := range widths {
			widths[i] = min(max(widths[i], columns(row[i])), widest)
		}
	}
	for r, row := range rows {
		lead := "  "
		for i, n := range widths {
			lead += pad(row[i], n)
		}
		last := row[len(widths)]
		// A last cell with too little room goes on a line of its own.
		if room := width - columns(lead); last != "" && columns(last) > room && room < 40 {
			p.row(styleOf(r), lead, plain, "")
			lead = "      "
		}
		p.row(styleOf(r), lead, styleOf(r), last)
	}
}

// trimGap takes back a gap that nothing has followed.
func (p *Page) trimGap() {
	if bytes.HasSuffix(p.out.Bytes(), []byte("\n\n")) {
		p.out.Truncate(p.out.Len() - 1)
	}
}

func faintHeader(row int) style {
	if row == 0 {
		return faint
	}
	return plain
}
