package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/loader"
	"github.com/olmsim/olmsim/internal/sources"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/scenarios"
)

type planFlags struct {
	requestFlags
	to       string
	switches []string
	strict   bool
}

func planCommand(c *console) *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan [NAME=]CATALOG...",
		Short: "Show every step until the operators settle, or until the cluster reaches a version",
		Long: `Show every step until the operators settle or, with --to, until the cluster reaches a version.
In a CATALOG, {version} stands for each minor on the way.`,
		Example: `  olmsim plan catalog --subscribe app --installed app.v1.0.0 --kube 1.30
  olmsim plan 'redhat-operators=catalogs/v{version}' --profile cluster.yaml --to 4.18 -o markdown`,
	}
	f.register(cmd)
	cmd.Flags().StringVar(&f.to, "to", "", "the `VERSION` that the cluster must reach")
	cmd.Flags().StringArrayVar(&f.switches, "catalog-switch", nil, "whether the cluster moves a catalog to its next version, as `NAME=auto|manual`")
	cmd.Flags().BoolVar(&f.strict, "strict", false, "exit 1 if the plan leaves any problem, even a warning")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "markdown", "script", "images", "imageset", "scenario")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := notEmpty(cmd, "to"); err != nil {
			return err
		}
		f.catalogs.unmirrored = format.value == "imageset"
		in, err := f.input(c, args)
		if err != nil {
			return err
		}
		p, err := plan.MakeContext(c.ctx, in)
		if err != nil {
			return err
		}
		if err := f.writePlan(c, format.value, in, p); err != nil || f.isGood(p) {
			return err
		}
		return errBadAnswer
	}
	return cmd
}

func (f *planFlags) isGood(p *plan.Plan) bool {
	return p.Feasible && !p.LeavesError() && (!f.strict || !p.LeavesProblem())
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

func (f *planFlags) input(c *console, args []string) (plan.Input, error) {
	in := plan.Input{Stock: f.behaviour.stock}
	profile, err := f.cluster.profile(c)
	if err != nil {
		return in, err
	}
	in.Current = &cluster.Profile{Subscriptions: slices.Clone(profile.Subscriptions), Extensions: slices.Clone(profile.Extensions)}
	if err := f.addTo(profile); err != nil {
		return in, err
	}
	profiles := []*cluster.Profile{profile}
	if f.to != "" {
		if profiles, err = profile.Towards(f.to); err != nil {
			return in, fmt.Errorf("--to %s: %w", f.to, err)
		}
		c.notes(profiles[len(profiles)-1].Cluster("").Assumptions())
	}
	loaded, err := f.load(c, args, loader.Options{Manifests: true, Packages: profile.Packages()}, profiles...)
	if err != nil {
		return in, err
	}
	for i, p := range profiles {
		in.Stages = append(in.Stages, plan.Stage{Profile: p, Catalogs: loaded[i].Catalogs})
	}
	if in.Requests, err = f.bind(c, loaded[0].Catalogs, profile); err != nil {
		return in, err
	}
	in.Sources, err = f.planSources(loaded[0].Sources, profiles, in.Requests)
	return in, err
}

// defaultCatalogs are those that OpenShift moves to the next minor's image as it upgrades.
var defaultCatalogs = []string{"redhat-operators", "certified-operators", "community-operators", "redhat-marketplace"}

// switchesByItself reports whether a catalog is OpenShift's own, and not an administrator's under the same name.
func switchesByItself(c cluster.Catalog, p *cluster.Profile, v1 bool) bool {
	name, _ := c.Object()
	isDefault := p.Cluster("").IsOpenShift() && slices.Contains(defaultCatalogs, strings.TrimPrefix(name, "openshift-"))
	onMirror := len(sources.ClusterOf(p, v1).Originals(c.Image)) > 0
	return isDefault && !onMirror && (v1 || !p.OperatorHub.Disabled(name))
}

func (f *planFlags) planSources(given []sources.Source, profiles []*cluster.Profile, requests []resolver.Request) ([]plan.Source, error) {
	names := sourceNames(given)
	switches, err := byCatalog("catalog-switch", f.switches, names)
	if err != nil {
		return nil, err
	}
	var all []plan.Source
	for _, a := range given {
		s := plan.Source{Name: a.Name, Object: objectOf(a.Name, profiles[0], requests, f.behaviour.v1())}
		image := sources.ImageForEachMinor(s.Object.Image, profiles[0].Cluster("").Minor())
		if reference, ok := loader.Reference(a.Path); ok {
			image = reference
		}
		if a.Image != "" {
			image = a.Image
		}
		s.Images = group.Map(profiles, func(p *cluster.Profile) string { return sources.Expand(image, p.Cluster("").Minor()) })
		if sources.HasPlaceholder(a.Path) && !sources.HasPlaceholder(image) {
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
func objectOf(name string, p *cluster.Profile, requests []resolver.Request, v1 bool) cluster.Catalog {
	on := sources.ClusterOf(p, v1)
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
