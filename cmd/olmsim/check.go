package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/check/fix"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/inputs"
	"github.com/olmsim/olmsim/resolver/mirror"
)

type checkFlags struct {
	inputs.CheckArgs
	reader *inputs.Reader
	fix    fixFlags
	failOn *oneOf
}

func checkCommand(c *console) *cobra.Command {
	var f checkFlags
	var listRules bool
	cmd := &cobra.Command{
		Use:   "check [[NAME=]PATH...]",
		Short: "Find what will go wrong for the users of a catalog or a release",
		Long: `Find what will go wrong for the users of a catalog. A PATH may also be a bundle, a package
directory of bundles, a template, or plain manifests. At the root of a repository, or with no PATH,
all of those are found, each with the OpenShift version in its name.

A PATH that is oc-mirror's ImageSetConfiguration is checked against the catalogs of --with, and for
the cluster of each --profile.

--kube and --openshift also take a range or a list of minors. In a PATH, --with or --base, {version}
stands for each of those minors, and {major} and {minor} for its two numbers.`,
		Example: `  olmsim check --base origin/main
  olmsim check catalog --kube 1.27..1.34
  olmsim check catalog --diff
  olmsim check 'catalogs/v{version}' --openshift 4.16..4.18 --base origin/main -o github`,
	}
	f.reader = c.reader(cmd)
	addCatalogFlags(cmd, &f.reader.Catalogs)
	addClusterFlags(cmd, &f.reader.Clusters)
	f.fix.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.With, "with", nil, "a `CATALOG` that provides dependencies, and is not checked")
	flags.StringVar(&f.Base, "base", "", "the catalog before the change, as a `PATH`, an image or a git ref; only new findings then count")
	flags.BoolVar(&f.All, "all", false, "with --base, also judge the packages that the change does not bear on")
	flags.StringSliceVar(&f.Only, "rule", nil, "run only these rules, by `ID`")
	flags.StringSliceVar(&f.Enable, "enable", nil, "also run these optional rules, by `ID`")
	flags.StringSliceVar(&f.Skip, "skip", nil, "do not run these rules, by `ID`")
	flags.StringSliceVar(&f.Packages, "package", nil, "check only this `PACKAGE`")
	flags.StringVar(&f.Releases, "releases", "", "a `FILE` of versions, one a line, that must each be in some channel")
	flags.StringVar(&f.ConfigFile, "config", inputs.DefaultConfig, "the configuration `FILE`")
	flags.StringVar(&f.To, "to", "", "for a mirror set, the `VERSION` that each cluster must reach")
	flags.BoolVar(&listRules, "rules", false, "list the rules")
	f.failOn = addOneOf(cmd, "fail-on", "", "the least severity that makes the exit code 1", "error", "warning", "note", "never")
	addGenerationFlag(cmd, &f.reader.OLM, "the OLM generation by which to judge bundles and CRD changes")
	output := addCheckOutput(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if listRules {
			return output.writeRules(c)
		}
		config, err := f.readConfig(cmd)
		if err != nil {
			return err
		}
		if err := f.fix.validate(cmd, slices.Concat(args, f.With, []string{f.Base})); err != nil {
			return err
		}
		f.Config, f.Paths, f.Verbose = config, args, *output.verbose
		if len(args) == 0 {
			f.Paths = inputs.TargetsBeside(f.ConfigFile, config.Targets).Paths
		}
		c.answersLate.Store(!f.fix.diff)
		run, err := f.runAndMend(c)
		if err == nil && !f.fix.diff {
			err = f.propose(c, run)
		}
		r := run.report
		isLate := err != nil && r != nil && !f.fix.diff && c.isOutOfTime()
		if isLate {
			c.Unread(f.leftUndone(r, c.timeout))
		} else if err != nil {
			return err
		}
		for _, s := range r.Unused {
			c.tell("note", "%s: this suppression of %s matches nothing", s.Position, s.Rule)
		}
		threshold := f.threshold(cmd, config)
		if !f.fix.diff {
			output.write(c, r, run.files, threshold, f.Base)
		}
		switch {
		case r.Fails(threshold):
			return errBadAnswer
		case isLate:
			return errPartAnswer
		}
		return nil
	}
	return cmd
}

