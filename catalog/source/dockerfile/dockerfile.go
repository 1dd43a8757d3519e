// Package dockerfile tells which files of a build context a catalog image serves. It runs nothing.
//
// Nothing in it is promised.
package dockerfile

import (
	"cmp"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/parser"
	"github.com/moby/buildkit/frontend/dockerfile/shell"
)

const configsLabel = "operators.operatorframework.io.index.configs.v1"

// Build is what a Dockerfile says of the catalog in its image. It is empty if there is none.
type Build struct {
	// Served has what is copied to the served directory.
	Served []Copy
	// Generated is set if a command of the build makes some of the catalog, from any of Inputs.
	Generated bool
	Inputs    []Copy
	// Declared is set if a label or a call of opm names the served directory. Otherwise it is /configs, by custom.
	Declared bool
	// Images are the base images, that of the last stage first. Build arguments have their defaults.
	Images []string
	// ImageVaries is set if a build argument has a part in any of them.
	ImageVaries bool
}

// Copy is a file or directory of the build context.
type Copy struct {
	// Source may have the wildcards of path.Match. In it, Any stands for the value of a build argument.
	Source string
	// Below is set if it becomes an entry of the served directory, and not that directory itself.
	Below bool
}

// Any is what a build argument may be, whatever its default.
const Any = "\u2026"

// A placement is a source at its place in an image. The source is empty for what the build has made.
type placement struct{ source, at string }

// A stage is the state after some of the instructions that follow a FROM.
type stage struct {
	name, workdir string
	// defaults and open have the variables as NAME=VALUE. In open, every build argument is Any.
	defaults, open []string
	placements     []placement
	label, served  string
	renders        bool
}

type reader struct {
	lexer  *shell.Lex
	global stage
	stages []*stage
	build  Build
}

// Read parses a Dockerfile or a Containerfile.
func Read(text io.Reader) (Build, error) {
	parsed, err := parser.Parse(text)
	if err != nil {
		return Build{}, err
	}
	r := &reader{lexer: shell.NewLex(parsed.EscapeToken)}
	current := &r.global
	for _, instruction := range parsed.AST.Children {
		var args []string
		for node := instruction.Next; node != nil; node = node.Next {
			args = append(args, node.Value)
		}
		switch command := strings.ToLower(instruction.Value); {
		case len(args) == 0:
		case command == "from":
			current = r.from(args)
		case command == "add" || command == "copy":
			r.copy(current, args, instruction.Flags)
		default:
			r.apply(current, command, args)
		}
	}
	return r.finish(current), nil
}

func (r *reader) expand(word string, variables []string) string {
	expanded, _, err := r.lexer.ProcessWord(word, shell.EnvsFromSlice(variables))
	if err != nil {
		return Any
	}
	return expanded
}

// stage finds an earlier one by its name or number, or returns nil.
func (r *reader) stage(name string) *stage {
	for i, s := range r.stages {
		if strings.EqualFold(s.name, name) || strconv.Itoa(i) == name {
			return s
		}
	}
	return nil
}

func (r *reader) from(args []string) *stage {
	s := &stage{workdir: "/"}
	image := r.expand(args[0], r.global.defaults)
	if parent := r.stage(image); parent != nil {
		*s = *parent
		s.defaults, s.open, s.placements = slices.Clone(s.defaults), slices.Clone(s.open), slices.Clone(s.placements)
	}
	s.name = args[len(args)-1] // FROM IMAGE AS NAME
	r.build.Images = slices.Insert(r.build.Images, 0, image)
	r.build.ImageVaries = r.build.ImageVaries || image != args[0]
	r.stages = append(r.stages, s)
	return s
}

