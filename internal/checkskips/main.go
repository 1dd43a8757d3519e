// Checkskips reads the output of "go test -json", and writes what "go test" would have written and
// why each skipped test skipped. It fails if a test has failed, or has skipped for a reason that
// holds none of its arguments.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

func main() {
	passed, err := summarize(os.Stdin, os.Stdout, os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "checkskips:", err)
	}
	if !passed {
		os.Exit(1)
	}
}

// An event is described by "go doc test2json".
type event struct {
	Action, Package, Test, Output string
}

type testName struct{ pkg, test string }

func summarize(in io.Reader, out io.Writer, allowed []string) (passed bool, err error) {
	counts := map[string]int{}
	outputs := map[testName]string{}
	write := func(text string) { _, _ = io.WriteString(out, text) }
	for decoder := json.NewDecoder(in); ; {
		var e event
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return false, err
		}
		name := testName{e.Package, e.Test}
		switch {
		case e.Test == "" && e.Action == "fail":
			counts["broken"]++
			write(unfinished(outputs, e.Package))
		case e.Test == "":
			if e.Output != "PASS\n" {
				write(e.Output)
			}
		case e.Action == "output":
			if !strings.HasPrefix(e.Output, "=== ") {
				outputs[name] += e.Output
			}
		case e.Action == "pass" || e.Action == "fail" || e.Action == "skip":
			counts[e.Action]++
			if e.Action != "pass" {
				write(outputs[name])
			}
			isGiven := func(reason string) bool { return strings.Contains(outputs[name], reason) }
			if e.Action == "skip" && !slices.ContainsFunc(allowed, isGiven) {
				counts["unexcused"]++
				write("FAIL: " + e.Test + " may not skip here\n")
			}
			delete(outputs, name)
		}
	}
	write(fmt.Sprintf("%d tests passed, %d failed, %d skipped\n", counts["pass"], counts["fail"], counts["skip"]))
	return counts["pass"] > 0 && counts["fail"]+counts["broken"]+counts["unexcused"] == 0, nil
}

// unfinished returns the output of the tests that were running when a package's tests ended, as on a timeout.
func unfinished(outputs map[testName]string, pkg string) string {
	var texts []string
	for name, text := range outputs {
		if name.pkg == pkg {
			texts = append(texts, text)
		}
	}
	slices.Sort(texts)
	return strings.Join(texts, "")
}
