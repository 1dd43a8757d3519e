// Package wordset tells, far more quickly than parsing would, which names some YAML or JSON cannot
// hold as a value. It may take a name for present that is not, and never the reverse.
//
// Nothing in it is promised.
package wordset

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"regexp"
	"strconv"
	"unicode/utf8"
)

// Set is a Bloom filter of the words in some texts. A word is a run of letters, digits, dots,
// hyphens and underscores.
type Set struct {
	bits []uint64
	// opaque is set if a text spells words in a way that hides them, such as in base64 or UTF-16.
	opaque bool
}

var seed = maphash.MakeSeed()

// The classes of byte.
const (
	separator = iota
	inWord
	backslash
)

var classOf = func() (classes [256]uint8) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_" {
		classes[c] = inWord
	}
	classes['\\'] = backslash
	return classes
}()

// New returns an empty set for texts of some total size. It takes a sixteenth of that, within bounds.
func New(size int64) *Set {
	const least, most = 1 << 6, 1 << 15
	words := min(max(size/128, least), most)
	return &Set{bits: make([]uint64, 1<<bits.Len64(uint64(words-1)))}
}

// mask returns where a word's bits are. All lie in one element, so that one load finds them.
func (s *Set) mask(word []byte) (element *uint64, mask uint64) {
	hash := maphash.Bytes(seed, word)
	for shift := 28; shift < 64; shift += 6 {
		mask |= 1 << (hash >> shift & 63)
	}
	return &s.bits[hash&uint64(len(s.bits)-1)], mask
}

func (s *Set) add(word []byte) {
	element, mask := s.mask(word)
	*element |= mask
}

// Add records the words of a text that may be values.
func (s *Set) Add(text []byte) {
	isUTF16 := bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff"))
	s.opaque = s.opaque || isUTF16 || hasBinaryTag(text)
	// A value may be escaped twice: in the JSON of an annotation, and again in the string that holds that.
	for range 3 {
		if hidden := s.addWords(text); !hidden {
			return
		}
		text = escapes.ReplaceAllFunc(text, unescape)
	}
	s.opaque = true
}

// escapes matches a backslash with another, with a line break, or with the code of a character.
var escapes = regexp.MustCompile(`\\(?:\\|[\r\n]\s*|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})`)

func unescape(escape []byte) []byte {
	switch escape[1] {
	case '\\':
		return escape[1:]
	case '\r', '\n':
		return nil
	}
	code, _ := strconv.ParseUint(string(escape[2:]), 16, 31) // One that is too large is no letter either.
	return utf8.AppendRune(nil, rune(code))
}

// addWords also reports whether an escape may hide a word.
func (s *Set) addWords(text []byte) (hidden bool) {
	afterAnchor := false
	for i := 0; i < len(text); {
		switch classOf[text[i]] {
		case separator:
			i++
			continue
		case backslash:
			hidden = hidden || hidesWord(text[i+1:])
			i++
			continue
		}
		start := i
		for i < len(text) && classOf[text[i]] == inWord {
			i++
		}
		// A value is followed neither by another word, as in prose, nor by a colon, as a key is.
		// But a key with an anchor may be a value elsewhere.
		afterAnchor = afterAnchor || isAnchor(text, start)
		if !afterAnchor && i+1 < len(text) && (text[i] == ':' || text[i] == ' ' && classOf[text[i+1]] == inWord) {
			continue
		}
		word := text[start:i]
		s.add(word)
		// The name of a CRD, PLURAL.GROUP, is where a CSV gives the group.
		if dot := bytes.IndexByte(word, '.'); dot >= 0 {
			s.add(word[dot+1:])
		}
	}
	return hidden
}

// hidesWord reports whether what follows a backslash may keep a word from being seen.
func hidesWord(rest []byte) bool {
	if len(rest) == 0 {
		return false
	}
	digits := 0
	switch rest[0] {
	case '\r', '\n': // A quoted string goes on in the next line.
		return true
	case 'x':
		digits = 2
	case 'u':
		digits = 4
	case 'U':
		digits = 8
	}
	if digits == 0 || len(rest) <= digits {
		return false
	}
	code, err := strconv.ParseUint(string(rest[1:1+digits]), 16, 8)
	return err == nil && (classOf[code] != separator || code == '"')
}

// MayHave reports whether the texts may have a value.
func (s *Set) MayHave(value string) bool {
	isSeparator := func(r rune) bool { return r >= 0x80 || classOf[r] != inWord }
	if s.opaque || value == "" || bytes.ContainsFunc([]byte(value), isSeparator) {
		return true
	}
	element, mask := s.mask([]byte(value))
	return *element&mask == mask
}

// isAnchor reports whether the word that starts at some place may be the name of a YAML anchor.
func isAnchor(text []byte, start int) bool {
	return start > 0 && text[start-1] == '&' && (start == 1 || classOf[text[start-2]] != inWord)
}

// hasBinaryTag reports whether a text may have a value in base64, under any spelling of YAML's tag for that.
func hasBinaryTag(text []byte) bool {
	for {
		_, after, found := bytes.Cut(text, []byte("!"))
		if !found {
			return false
		}
		if bytes.HasPrefix(after, []byte("binary")) || bytes.HasPrefix(after, []byte("<tag:")) {
			return true
		}
		text = after
	}
}
