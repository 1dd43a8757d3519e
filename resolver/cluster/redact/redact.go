// Package redact keeps of a cluster's message only what a diagnosis needs.
//
// A message can quote anything: a Deployment's environment, a URL, whatever a webhook answers.
// So nothing here looks for credentials. A word stays only if it is in a fixed vocabulary, is a
// name that the caller has anyway, or is part of a known phrase. All else is blanked.
package redact

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Blank stands for one or more words that were left out.
const Blank = "[...]"

// maxWords bounds a message. A failed resolution can name every bundle of a channel.
const maxWords = 300

//go:embed words.txt
var wordList string

var vocabulary = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(wordList) {
		set[word] = true
	}
	return set
})

// wordPattern takes a quotation for one word, whatever spaces it has.
var wordPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\S*=)?'[^']*'\S*|(?:"(?:[^"\\]|\\.)*"|\S)+`)
})

// grpcError matches the one quotation that is a sentence, and not a value.
var grpcError = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`desc = "(transport: (?:[^"\\]|\\.)*)"`) })

// Message returns what may be kept of a text. Redacting that again changes nothing.
func Message(text string, names map[string]bool) string {
	text = grpcError().ReplaceAllString(text, "desc = $1")
	known := inPhrases(text)
	var words []string
	for _, span := range wordPattern().FindAllStringIndex(text, -1) {
		word := text[span[0]:span[1]]
		start := span[1] - len(strings.TrimLeft(word, "(["))
		end := max(start, span[0]+len(strings.TrimRight(word, ")].,:;")))
		core := text[start:end]
		if isPlain(core) || names[strings.Trim(core, `"'`)] || !slices.Contains(known[start:end], false) {
			words = appendWord(words, word)
		} else {
			words = appendWord(words, Blank+separatorAfter(word))
		}
	}
	// An error has its subject at the start and its cause at the end, so the middle goes.
	if len(words) > maxWords+1 {
		words = slices.Replace(words, maxWords/2, len(words)-maxWords/2, Blank)
	}
	return strings.Join(words, " ")
}

// appendWord makes one blank of several in a row.
func appendWord(words []string, word string) []string {
	if last := len(words) - 1; last >= 0 && strings.HasPrefix(words[last], Blank) && strings.HasPrefix(word, Blank) {
		words = words[:last]
	}
	return append(words, word)
}

func separatorAfter(word string) string {
	if last := word[len(word)-1:]; last == ":" || last == "," {
		return last
	}
	return ""
}

// endings are those that a word of the vocabulary may take, each with what it replaces.
var endings = [][2]string{{"", ""}, {"s", ""}, {"es", ""}, {"ed", ""}, {"ed", "e"}, {"ing", ""}, {"ing", "e"}, {"ies", "y"}, {"ied", "y"}, {"ly", ""}}

// isPlain reports whether a word is in the vocabulary, perhaps with a capital or an ending.
func isPlain(word string) bool {
	if word == "" {
		return true
	}
	uncapitalised := strings.ToLower(word[:1]) + word[1:]
	for _, form := range []string{word, uncapitalised} {
		for _, ending := range endings {
			if stem, has := strings.CutSuffix(form, ending[0]); has && vocabulary()[stem+ending[1]] {
				return true
			}
		}
	}
	return false
}
