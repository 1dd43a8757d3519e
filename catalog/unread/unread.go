// Package unread is the one way in which a reader says that it has not judged some of its input.
package unread

import (
	"errors"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/document"
)

// Effect says what a Part does to an answer.
type Effect string

// The effects.
const (
	// Decisive is for what may hold the very fault that is looked for, so that a good answer does not stand.
	Decisive Effect = "decisive"
	// Refused is for what makes a real server refuse a whole catalog. The answer is for its sound packages.
	Refused Effect = "refused"
	// Minor is for what is most likely no input at all, or only lacks detail.
	Minor Effect = "minor"
)

// A Part is some input that was given, and was not judged or not in full.
type Part struct {
	Effect Effect `json:"effect,omitempty"`
	// File is empty where the part is in none, or only Message tells which.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitzero"`
	// Message says all that a person needs, the place included.
	Message string `json:"message"`
}

// InFile returns a Part that is all of a file or a directory.
func InFile(effect Effect, file, cause string) Part {
	return Part{Effect: effect, File: file, Message: fmt.Sprintf("%s: %s", file, cause)}
}

// Because returns the Part that an error has kept from being read.
func Because(effect Effect, err error) Part {
	part := Part{Effect: effect, Message: err.Error()}
	if placed, ok := errors.AsType[*document.Error](err); ok {
		part.File, part.Line = placed.File, placed.Line
	}
	return part
}

// A List is all that one answer has left unread.
type List []Part

// With returns the parts that have an effect.
func (l List) With(effect Effect) List {
	return slices.DeleteFunc(slices.Clone(l), func(p Part) bool { return p.Effect != effect })
}

// Has reports whether any part has an effect.
func (l List) Has(effect Effect) bool {
	return slices.ContainsFunc(l, func(p Part) bool { return p.Effect == effect })
}
