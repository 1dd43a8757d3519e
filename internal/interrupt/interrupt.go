// Package interrupt stops a computation when its context ends.
//
// The engines are deep, pure computations in which nothing else can fail. They call Check in their
// loops, and their entry points call Run, so the functions in between need no error result.
package interrupt

import "context"

type signal struct{ cause error }

// Check leaves the enclosing Run if ctx has ended.
func Check(ctx context.Context) {
	if ctx.Err() != nil {
		panic(signal{context.Cause(ctx)})
	}
}

// Run returns the result of compute, or the cause for which Check has stopped it.
// Each goroutine that calls Check needs a Run of its own. Any other panic passes through.
func Run[T any](compute func() T) (result T, err error) {
	defer func() {
		switch stopped := recover().(type) {
		case nil:
		case signal:
			err = stopped.cause
		default:
			panic(stopped)
		}
	}()
	return compute(), nil
}
