// Package wordset tells, far more quickly than parsing would, which names some YAML or JSON cannot
// hold as a value. It may take a name for present that is not, and never the reverse.
//
// Nothing in it is promised.
package wordset

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"strconv"
)

// Set is a Bloom filter of the words in some texts. A word is a run of letters, digits, dots,
// hyphens and underscores.
type Set struct {
	bits []uint64
	// opaque is set if a text spells words in a way that hides them, such as by escapes or in UTF-16.
	opaque bool
}

var seed = maphash.MakeSeed()

// The classes of byte.
const (
	separator = iota
	inWord
	suspect
)

var classOf = func() (classes [256]uint8) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_" {
		classes[c] = inWord
	}
	classes['\\'], classes[0] = suspect, suspect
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
	s.opaque = s.opaque || hasBinaryTag(text)
	afterAnchor := false
	for i := 0; i < len(text); {
		switch classOf[text[i]] {
		case separator:
			i++
			continue
		case suspect:
			s.opaque = s.opaque || hidesWord(text, i)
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
}

// hidesWord reports whether a NUL or a backslash may keep a word from being seen.
func hidesWord(text []byte, at int) bool {
	rest := text[at+1:]
	if text[at] == 0 {
		return true
	}
	if len(rest) == 0 {
		return false
	}
	digits := 0
	switch rest[0] {
	case '\r', '\n': // A quoted string goes on in the next line.
		next := bytes.TrimLeft(rest, " \t\r\n")
		return at > 0 && classOf[text[at-1]] == inWord && len(next) > 0 && classOf[next[0]] == inWord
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
