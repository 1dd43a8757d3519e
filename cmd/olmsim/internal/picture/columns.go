package picture

import (
	"unicode"

	"golang.org/x/text/width"
)

// runeColumns is how many columns a character takes in a fixed-width font.
func runeColumns(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

func columnsOf(text string) int {
	columns := 0
	for _, r := range text {
		columns += runeColumns(r)
	}
	return columns
}

// cut splits text after as many characters as fit in some columns.
func cut(text string, columns int) (first, rest string) {
	for i, r := range text {
		columns -= runeColumns(r)
		if columns < 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// shorten leaves out the middle of a text that is too long. Versions and channels most often differ at their end.
func shorten(text string, columns int) string {
	excess := columnsOf(text) - columns
	if excess <= 0 {
		return text
	}
	first, rest := cut(text, columns/3)
	_, last := cut(rest, excess+2) // One column is for the ellipsis, and one in case of a wide character.
	return first + "…" + last
}
