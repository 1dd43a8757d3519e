package report

import (
	"bytes"
	"fmt"

	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/group"
)

// UnreadLines returns the messages of some parts, the gravest first. So that they do not bury the answer, it counts the last.
func UnreadLines(parts unread.List) []string {
	var lines []string
	for _, each := range []struct {
		effect unread.Effect
		most   int
	}{{unread.Decisive, 20}, {unread.Refused, 20}, {unread.Minor, 8}} {
		alike := group.Map(parts.With(each.effect), func(p unread.Part) string { return p.Message })
		if len(alike) > each.most+1 {
			alike = append(alike[:each.most], fmt.Sprintf("and %d more of that kind, which -o json lists", len(alike)-each.most))
		}
		lines = append(lines, alike...)
	}
	return lines
}

const unreadHeading = "Not read, or not in full:"

// unreadNotes has a heading and then UnreadLines, or nothing if all was read.
func unreadNotes(parts unread.List) []note {
	if len(parts) == 0 {
		return nil
	}
	heading := faint
	if parts.Has(unread.Decisive) || parts.Has(unread.Refused) {
		heading = yellow
	}
	return append([]note{{heading, unreadHeading}}, styled(plain, UnreadLines(parts))...)
}

// UnreadText ends an answer with what it does not rest on.
func UnreadText(p *Page, parts unread.List) {
	notes := unreadNotes(parts)
	if len(notes) == 0 {
		return
	}
	p.gap()
	p.notes(notes[:1])
	for _, n := range notes[1:] {
		p.line(n.style, "  "+n.text)
	}
}

// UnreadMarkdown is UnreadText as Markdown.
func UnreadMarkdown(out *bytes.Buffer, parts unread.List) {
	if len(parts) > 0 {
		fmt.Fprintf(out, "\n**%s**\n\n", unreadHeading)
	}
	for _, line := range UnreadLines(parts) {
		fmt.Fprintf(out, "- %s\n", markdown(line))
	}
}

// AddUnreadJSON adds the field "unread" to the object that has been written to out.
func AddUnreadJSON(out *bytes.Buffer, parts unread.List) {
	var field bytes.Buffer
	writeJSON(&field, struct {
		Unread unread.List `json:"unread"`
	}{parts})
	out.Truncate(out.Len() - len("\n}\n"))
	out.WriteByte(',')
	out.Write(field.Bytes()[len("{"):])
}
