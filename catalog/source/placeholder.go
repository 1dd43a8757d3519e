package source

import (
	"path/filepath"
	"regexp"
	"strings"
)

// Placeholder stands for the cluster's minor, such as 4.18, in a source. {major} and {minor} stand
// for its two numbers.
const Placeholder = "{version}"

var placeholders = regexp.MustCompile(`\{(version|major|minor)\}`)

// HasPlaceholder reports whether a text differs from one cluster minor to the next.
func HasPlaceholder(text string) bool { return placeholders.MatchString(text) }

// Expand returns a text as it is for a minor.
func Expand(text, minor string) string {
	first, second, _ := strings.Cut(minor, ".")
	return strings.NewReplacer(Placeholder, minor, "{major}", first, "{minor}", second).Replace(text)
}

// Stem returns the path to name a catalog after: its own or, if its base name would differ from one
// minor to the next, that of the directory above the first placeholder.
func Stem(path string) string {
	if !HasPlaceholder(filepath.Base(path)) {
		return path
	}
	return beforePlaceholders(path)
}

// beforePlaceholders returns the directory above the first, or else the path.
func beforePlaceholders(path string) string {
	at := placeholders.FindStringIndex(path)
	if at == nil {
		return path
	}
	return filepath.Dir(path[:at[0]] + "x")
}

// ImageForEachMinor puts the placeholder in an image whose tag is a minor, with or without a "v".
func ImageForEachMinor(image, minor string) string {
	rest, ok := strings.CutSuffix(image, minor)
	if ok && minor != "" && (strings.HasSuffix(rest, ":") || strings.HasSuffix(rest, ":v")) {
		return rest + Placeholder
	}
	return image
}
