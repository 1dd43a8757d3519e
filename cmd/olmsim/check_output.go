package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
)

// checkOutput has the flags that say how a check's report is written.
type checkOutput struct {
	format  *oneOf
	verbose *bool
}

func addCheckOutput(cmd *cobra.Command) checkOutput {
	return checkOutput{
		format:  addOneOf(cmd, "output", "o", "the format", "text", "json", "sarif", "junit", "markdown", "github"),
		verbose: cmd.Flags().BoolP("verbose", "v", false, "also list the findings that are only counted, and all that was not checked"),
	}
}

func (o checkOutput) writeRules(c *console) error {
	rules := append(check.Rules(), check.ImageSetRules()...)
	switch o.format.value {
	case "text":
		report.RulesText(c.page(), rules)
	case "json":
		report.RulesJSON(&c.result, rules)
	case "markdown":
		report.RulesMarkdown(&c.result, rules)
	default:
		return errors.New("--rules takes -o text, json or markdown")
	}
	return nil
}

func (o checkOutput) write(c *console, r *check.Report, files *patch.Files, threshold finding.Severity, base string) {
	view := report.Check{Report: r, Files: files, Threshold: threshold, Verbose: *o.verbose, Version: version()}
	view.RepositoryPath = func(file string) string {
		// What the change has removed is placed in the base, as REF:PATH.
		return repositoryPath(strings.TrimPrefix(file, base+":"))
	}
	switch o.format.value {
	case "json":
		view.JSON(&c.result)
	case "sarif":
		view.SARIF(&c.result)
	case "junit":
		view.JUnit(&c.result)
	case "markdown":
		view.Markdown(&c.result)
	case "github":
		view.GitHub(&c.result)
	default:
		view.Text(c.page())
	}
}

// repositoryPath returns the path of a file from the root of its git repository, which is how GitHub knows it.
// It returns any other name as it is.
func repositoryPath(file string) string {
	absolute, err := filepath.Abs(file)
	if err != nil {
		return file
	}
	for dir := filepath.Dir(absolute); ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			relative, _ := filepath.Rel(dir, absolute) // The one lies within the other.
			return filepath.ToSlash(relative)
		}
		if dir == filepath.Dir(dir) {
			return file
		}
	}
}
