package main

import (
	"fmt"
	"sync"
	"time"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
)

// progress returns a function that shows a download on one line of a terminal, and one that clears
// that line. Elsewhere the first is nil.
func (c *console) progress(name string) (show func(received int64), done func()) {
	if !c.interactive {
		return nil, func() {}
	}
	const clearLine = "\r\x1b[K"
	var mu sync.Mutex
	var last time.Time
	finished := false
	show = func(received int64) {
		mu.Lock()
		defer mu.Unlock()
		if !finished && time.Since(last) > 100*time.Millisecond {
			last = time.Now()
			_, _ = fmt.Fprintf(c.stderr, "%spulling %.50s: %.1f MB", clearLine, report.Plain(name), float64(received)/1e6)
		}
	}
	return show, func() {
		mu.Lock()
		defer mu.Unlock()
		if finished = true; !last.IsZero() {
			_, _ = fmt.Fprint(c.stderr, clearLine)
		}
	}
}
