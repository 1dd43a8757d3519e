package main

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/scenarios"
)

type testFlags struct {
	access   load.Options
	only     string
	imageSet string
	update   bool
}

func testCommand(c *console) *cobra.Command {
	var f testFlags
	cmd := &cobra.Command{
		Use:   "test PATH...",
		Short: "Run the scenarios in files and directories",
		Example: `  olmsim test scenarios
  olmsim test scenarios --run 'stuck|blocked' -o junit`,
	}
	addAccessFlags(cmd, &f.access)
	cmd.Flags().StringVar(&f.only, "run", "", "run only the scenarios whose names match this `REGEXP`")
	cmd.Flags().BoolVar(&f.update, "update", false, "rewrite the expectations that fail to say what was found")
	cmd.Flags().StringVar(&f.imageSet, "imageset", "", "run on what oc-mirror would keep under this ImageSetConfiguration `FILE`")
	verbose := cmd.Flags().BoolP("verbose", "v", false, "in text, also list the scenarios that pass")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "junit")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		results, err := f.run(c, args)
		if err == nil && f.update {
			var changed []string
			changed, err = scenarios.Update(results)
			for _, file := range changed {
				c.tell("updated", "%s", file)
			}
			if err == nil && len(changed) > 0 {
				results, err = f.run(c, args)
			}
		}
		if err != nil {
			return err
		}
		for _, r := range results {
			c.Unread(r.Unread...)
		}
		switch format.value {
		case "json":
			report.TestJSON(&c.result, results)
		case "junit":
			report.TestJUnit(&c.result, results)
		default:
			report.TestText(c.page(), results, *verbose)
		}
		if !slices.ContainsFunc(results, func(r scenarios.Result) bool { return len(r.Failures) > 0 }) {
			return nil
		}
		if f.update {
			c.tell("note", "what still fails must be changed by hand: head, never, whether there is a solution, or what differs between clusters or starting versions")
		}
		return errBadAnswer
	}
	return cmd
}

func (f *testFlags) run(c *console, paths []string) ([]scenarios.Result, error) {
	if len(paths) == 0 {
		return nil, fmt.Errorf("give a PATH: a scenario file, or a directory of them")
	}
	only, err := regexp.Compile(f.only)
	if err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}
	all, passedOver, err := scenarios.Load(paths...)
	c.Unread(passedOver...)
	if err != nil {
		return nil, err
	}
	if all = slices.DeleteFunc(all, func(s *scenarios.Scenario) bool { return !only.MatchString(s.Name) }); len(all) == 0 {
		return nil, fmt.Errorf("--run %s matches the name of no scenario", f.only)
	}
	c.startClock()
	if f.imageSet != "" {
		return scenarios.RunOnMirror(c.ctx, all, f.access, f.imageSet)
	}
	return scenarios.Run(c.ctx, all, f.access)
}
