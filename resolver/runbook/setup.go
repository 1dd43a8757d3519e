package runbook

import (
	"embed"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
)

//go:embed shell/*.sh
var shellFiles embed.FS

// A function is a paragraph of the shell sources.
type function struct {
	name, text string
	// body leaves out the comment.
	body     string
	subshell bool
}

func functions() []function {
	definition := regexp.MustCompile(`(?ms)^(?:#[^\n]*\n)*((\w+)\(\) ([({])$.*?^[)}])$`)
	var sources string
	for _, name := range []string{"wait", "fields", "olm", "plans", "repairs", "extensions", "cluster"} {
		text, _ := shellFiles.ReadFile("shell/" + name + ".sh") // They are built in.
		sources += string(text) + "\n"
	}
	var all []function
	for _, m := range definition.FindAllStringSubmatch(strings.ReplaceAll(sources, "\r\n", "\n"), -1) {
		all = append(all, function{name: m[2], text: m[0], body: m[1], subshell: m[3] == "("})
	}
	return all
}

// setup returns the definitions that some commands need.
func setup(commands []string, routes []route) string {
	all := functions()
	word := regexp.MustCompile(`\w+`)
	calledBy := func(code string) []function {
		words := word.FindAllString(code, -1)
		return slices.DeleteFunc(slices.Clone(all), func(f function) bool { return !slices.Contains(words, f.name) })
	}
	needed := index.Closure(calledBy(strings.Join(commands, "\n")), func(f function) []function { return calledBy(f.body) })

	var paragraphs []string
	if slices.ContainsFunc(needed, func(f function) bool { return strings.Contains(f.body, "${routes") }) {
		const comment = "# The bundles that each operator passes through.\n"
		paragraphs = append(paragraphs, comment+"routes='\n"+strings.Join(group.Map(routes, route.String), "\n")+"\n'")
	}
	// The polls come first, or shellcheck takes their callers' variables for lost.
	for _, subshell := range []bool{false, true} {
		for _, f := range all {
			if f.subshell == subshell && slices.Contains(needed, f) {
				paragraphs = append(paragraphs, f.text)
			}
		}
	}
	return strings.Join(paragraphs, "\n\n")
}
