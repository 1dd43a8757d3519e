package imageset

import (
	"regexp"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
)

// meantName returns the one known name that an unknown one can only be a slip for, or "".
//
// Nearness is not enough. Products differ in one digit (broker-rhel8, broker-rhel9), in one letter of
// an acronym (mta-operator, mtv-operator) or in one word (redis, redis-enterprise).
func meantName(name string, known []string) string {
	slips := group.Filter(known, func(each string) bool { return isSlip(name, each) })
	if len(slips) != 1 {
		return ""
	}
	return slips[0]
}

var words = regexp.MustCompile(`[a-z]+|[0-9]+`)

// isSlip allows other case, other punctuation, and one mistyped word.
func isSlip(name, known string) bool {
	typed, meant := words.FindAllString(strings.ToLower(name), -1), words.FindAllString(strings.ToLower(known), -1)
	if len(typed) != len(meant) {
		return false
	}
	mistyped := 0
	for i, word := range typed {
		if word == meant[i] {
			continue
		}
		if mistyped++; mistyped > 1 || !isMistyped(word, meant[i]) {
			return false
		}
	}
	return true
}

// isMistyped reports whether a word of letters has two of them swapped, one left out, or one doubled.
func isMistyped(word, meant string) bool {
	const longestAcronym = 5
	if len(meant) <= longestAcronym || meant[0] <= '9' {
		return false
	}
	for i := 1; i < len(meant); i++ {
		head, previous, letter, tail := meant[:i-1], meant[i-1:i], meant[i:i+1], meant[i+1:]
		switch word {
		case head + letter + previous + tail, head + previous + tail, head + previous + letter + letter + tail:
			return true
		}
	}
	return false
}
