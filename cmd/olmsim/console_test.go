package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/resolver/worldtest"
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

// The solver would need years for this, and must be gone by the time that the command returns.
func TestTimeoutEndsTheSolver(t *testing.T) {
	const packages = 20
	args := []string{"resolve", "--timeout", "50ms", fileOf(t, fbctest.JSON(worldtest.Pigeonhole(packages)))}
	for p := range packages {
		args = append(args, fmt.Sprint("--subscribe=p", p))
	}
	out, errs, code := olmsim(t, args...)
	if code != exitNoAnswer || out != "" || !strings.Contains(errs, "within the limit of 50ms") {
		t.Errorf("exit %d: %s%s", code, out, errs)
	}
	var stacks bytes.Buffer
	if err := pprof.Lookup("goroutine").WriteTo(&stacks, 1); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(stacks.String(), "go-air/gini") {
		t.Errorf("the solver is still running:\n%s", &stacks)
	}
}

// The package "all" needs every one of a pigeonhole's, so that it is never judged.
func TestCheckSaysWhatIsLeftAtItsTimeLimit(t *testing.T) {
	const packages = 20
	spec := worldtest.Pigeonhole(packages) + "\nall/s: 1.0.0\n"
	for p := range packages {
		spec += fmt.Sprintf("all 1.0.0: needs p%d >=0.0.0\n", p)
	}
	out, errs, code := olmsim(t, "check", "--timeout", "50ms", "--package", "all", "--fail-on", "never", fileOf(t, fbctest.JSON(spec)))
	if code != exitNoAnswer || !strings.Contains(out, "0 of 1 package that there was time for") || !strings.Contains(out, "ran out before all could") {
		t.Errorf("exit %d: %s%s", code, out, errs)
	}
}
