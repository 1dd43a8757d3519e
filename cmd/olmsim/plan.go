package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/perminor"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/scenarios"
)

type planFlags struct {
	requestFlags
	to               string
	images, switches []string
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
	cmd.Flags().StringArrayVar(&f.images, "catalog-image", nil, "a catalog's image, as `NAME=IMAGE`, in which {version} may stand")
	cmd.Flags().StringArrayVar(&f.switches, "catalog-switch", nil, "whether the cluster moves a catalog to its next version, as `NAME=auto|manual`")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "markdown", "images", "imageset", "scenario")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := notEmpty(cmd, "to"); err != nil {
			return err
		}
		in, err := f.input(c, args)
		if err != nil {
			return err
		}
		p := plan.Make(in)
		if err := writePlan(c, format.value, in, p); err != nil || p.Feasible {
			return err
		}
		return errBadAnswer
	}
	return cmd
}

func writePlan(c *console, format string, in plan.Input, p *plan.Plan) error {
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
	case "markdown":
		report.PlanMarkdown(&c.result, p)
		return nil
	}
	if !p.Feasible {
		c.tell("warning", "%s This covers only the steps that can be taken; -o text says why.", report.PlanHeadline(p))
	}
	if format == "images" {
		c.notes(report.PlanImages(&c.result, p))
		return nil
	}
	if i := slices.IndexFunc(p.Mirror, func(h plan.Holding) bool { return h.Image == "" }); i >= 0 {
		return fmt.Errorf("oc-mirror needs the image of catalog %s: give --catalog-image %[1]s=IMAGE, with %s where the minor goes", p.Mirror[i].Catalog, perminor.Placeholder)
	}
	return report.PlanImageSet(&c.result, p)
}

func (f *planFlags) input(c *console, args []string) (plan.Input, error) {
	in := plan.Input{Stock: f.behaviour.stock}
	profile, err := f.profile(c)
	if err != nil {
		return in, err
	}
	profiles := []*cluster.Profile{profile}
	if f.to != "" {
		if profiles, err = profile.Towards(f.to); err != nil {
			return in, fmt.Errorf("--to %s: %w", f.to, err)
		}
		c.notes(profiles[len(profiles)-1].Cluster("").Assumptions())
	}
	f.catalogs.options.Manifests, f.catalogs.options.Packages = true, profile.Packages()
	loaded, err := f.catalogs.loadVersions(c, args, profiles, f.behaviour.v1(), f.namespace)
	if err != nil {
		return in, err
	}
	for i, p := range profiles {
		in.Stages = append(in.Stages, plan.Stage{Profile: p, Catalogs: loaded.catalogs[i]})
	}
	if in.Requests, err = f.bind(c, resolver.New(loaded.catalogs[0]...), profile); err != nil {
		return in, err
	}
	in.Sources, err = f.sources(loaded.args, profiles, in.Requests)
	return in, err
}

// defaultCatalogs are those that OpenShift moves to the next minor's image as it upgrades.
var defaultCatalogs = []string{"redhat-operators", "certified-operators", "community-operators", "redhat-marketplace"}

func (f *planFlags) sources(args []catalogArg, profiles []*cluster.Profile, requests []resolver.Request) ([]plan.Source, error) {
	names := group.Map(args, func(a catalogArg) string { return a.name })
	images, err := byCatalog("catalog-image", f.images, names)
	if err != nil {
		return nil, err
	}
	switches, err := byCatalog("catalog-switch", f.switches, names)
	if err != nil {
		return nil, err
	}
	var sources []plan.Source
	for _, a := range args {
		s := plan.Source{Name: a.name, Object: objectOf(a.name, profiles[0], requests, f.behaviour.v1())}
		image := tagTemplate(s.Object.Image, profiles[0].Cluster("").Minor())
		if reference, ok := load.Reference(a.source); ok {
			image = reference
		}
		if given, ok := images[a.name]; ok {
			image = given
		}
		s.Images = group.Map(profiles, func(p *cluster.Profile) string { return expand(image, p) })
		if perminor.In(a.source) && !perminor.In(image) {
			s.Images = s.Images[:1] // One image cannot hold every version's catalog.
		}
		switch switches[a.name] {
		case "":
			s.Follows = profiles[0].Cluster("").IsOpenShift() && slices.Contains(defaultCatalogs, strings.TrimPrefix(s.Object.Name, "openshift-"))
		case "auto":
			s.Follows = true
		case "manual":
		default:
			return nil, fmt.Errorf("--catalog-switch %s=%s: expected auto or manual", a.name, switches[a.name])
		}
		sources = append(sources, s)
	}
	return sources, nil
}

// objectOf returns the cluster's catalog that a source is, or stands in for.
func objectOf(name string, p *cluster.Profile, requests []resolver.Request, v1 bool) cluster.Catalog {
	all := catalogsOf(p, v1, "").all
	named := func(name string) int {
		return slices.IndexFunc(all, func(c cluster.Catalog) bool { return c.Name == name })
	}
	object := cluster.Catalog{Name: name}
	for _, req := range requests {
		for _, bound := range req.Subscriptions {
			for _, written := range p.Subscriptions {
				if named(name) < 0 && bound.Catalog == name && written.Catalog != "" && written.Package == bound.Package && written.Namespace == bound.Namespace {
					object.Name = written.Catalog
				}
			}
		}
	}
	if i := named(object.Name); i >= 0 {
		return all[i]
	}
	return object
}
