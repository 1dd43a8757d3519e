package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/memo"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/mirror"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/scenarios"
)

type planFlags struct {
	requestFlags
	wishes    wishFlags
	lifecycle lifecycleFlag
	to        string
	switches  []string
	strict    bool
	// asGiven starts the plan from the cluster with all that the flags change, as a scenario does.
	asGiven bool
}

func planCommand(c *console) *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan [NAME=]CATALOG...",
		Short: "Show every step until the operators settle, or until the cluster reaches a version",
		Long: `Show every step until the operators settle or, with --to, until the cluster reaches a version.
In a CATALOG, {version} stands for each minor on the way. If --profile is repeated, or names a
directory, there is a row for each cluster.`,
		Example: `  olmsim plan catalog --subscribe app --installed app.v1.0.0 --kube 1.30
  olmsim plan 'redhat-operators=catalogs/v{version}' --profile cluster.yaml --to 4.18 -o markdown
  olmsim plan 'redhat-operators=catalogs/v{version}' --profile clusters/ --to 4.18`,
	}
	f.register(cmd)
	f.wishes.register(cmd)
	f.lifecycle.register(cmd)
	cmd.Flags().StringVar(&f.to, "to", "", "the `VERSION` that the cluster must reach")
	cmd.Flags().StringArrayVar(&f.switches, "catalog-switch", nil, "whether the cluster moves a catalog to its next version, as `NAME=auto|manual`")
	cmd.Flags().BoolVar(&f.strict, "strict", false, "exit 1 if the plan leaves any problem, even a warning")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "markdown", "script", "images", "imageset", "scenario")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := notEmpty(cmd, "to"); err != nil {
			return err
		}
		several := f.cluster.several()
		if several && (format.value == "script" || format.value == "scenario") {
			return fmt.Errorf("-o %s is for one cluster: give --profile one file", format.value)
		}
		f.asGiven = format.value == "scenario"
		if f.asGiven && len(f.wishes.holds)+len(f.wishes.channels)+len(f.lifecycle.files) > 0 {
			return errors.New("a scenario cannot hold --hold, --channel or --lifecycle: leave those out, or choose another format")
		}
		f.catalogs.unmirrored = format.value == "imageset"
		clusters, err := f.cluster.each(c)
		if err != nil {
			return err
		}
		inputs, err := f.inputs(c, args, clusters)
		if err != nil {
			return err
		}
		plans, err := plan.MakeAll(c.ctx, inputs)
		if err != nil {
			return err
		}
		if several {
			err = f.writeFleet(c, format.value, clusters, inputs, plans)
		} else {
			err = f.writePlan(c, format.value, inputs[0], plans[0])
		}
		if err == nil && slices.ContainsFunc(plans, f.isBad) {
			return errBadAnswer
		}
		return err
	}
	return cmd
}

func (f *planFlags) isBad(p *plan.Plan) bool {
	return !p.Feasible || p.LeavesError() || f.strict && p.LeavesProblem()
}

func (f *planFlags) writeFleet(c *console, format string, clusters []namedProfile, inputs []plan.Input, plans []*plan.Plan) error {
	var fleet []report.ClusterPlan
	for i, each := range clusters {
		fleet = append(fleet, report.ClusterPlan{Name: each.name, Plan: plans[i]})
	}
	switch format {
	case "text":
		report.FleetText(c.page(), fleet)
	case "json":
		report.FleetJSON(&c.result, fleet)
	case "markdown":
		report.FleetMarkdown(&c.result, fleet)
	default:
		var mirrored []*mirror.Cluster
		for i, each := range clusters {
			mirrored = append(mirrored, f.catalogs.mirrorCluster(c, each.name, inputs[i], plans[i]))
		}
		return writeMirror(c, format, mirrored...)
	}
	return nil
}

func (f *planFlags) writePlan(c *console, format string, in plan.Input, p *plan.Plan) error {
	switch format {
	case "scenario":
		text, err := scenarios.RecordPlan(c.ctx, in, p)
		c.result.Write(text)
		return err
	case "text":
		report.PlanText(c.page(), p)
		return nil
	case "json":
		report.PlanJSON(&c.result, p)
		return nil
	case "script":
		report.PlanScript(&c.result, p)
		return nil
	case "markdown":
		report.PlanMarkdown(&c.result, p)
		return nil
	}
	return writeMirror(c, format, f.catalogs.mirrorCluster(c, "", in, p))
}

// inputs returns the question for each cluster. What several of them load is loaded once.
func (f *planFlags) inputs(c *console, args []string, clusters []namedProfile) ([]plan.Input, error) {
	support, err := f.lifecycle.read()
	if err != nil {
		return nil, err
	}
	inputs, asked := make([]plan.Input, len(clusters)), make([]resolver.Input, len(clusters))
	for i, each := range clusters {
		current := &cluster.Profile{Subscriptions: slices.Clone(each.profile.Subscriptions), Extensions: slices.Clone(each.profile.Extensions)}
		inputs[i] = plan.Input{Stock: f.behaviour.stock, Current: current, Support: support}
		if asked[i], err = f.addTo(each.profile); err != nil {
			return nil, each.wrap(err, f.cluster.several())
		}
		clusters[i].profile = asked[i].Profile
		for _, asked := range askedChannels(asked[i].Profile, current) {
			if asked.name == "" {
				asked.undo()
			}
		}
		if f.asGiven {
			inputs[i].Current = nil
		}
	}
	f.catalogs.sets = new(memo.Map[string, *source.Set])
	needs := load.Options{Manifests: true, Packages: packagesOf(clusters)}
	var catalogs []*catalog.Catalog
	for i, each := range clusters {
		if err := f.addStages(c, args, needs, asked[i], &inputs[i]); err != nil {
			return nil, each.wrap(err, f.cluster.several())
		}
		for _, stage := range inputs[i].Stages {
			catalogs = append(catalogs, stage.Catalogs...)
		}
	}
	warnOfUnusedLifecycles(c, support, catalogs)
	return inputs, f.wishes.addTo(inputs)
}

