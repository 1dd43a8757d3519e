package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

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

// A console is where a command reads and writes, and what ends it early.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// result is held back until the command ends, so that an error comes with no result at all.
	result bytes.Buffer
	// colour is whether stdout takes it, and interactive whether a person watches stderr.
	colour, interactive bool
	noted               []string

	ctx context.Context
	// clock runs out after timeout, unless that is 0.
	clock   *time.Timer
	timeout time.Duration
	// writing is held for reading while there are files that an interrupt must not leave behind.
	writing sync.RWMutex
}

func (c *console) page() *report.Page { return report.NewPage(&c.result, c.colour) }

// tell writes one line to stderr.
func (c *console) tell(label, format string, args ...any) {
	_, _ = fmt.Fprintf(c.stderr, "%s: %s\n", label, report.Plain(fmt.Sprintf(format, args...)))
}

// notes writes each note that has not been written yet.
func (c *console) notes(notes []string) {
	for _, note := range notes {
		if !slices.Contains(c.noted, note) {
			c.noted = append(c.noted, note)
			c.tell("note", "%s", note)
		}
	}
}

// run gives up on a command, without waiting for it, once ctx ends or the clock runs out.
func (c *console) run(ctx context.Context, args []string) int {
	var cancel context.CancelCauseFunc
	c.ctx, cancel = context.WithCancelCause(ctx)
	defer cancel(nil)
	c.clock = time.AfterFunc(time.Hour, func() {
		cancel(fmt.Errorf("no answer within the limit of %s: give a longer --timeout, or ask about less", c.timeout))
	})
	c.clock.Stop()
	defer c.clock.Stop()

	root, ended := rootCommand(c), make(chan error, 1)
	root.SetArgs(args)
	go func() { ended <- root.ExecuteContext(c.ctx) }()
	var err error
	select {
	case err = <-ended:
	case <-c.ctx.Done():
		c.awaitCleanUp()
		err = context.Cause(c.ctx)
	}
	code := exitGood
	if ctx.Err() != nil {
		c.tell("olmsim", "interrupted")
		return exitInterrupted
	} else if errors.Is(err, errBadAnswer) {
		code, err = exitBad, nil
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

func (c *console) awaitCleanUp() {
	clean := make(chan struct{})
	go func() {
		c.writing.Lock()
		close(clean)
	}()
	select {
	case <-clean:
	case <-time.After(2 * time.Second):
	}
}

// holdFiles has an interrupt wait, for a moment, until release is called.
func (c *console) holdFiles() (release func()) {
	c.writing.RLock()
	return c.writing.RUnlock
}

// addTimeout gives a command a limit on its time. The clock starts anew once each catalog is loaded.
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

func (c *console) startClock() {
	if c.timeout > 0 {
		c.clock.Reset(c.timeout)
	}
}
