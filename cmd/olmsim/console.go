package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
)

// The exit codes.
const (
	exitGood        = 0
	exitBad         = 1
	exitNoAnswer    = 2
	exitInterrupted = 130
)

// errBadAnswer ends a command that has printed its answer, and the answer is bad.
var errBadAnswer = errors.New("the answer is bad")

// errPartAnswer ends a command that has printed what it has, and that is neither good nor bad.
var errPartAnswer = errors.New("the answer is incomplete")

// errOutOfTime is the cause with which the clock ends a command's context.
var errOutOfTime = errors.New("no answer within the limit")

// A console is where a command reads and writes, and what ends it early.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// result is held back until the command ends, so that an error comes with no result at all.
	result bytes.Buffer
	// colour is whether stdout takes it, and interactive whether a person watches stderr.
	colour, interactive bool
	// paged is set once the result is text for a person.
	paged  bool
	told   map[string]bool
	unread unread.List

	ctx context.Context
	// clock runs out after timeout, unless that is 0.
	clock   *time.Timer
	timeout time.Duration
	// answersLate is set by a command that gives what it has when the clock runs out, and so is waited for.
	answersLate atomic.Bool
}

func (c *console) page() *report.Page {
	c.paged = true
	return report.NewPage(&c.result, c.colour)
}

// tell writes one line to stderr.
func (c *console) tell(label, format string, args ...any) {
	_, _ = fmt.Fprintf(c.stderr, "%s: %s\n", label, report.Plain(fmt.Sprintf(format, args...)))
}

// tellOnce is tell for what several clusters or catalogs may each give rise to.
func (c *console) tellOnce(label, text string) {
	if !c.told[text] {
		c.told[text] = true
		c.tell(label, "%s", text)
	}
}

// Note writes a note that has not been written yet.
func (c *console) Note(text string) { c.tellOnce("note", text) }

// Warn writes a warning that has not been written yet.
func (c *console) Warn(text string) { c.tellOnce("warning", text) }

func (c *console) notes(notes []string) {
	for _, note := range notes {
		c.Note(note)
	}
}

// windDownTime is how long a command that was told to stop gets to remove its temporary files.
const windDownTime = 2 * time.Second

// run runs a command, and stops it once ctx ends or the clock runs out.
func (c *console) run(ctx context.Context, args []string) int {
	c.told = map[string]bool{}
	var cancel context.CancelCauseFunc
	c.ctx, cancel = context.WithCancelCause(ctx)
	defer cancel(nil)
	c.clock = time.AfterFunc(time.Hour, func() {
		cancel(fmt.Errorf("%w of %s: give a longer --timeout, or ask about less", errOutOfTime, c.timeout))
	})
	c.clock.Stop()
	defer c.clock.Stop()

	c.stdin = &interruptibleReader{ctx: c.ctx, source: c.stdin}
	root, ended := rootCommand(c), make(chan struct{})
	root.SetArgs(args)
	var err, commandErr error
	go func() {
		defer close(ended)
		commandErr = root.ExecuteContext(c.ctx)
	}()
	select {
	case <-ended:
		err = commandErr
	case <-c.ctx.Done():
		if c.answersLate.Load() && waitFor(ctx, ended) {
			err = commandErr
			break
		}
		select {
		case <-ended:
		case <-time.After(windDownTime): // It is waiting for a file that does not end, such as a pipe.
		}
		err = context.Cause(c.ctx)
	}
	code := exitGood
	switch {
	case ctx.Err() != nil:
		c.tell("olmsim", "interrupted")
		return exitInterrupted
	case errors.Is(err, errBadAnswer):
		code, err = exitBad, nil
	case errors.Is(err, errPartAnswer):
		code, err = exitNoAnswer, nil
	}
	if err == nil {
		_, err = c.result.WriteTo(c.stdout)
	}
	if err != nil {
		c.tell("olmsim", "%v", err)
		return exitNoAnswer
	}
	return code
}

// waitFor reports whether a command ends before ctx does.
func waitFor(ctx context.Context, ended <-chan struct{}) bool {
	select {
	case <-ended:
		return true
	case <-ctx.Done():
		return false
	}
}

// addTimeout gives a command a limit on its time. The command starts the clock once its input is loaded.
func (c *console) addTimeout(cmd *cobra.Command) *cobra.Command {
	timeout := cmd.Flags().Duration("timeout", 10*time.Minute, "how long solving may take, or 0 for no limit")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if c.timeout = *timeout; c.timeout < 0 {
			return errors.New("--timeout is negative")
		}
		return nil
	}
	return cmd
}

func (c *console) isOutOfTime() bool { return errors.Is(context.Cause(c.ctx), errOutOfTime) }

// pauseClock keeps the time that loading takes out of the limit.
func (c *console) pauseClock() (restart func()) {
	c.clock.Stop()
	return c.startClock
}

func (c *console) startClock() {
	if c.timeout > 0 {
		c.clock.Reset(c.timeout)
	}
}

// An interruptibleReader gives up a read once its context ends, which stdin does not by itself.
type interruptibleReader struct {
	ctx    context.Context
	source io.Reader
	pipe   *io.PipeReader
}

func (r *interruptibleReader) Read(p []byte) (int, error) {
	if r.pipe == nil {
		var w *io.PipeWriter
		r.pipe, w = io.Pipe()
		context.AfterFunc(r.ctx, func() { _ = w.CloseWithError(context.Cause(r.ctx)) })
		go func() {
			_, err := io.Copy(w, r.source)
			_ = w.CloseWithError(err)
		}()
	}
	return r.pipe.Read(p)
}