func (r *reader) apply(s *stage, command string, args []string) {
	const pairSize = 3 // The parser gives a key, a value and what separates them.
	switch command {
	case "arg":
		for _, arg := range args {
			name, value, hasDefault := strings.Cut(arg, "=")
			if value = r.expand(value, s.defaults); !hasDefault {
				value = r.expand("${"+name+"}", r.global.defaults)
			}
			s.defaults, s.open = append(s.defaults, name+"="+value), append(s.open, name+"="+Any)
		}
	case "env":
		for pair := range slices.Chunk(args, pairSize) {
			s.defaults = append(s.defaults, pair[0]+"="+r.expand(pair[1], s.defaults))
			s.open = append(s.open, pair[0]+"="+r.expand(pair[1], s.open))
		}
	case "label":
		for pair := range slices.Chunk(args, pairSize) {
			if r.expand(pair[0], s.defaults) == configsLabel {
				s.label = r.expand(pair[1], s.defaults)
			}
		}
	case "workdir":
		s.workdir = s.absolute(r.expand(args[0], s.defaults))
	case "cmd", "entrypoint", "run":
		words := strings.Fields(strings.Join(args, " "))
		isOPM := slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == "opm" })
		if i := slices.Index(words, "serve"); isOPM && i >= 0 && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
			s.served = s.absolute(r.expand(words[i+1], s.defaults))
		}
		s.renders = s.renders || isOPM && (slices.Contains(words, "render") || slices.Contains(words, "render-template"))
	}
}

func (s *stage) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(s.workdir, name)
}

func (r *reader) copy(s *stage, args, flags []string) {
	from, fromStage := "", false
	for _, flag := range flags {
		if name, ok := strings.CutPrefix(flag, "--from="); ok {
			from, fromStage = r.expand(name, s.defaults), true
		}
	}
	destination := r.expand(args[len(args)-1], s.defaults)
	intoDirectory := strings.HasSuffix(destination, "/") || destination == "."
	for _, arg := range args[:len(args)-1] {
		source, at := r.expand(arg, s.open), s.absolute(destination)
		if fromStage {
			source = path.Join("/", r.expand(arg, s.defaults))
		}
		if intoDirectory && slices.Contains([]string{".json", ".yaml", ".yml"}, path.Ext(source)) {
			at = path.Join(at, path.Base(source))
		}
		switch {
		case fromStage:
			s.copyFrom(r.stage(from), source, at)
		case strings.HasPrefix(source, "<<") || strings.Contains(source, "://"):
			s.placements = append(s.placements, placement{at: at})
		default:
			source = path.Join(".", path.Join("/", source))
			s.placements = append(s.placements, placement{source, at})
			r.build.Inputs = append(r.build.Inputs, Copy{Source: source})
		}
	}
}

// copyFrom takes nil for another image.
func (s *stage) copyFrom(other *stage, source, at string) {
	var found []placement
	if other != nil {
		found = other.within(source)
		s.renders = s.renders || other.renders
	}
	if len(found) == 0 {
		found = []placement{{at: source}}
	}
	for _, p := range found {
		s.placements = append(s.placements, placement{p.source, path.Join(at, strings.TrimPrefix(p.at, source))})
	}
}

// within returns what a stage has at and under a path.
func (s *stage) within(dir string) []placement {
	asDirectory := func(name string) string { return strings.TrimSuffix(name, "/") + "/" }
	var found []placement
	for _, p := range s.placements {
		if strings.HasPrefix(asDirectory(p.at), asDirectory(dir)) {
			found = append(found, p)
		} else if rest, ok := strings.CutPrefix(dir, asDirectory(p.at)); ok && p.source != "" {
			found = append(found, placement{path.Join(p.source, rest), dir})
		}
	}
	return found
}

func (r *reader) finish(last *stage) Build {
	b := r.build
	b.Declared = last.label != "" || last.served != ""
	dir := path.Join("/", cmp.Or(last.label, last.served, "/configs"))
	for _, p := range last.within(dir) {
		if p.source == "" {
			b.Generated = true
		} else {
			b.Served = append(b.Served, Copy{Source: p.source, Below: p.at != dir})
		}
	}
	if !b.Declared && len(b.Served) == 0 {
		return Build{}
	}
	b.Generated = b.Generated || last.renders || len(b.Served) == 0
	return b
}
