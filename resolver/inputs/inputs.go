// Package inputs turns the arguments of a command, and the profiles that they name, into the input
// of a question. Its messages name the arguments as the command line does. Nothing in it is promised.
package inputs

import (
	"context"
	"fmt"
	"io"

	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/memo"
)

// A Reader holds the arguments that all questions share, and reads what they name.
type Reader struct {
	Catalogs CatalogArgs
	Clusters ClusterArgs
	OLM      olm.Generation
	Stock    bool
	// Namespace is the one that is asked about, or empty for all.
	Namespace string

	// Command names the question in errors.
	Command string
	Stdin   io.Reader

	ctx      context.Context
	listener Listener
	// sets lets several clusters share the catalogs that they load alike.
	sets memo.Map[string, *source.Set]
}

// A Listener hears what a person should know of how the input was read. Each may come more than once.
type Listener interface {
	Note(text string)
	Warn(text string)
	// Unread hears what belongs in the answer, since it was given and is not judged.
	Unread(parts ...unread.Part)
}

// NewReader returns a Reader that stops when ctx ends.
func NewReader(ctx context.Context, listener Listener) *Reader {
	return &Reader{ctx: ctx, listener: listener}
}

func (r *Reader) note(notes ...string) {
	for _, note := range notes {
		r.listener.Note(note)
	}
}

func (r *Reader) warnf(format string, args ...any) { r.listener.Warn(fmt.Sprintf(format, args...)) }
