package main

import (
	"bytes"
	"errors"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/resolver/inputs"
	"github.com/olmsim/olmsim/resolver/publish"
)

func publishCommand(c *console) *cobra.Command {
	var f checkFlags
	var image string
	var at load.Placement
	var write bool
	cmd := &cobra.Command{
		Use:   "publish BUNDLE_DIR [PATH...] --image REF",
		Short: "Put a release into each catalog and template that it is meant for",
		Long: `Put a release into each catalog and template that it is meant for, and tell where users then go.
It prints a patch that git apply takes, or with --write makes the change. PATH is as for check.
If the change would fail check, nothing is written. No image is pulled or pushed.`,
		Example: `  olmsim publish operators/app/2.3.0 catalog --image example.com/app-bundle:2.3.0
  olmsim publish operators/app/2.3.0 'catalogs/v{version}' --openshift 4.17..4.18 --image example.com/app-bundle:2.3.0`,
	}
	f.reader = c.reader(cmd)
	addBundleFlags(cmd, &f.reader.Catalogs)
	addPlacementFlags(cmd, &at, "the release")
	addClusterFlags(cmd, &f.reader.Clusters)
	addGenerationFlag(cmd, &f.reader.OLM, "the OLM generation by which to judge bundles and CRD changes")
	flags := cmd.Flags()
	flags.StringVar(&image, "image", "", "the `REFERENCE` under which the bundle's image is published")
	flags.BoolVar(&write, "write", false, "make the change, and print no patch")
	flags.StringArrayVar(&f.With, "with", nil, "a `CATALOG` that provides dependencies, and gets no release")
	flags.StringSliceVar(&f.Skip, "skip", nil, "do not run these rules, by `ID`")
	flags.StringVar(&f.Releases, "releases", "", "a `FILE` of versions, one a line, that must each be in some channel")
	flags.StringVar(&f.ConfigFile, "config", inputs.DefaultConfig, "the configuration `FILE`")
	verbose := flags.BoolP("verbose", "v", false, "also list the findings that are only counted, and all that was not checked")
	output := addOneOf(cmd, "output", "o", "the format", "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if len(args) == 0 {
			return errors.New("give a BUNDLE_DIR, with manifests and metadata in it")
		}
		if f.Config, err = f.readConfig(cmd); err != nil {
			return err
		}
		if f.Paths, f.Verbose = args[1:], *verbose; len(f.Paths) == 0 {
			f.Paths = f.Config.Targets.Paths
		}
		in, err := f.reader.Publish(args[0], image, at, f.CheckArgs)
		if err != nil {
			return err
		}
		if err := verdictDespite(c.unread, nil, false, false); err != nil { // Afterwards it would be too late.
			return err
		}
		c.startClock()
		answer, err := publish.Plan(c.ctx, in)
		if conflict, ok := errors.AsType[*publish.Conflict](err); ok {
			c.tell("olmsim", "%v", conflict)
			return errBadAnswer
		} else if err != nil {
			return err
		}
		return c.finishPublishing(report.Publication{Answer: answer, Bundle: in.Release.Bundle.Name, Written: write, Verbose: *verbose}, output.value)
	}
	return cmd
}

// finishPublishing makes the changes, or prints them. What people read then goes to stderr.
func (c *console) finishPublishing(p report.Publication, format string) error {
	c.notes(p.Notes)
	if p.Written {
		if err := c.ctx.Err(); err != nil {
			return err
		}
		if err := patch.Write(p.Changes); err != nil {
			return err
		}
	}
	switch {
	case format == "json":
		p.JSON(&c.result, diffOf(p.Changes))
	case p.Written:
		p.Text(c.page())
	default:
		c.result.WriteString(diffOf(p.Changes))
		var told bytes.Buffer
		p.Text(report.NewPage(&told, false))
		_, _ = told.WriteTo(c.stderr)
	}
	if p.Refused {
		return errBadAnswer
	}
	return nil
}