func (f *planFlags) addStages(c *console, args []string, needs load.Options, now resolver.Input, in *plan.Input) (err error) {
	profile := now.Profile
	profiles := []*cluster.Profile{profile}
	if f.cluster.several() && isPast(profile, f.to) {
		c.notes([]string{"a cluster that is past " + f.to + " stays on its version"})
	} else if f.to != "" {
		if profiles, err = profile.Towards(f.to); err != nil {
			return fmt.Errorf("--to %s: %w", f.to, err)
		}
		c.notes(profiles[len(profiles)-1].Cluster("").Assumptions())
	}
	loaded, err := f.load(c, args, needs, profiles...)
	if err != nil {
		return err
	}
	for i, p := range profiles {
		in.Stages = append(in.Stages, plan.Stage{Profile: p, Catalogs: loaded[i].Catalogs})
	}
	if len(profiles) > 1 && !in.Stock && !f.asGiven {
		deferChannels(in)
	}
	now.Catalogs = loaded[0].Catalogs
	var notes []string
	if in.Requests, notes, err = now.Requests(); err != nil {
		return err
	}
	c.notes(notes)
	in.Sources, err = f.planSources(loaded[0].Sources, profiles, in.Requests)
	return err
}

// isPast reports whether a cluster is on a later minor than a target, which may be empty.
func isPast(p *cluster.Profile, target string) bool {
	here := p.Cluster("")
	kube, openShift := target, ""
	if here.IsOpenShift() {
		kube, openShift = "", target
	}
	there, err := p.Range(kube, openShift)
	return err == nil && len(there) == 1 && here.KubeMinor() > there[0].Cluster("").KubeMinor()
}

// defaultCatalogs are those that OpenShift moves to the next minor's image as it upgrades.
var defaultCatalogs = []string{"redhat-operators", "certified-operators", "community-operators", "redhat-marketplace"}

// switchesByItself reports whether a catalog is OpenShift's own, and not an administrator's under the same name.
func switchesByItself(c cluster.Catalog, p *cluster.Profile, v1 bool) bool {
	name, _ := c.Object()
	isDefault := p.Cluster("").IsOpenShift() && slices.Contains(defaultCatalogs, strings.TrimPrefix(name, "openshift-"))
	onMirror := len(source.ClusterOf(p, v1).Originals(c.Image)) > 0
	return isDefault && !onMirror && (v1 || !p.OperatorHub.Disabled(name))
}

func (f *planFlags) planSources(given []source.Source, profiles []*cluster.Profile, requests []bind.Request) ([]plan.Source, error) {
	names := sourceNames(given)
	switches, err := byCatalog("catalog-switch", f.switches, names)
	if err != nil {
		return nil, err
	}
	var all []plan.Source
	for _, a := range given {
		s := plan.Source{Name: a.Name, Object: objectOf(a.Name, profiles[0], requests, f.behaviour.v1())}
		image := source.ImageForEachMinor(s.Object.Image, profiles[0].Cluster("").Minor())
		if reference, ok := load.Reference(a.Path); ok {
			image = reference
		}
		if a.Image != "" {
			image = a.Image
		}
		s.Images = group.Map(profiles, func(p *cluster.Profile) string { return source.Expand(image, p.Cluster("").Minor()) })
		if source.HasPlaceholder(a.Path) && !source.HasPlaceholder(image) {
			s.Images = s.Images[:1] // One image cannot hold every version's catalog.
		}
		switch switches[a.Name] {
		case "":
			s.Follows = switchesByItself(s.Object, profiles[0], f.behaviour.v1())
		case "auto":
			s.Follows = true
		case "manual":
		default:
			return nil, fmt.Errorf("--catalog-switch %s=%s: expected auto or manual", a.Name, switches[a.Name])
		}
		all = append(all, s)
	}
	return all, nil
}

// objectOf returns the cluster's catalog that a source is, or stands in for.
func objectOf(name string, p *cluster.Profile, requests []bind.Request, v1 bool) cluster.Catalog {
	on := source.ClusterOf(p, v1)
	if namesake, ok := on.Catalog(name); ok {
		return namesake
	}
	object := cluster.Catalog{Name: name}
	for _, req := range requests {
		for _, bound := range req.Subscriptions {
			for _, written := range p.Subscriptions {
				same := written.Package == bound.Package && written.Namespace == bound.Namespace
				if same && bound.Catalog == name && written.Catalog != "" {
					object.Name = written.Catalog
				}
			}
		}
	}
	if original, ok := on.Catalog(object.Name); ok {
		return original
	}
	return object
}
