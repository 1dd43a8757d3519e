package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/check/fix"
)

// fixFlags are those with which a check mends what it finds.
type fixFlags struct{ diff, write bool }

func (f *fixFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.diff, "diff", false, "print a patch that mends what can be mended, and change nothing")
	cmd.Flags().BoolVar(&f.write, "fix", false, "mend what can be mended, and report what remains")
}

func (f *fixFlags) given() bool { return f.diff || f.write }

// validate takes every argument that names a catalog.
func (f *fixFlags) validate(cmd *cobra.Command, catalogs []string) error {
	isStdin := func(arg string) bool { return arg == source.Stdin || strings.HasSuffix(arg, "="+source.Stdin) }
	switch {
	case f.diff && f.write:
		return errors.New("give --diff or --fix, not both")
	case f.diff && cmd.Flags().Changed("output"):
		return errors.New("--diff prints a patch, and takes no -o")
	case f.write && slices.ContainsFunc(catalogs, isStdin):
		return errors.New("--fix reads its input again, so that must be in files and not on stdin")
	}
	return nil
}

// A checkRun is one check, with the text of the files that its fixes edit.
type checkRun struct {
	in     check.Input
	report *check.Report
	files  *patch.Files
	mender *fix.Mender
}

// propose gives the findings the fixes that --fix would make. The check's answer stands without them.
func (f *checkFlags) propose(c *console, run checkRun) error {
	if err := f.keepInStep(c, run); err != nil {
		if c.ctx.Err() != nil {
			return err
		}
		c.tell("note", "no fix is shown: %v", err)
		return nil
	}
	return run.mender.Propose(run.report.Findings)
}

// mend prints the patch or writes it, and says on stderr what it does.
// It reports whether any file has changed.
func (f *fixFlags) mend(c *console, run checkRun) (changed bool, err error) {
	plan, err := run.mender.Plan(run.report.Findings)
	if err != nil {
		return false, err
	}
	changes, err := run.files.Apply(plan.Edits)
	if err != nil {
		return false, err
	}
	var told bytes.Buffer
	page := report.NewPage(&told, false)
	report.Mending(page, plan, changes, f.write)
	if f.diff {
		c.result.WriteString(diffOf(changes))
		report.Unmended(page, plan.Unmended)
	} else if err := c.ctx.Err(); err != nil {
		return false, err
	} else if err := patch.Write(changes); err != nil {
		return false, err
	}
	_, _ = told.WriteTo(c.stderr)
	return f.write && len(changes) > 0, nil
}

// diffOf returns a patch that git apply takes.
func diffOf(changes []patch.Change) string {
	return strings.Join(group.Map(changes, func(c patch.Change) string { return c.Diff(patchPath(c.Path)) }), "")
}

// patchPath returns the name by which git apply knows the file at an absolute path: from the root
// of its repository or, where there is none, from the current directory.
func patchPath(path string) string {
	if inRepository := repositoryPath(path); inRepository != path {
		return inRepository
	}
	dir, _ := os.Getwd()
	dir, _ = filepath.EvalSymlinks(dir)
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// keepInStep gives the mender the other half of each template or catalog that it may edit.
func (f *checkFlags) keepInStep(c *console, run checkRun) error {
	defer c.pauseClock()()
	around, err := f.reader.TargetsAround(run.in, run.mender.Packages(run.report.Findings))
	run.mender.KeepInStep(around)
	return err
}