// leftUndone says what there was no time for.
func (f *checkFlags) leftUndone(r *check.Report, limit time.Duration) unread.Part {
	message := fmt.Sprintf("--timeout %s ran out before the fixes were worked out: give a longer one", limit)
	if names := r.Left; len(names) > 0 {
		if !f.Verbose {
			names = phrase.Few(names, 20)
		}
		message = fmt.Sprintf("--timeout %s ran out before %s could be judged: give a longer one, or use --package", limit, phrase.And(names))
	}
	return unread.Part{Effect: unread.Decisive, Message: message}
}

// run loads the input and checks it.
func (f *checkFlags) run(c *console) (run checkRun, err error) {
	if slices.ContainsFunc(f.Paths, inputs.IsMirrorSet) {
		return f.runOnMirrorSet(c)
	}
	restart := c.pauseClock()
	if run.in, err = f.reader.Check(f.CheckArgs); err != nil {
		return run, err
	}
	restart()
	// Fixes are held to all the rules of a plain check, however few --rule has left.
	usual, err := f.UsualRules()
	if err != nil {
		return run, err
	}
	run.files = new(patch.Files)
	run.mender = fix.New(c.ctx, run.in, run.files, usual)
	if run.report, err = check.Run(c.ctx, run.in); err != nil {
		return run, err
	}
	return run, check.Understood(run.in.Targets, run.report)
}

func (f *checkFlags) runOnMirrorSet(c *console) (checkRun, error) {
	restart := c.pauseClock()
	q, in, err := f.reader.MirrorSet(f.CheckArgs)
	if err != nil {
		return checkRun{}, err
	}
	restart()
	run := checkRun{in: in, files: new(patch.Files)}
	run.mender = fix.New(c.ctx, in, run.files, nil)
	if run.report, err = mirror.Report(c.ctx, q, in, run.files); err == nil && f.fix.given() {
		run.report.Findings = mirror.Together(run.report.Findings)
	}
	return run, err
}

// runAndMend returns the check of the files as they are in the end.
func (f *checkFlags) runAndMend(c *console) (checkRun, error) {
	run, err := f.run(c)
	if err != nil || !f.fix.given() {
		return run, err
	}
	if err := f.keepInStep(c, run); err != nil {
		return run, err
	}
	if changed, err := f.fix.mend(c, run); err != nil || !changed {
		return run, err
	}
	return f.run(c)
}

func (f *checkFlags) threshold(cmd *cobra.Command, config *check.Config) finding.Severity {
	if !cmd.Flags().Changed("fail-on") {
		return cmp.Or(config.FailOn, finding.Error)
	}
	var threshold finding.Severity
	if threshold.UnmarshalText([]byte(f.failOn.value)) != nil {
		return finding.Error + 1 // never
	}
	return threshold
}

// readConfig reads the configuration, and gives its targets to the flags that were not set.
func (f *checkFlags) readConfig(cmd *cobra.Command) (*check.Config, error) {
	config, err := inputs.ReadConfig(f.ConfigFile, cmd.Flags().Changed("config"))
	if err != nil {
		return nil, err
	}
	t := inputs.TargetsBeside(f.ConfigFile, config.Targets)
	defaults := map[string][]string{
		"with": t.With, "bundles": t.Bundles, "releases": {t.Releases}, "profile": {t.Profile}, "api": t.APIs, "arch": t.Architectures,
	}
	if !anyGiven(cmd, "kube", "openshift", "profile") {
		defaults["kube"], defaults["openshift"] = []string{t.Kube}, []string{t.OpenShift}
	}
	for name, values := range defaults {
		if cmd.Flags().Changed(name) {
			continue
		}
		for _, value := range slices.DeleteFunc(values, func(v string) bool { return v == "" }) {
			if err := cmd.Flags().Set(name, value); err != nil {
				return nil, err
			}
		}
	}
	return config, nil
}
