package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/scenarios"
)

func failed(results []scenarios.Result) int {
	n := 0
	for _, r := range results {
		n += min(len(r.Failures), 1)
	}
	return n
}

// TestText writes each failure as a compiler would, and then the totals.
func TestText(p *Page, results []scenarios.Result, verbose bool) {
	for _, r := range results {
		if len(r.Failures) == 0 {
			if verbose {
				p.row(green, "ok    ", plain, r.Title())
			}
			continue
		}
		p.gap()
		p.row(red, "FAIL  ", bold, r.Title())
		for _, f := range r.Failures {
			p.out.WriteString(Plain(f.String()) + "\n")
			for _, line := range f.Details {
				p.hang(plain, "    ", 6, map[string]style{"- ": red, "+ ": green}[line[:min(len(line), 2)]], line)
			}
		}
		p.gap()
	}
	p.gap()
	if n := failed(results); n > 0 {
		p.text(bold, fmt.Sprintf("%d of %s failed.", n, phrase.Count(len(results), "scenario")))
	} else {
		p.text(bold, phrase.Count(len(results), "scenario")+" passed.")
	}
}

type testJSON struct {
	Passed    int            `json:"passed"`
	Failed    int            `json:"failed"`
	Scenarios []scenarioJSON `json:"scenarios"`
}

type scenarioJSON struct {
	Name     string        `json:"name"`
	Cluster  string        `json:"cluster"`
	From     string        `json:"from,omitempty"`
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Passed   bool          `json:"passed"`
	Failures []failureJSON `json:"failures"`
}

type failureJSON struct {
	Step    int      `json:"step"`
	Line    int      `json:"line"`
	Message string   `json:"message"`
	Details []string `json:"details"`
}

// TestJSON writes the results of scenarios as JSON.
func TestJSON(out *bytes.Buffer, results []scenarios.Result) {
	writeJSON(out, testJSON{len(results) - failed(results), failed(results), group.Map(results, func(r scenarios.Result) scenarioJSON {
		return scenarioJSON{r.Name, r.Cluster, r.From, r.Position.File, r.Position.Line, len(r.Failures) == 0,
			group.Map(r.Failures, func(f scenarios.Failure) failureJSON {
				return failureJSON{f.Step, f.Position.Line, f.Message, f.Details}
			})}
	})})
}

// TestJUnit writes a test case for each scenario on each of its clusters.
func TestJUnit(out *bytes.Buffer, results []scenarios.Result) {
	suite := junitSuite{Name: "olmsim test"}
	for _, r := range results {
		c := junitCase{Name: Plain(r.Title()), Class: Plain(r.Position.File)}
		var lines []string
		for _, f := range r.Failures {
			lines = append(append(lines, f.String()), f.Details...)
		}
		if len(lines) > 0 {
			c.Failure = &junitMessage{Plain(r.Failures[0].Message), strings.Join(group.Map(lines, Plain), "\n")}
		}
		suite.add(c)
	}
	suite.write(out)
}
