package source

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
)

// A pipeline is a file in .tekton that gives a build its OpenShift version.
// Each repository has its own parameters for that, so only the words are read.
type pipeline struct {
	words, minors []string
}

var (
	comment = regexp.MustCompile(`(?m)(^|\s)#.*`)
	// minorInArgument matches OCP_VERSION=v4.18.
	minorInArgument = regexp.MustCompile(`(?i)^\w*(?:ocp|openshift|catalog)\w*=v?(4\.[1-9]\d|5\.\d\d?)$`)
)

func (s search) pipelines() []pipeline {
	var all []pipeline
	for _, path := range group.Filter(s.filesUnder(".tekton"), load.IsDataFile) {
		text := comment.ReplaceAllString(string(readEnds(s.root.Join(path))), "")
		p := pipeline{words: strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"',[]{}", r) })}
		for _, word := range p.words {
			if m := minorInArgument.FindStringSubmatch(word); m != nil {
				p.minors = append(p.minors, m[1])
			}
			p.minors = append(p.minors, minorOfImages([]string{word}))
		}
		if p.minors = knownMinors(p.minors); len(p.minors) > 0 {
			all = append(all, p)
		}
	}
	return all
}

// names reports whether a value in the pipeline is a path, or a directory that has it.
func (p pipeline) names(path string) bool {
	return slices.ContainsFunc(p.words, func(word string) bool {
		value := filepath.Join(".", word[strings.LastIndex(word, "=")+1:])
		return value != "." && !strings.HasSuffix(word, ":") && isUnder(path, value)
	})
}

// pipelinesOf returns those that may run a build: they name its Dockerfile, or none.
func pipelinesOf(b build, all []pipeline) []pipeline {
	isFile := func(word string) bool {
		return isDockerfile(word) && !strings.ContainsAny(word, ":$") && word != "dockerfile"
	}
	return group.Filter(all, func(p pipeline) bool {
		files := group.Filter(p.words, isFile)
		isOwn := func(file string) bool { return filepath.Base(file) == filepath.Base(b.path) }
		return len(files) == 0 || slices.ContainsFunc(files, isOwn)
	})
}
