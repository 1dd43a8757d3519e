package dockerfile

import (
	"path"
	"slices"
	"strings"
)

// IgnoreFiles returns where a build's ignore file may be. The first that exists counts.
func IgnoreFiles(dockerfile, context string) []string {
	return []string{
		dockerfile + ".containerignore", dockerfile + ".dockerignore",
		path.Join(context, ".containerignore"), path.Join(context, ".dockerignore"),
	}
}

// Ignores reports whether the text of an ignore file keeps a path out of the build context.
// The last pattern that matches it, or a directory above it, decides.
func Ignores(text, file string) (ignored bool) {
	for line := range strings.Lines(text) {
		pattern, isException := strings.CutPrefix(strings.TrimSpace(line), "!")
		pattern = path.Join("/", strings.TrimSpace(pattern))[1:]
		if pattern != "" && !strings.HasPrefix(line, "#") && matchesStart(strings.Split(pattern, "/"), strings.Split(file, "/")) {
			ignored = !isException
		}
	}
	return ignored
}

// matchesStart reports whether a pattern matches the first elements of a path. "**" stands for any number of them.
func matchesStart(pattern, elements []string) bool {
	// matched[i] is set if the pattern so far matches the first i elements.
	matched := make([]bool, len(elements)+1)
	matched[0] = true
	for _, part := range pattern {
		next := make([]bool, len(matched))
		for i := range next {
			if part == "**" {
				next[i] = matched[i] || i > 0 && next[i-1]
			} else if i > 0 && matched[i-1] {
				next[i], _ = path.Match(part, elements[i-1])
			}
		}
		matched = next
	}
	return slices.Contains(matched, true)
}
