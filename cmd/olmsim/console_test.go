package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/internal/fbctest"
)

func TestInterruptEndsAReadThatBlocks(t *testing.T) {
	stdin, feed := io.Pipe()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		_, _ = feed.Write([]byte("schema: olm.package\n"))
		interrupt()
	}()
	var out, errs bytes.Buffer
	if code := (&console{stdin: stdin, stdout: &out, stderr: &errs}).run(ctx, []string{"graph", "-"}); code != exitInterrupted || out.Len() > 0 {
		t.Errorf("exit %d: %s%s", code, &out, &errs)
	}
}

// Nine operators that each need one of eight APIs to themselves take a solver long enough.
func TestTimeoutEndsTheSolver(t *testing.T) {
	var spec strings.Builder
	args := []string{"resolve", "--timeout", "1ms"}
	for p := range 9 {
		fmt.Fprintf(&spec, "p%d/s: 0.0.0 1.0.0 2.0.0 3.0.0 4.0.0 5.0.0 6.0.0 7.0.0\n", p)
		for api := range 8 {
			fmt.Fprintf(&spec, "p%d %d.0.0: owns K%[2]d\n", p, api)
		}
		args = append(args, fmt.Sprint("--subscribe=p", p))
	}
	out, errs, code := olmsim(t, append(args, fileOf(t, fbctest.JSON(spec.String())))...)
	if code != exitNoAnswer || out != "" || !strings.Contains(errs, "within the limit of 1ms") {
		t.Errorf("exit %d: %s%s", code, out, errs)
	}
}
