package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// requestFlags are all that say what to resolve.
type requestFlags struct {
	catalogs  catalogFlags
	cluster   clusterFlags
	behaviour behaviourFlags

	subscribe, installed, orphans []string
	namespace, version            string
	selfCertified                 bool
}

func (f *requestFlags) register(cmd *cobra.Command) {
	f.catalogs.register(cmd)
	f.cluster.register(cmd)
	f.behaviour.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.subscribe, "subscribe", nil, "a subscription, as `[CATALOG:]PKG[/CHANNEL][@CSV]`")
	flags.StringArrayVar(&f.installed, "installed", nil, "an installed bundle, as `[CATALOG:]BUNDLE[=PKG@VERSION]`")
	flags.StringArrayVar(&f.orphans, "orphan", nil, "an installed `BUNDLE` that no subscription refers to, written as for --installed")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "answer for this `NAMESPACE` of the profile alone")
	flags.StringVar(&f.version, "version", "", "OLM v1: the version `RANGE` of what --subscribe names")
	flags.BoolVar(&f.selfCertified, "self-certified", false, "OLM v1: let what --subscribe names ignore the catalog's edges")
}

// requests returns a resolver over the catalogs in args, and a request for each namespace.
func (f *requestFlags) requests(c *console, args []string) (*resolver.Resolver, []resolver.Request, error) {
	profile, err := f.profile(c)
	if err != nil {
		return nil, nil, err
	}
	catalogs, err := f.catalogs.load(c, args, catalogsOf(profile, f.behaviour.v1(), f.namespace))
	if err != nil {
		return nil, nil, err
	}
	r := resolver.New(catalogs...)
	requests, err := f.bind(c, r, profile)
	return r, requests, err
}

// profile returns the cluster with all that the flags add to it.
func (f *requestFlags) profile(c *console) (*cluster.Profile, error) {
	profile, err := f.cluster.profile(c)
	if err != nil {
		return nil, err
	}
	return profile, f.addTo(profile)
}

func (f *requestFlags) bind(c *console, r *resolver.Resolver, profile *cluster.Profile) ([]resolver.Request, error) {
	requests, notes, err := r.Requests(profile, f.behaviour.v1())
	if err != nil {
		return nil, err
	}
	c.notes(notes)
	if len(requests) == 0 {
		requests = []resolver.Request{{Namespace: f.namespace, Cluster: profile.Cluster(f.namespace), V1: f.behaviour.v1()}}
	}
	for i := range requests {
		requests[i].Stock = f.behaviour.stock
	}
	return requests, nil
}

// addTo narrows the profile to the namespace asked for, and adds what the flags name.
func (f *requestFlags) addTo(p *cluster.Profile) error {
	typed := len(f.subscribe)+len(f.installed)+len(f.orphans) > 0
	switch {
	case !typed && f.cluster.file == "":
		return errors.New("nothing to resolve: give --subscribe, --installed or --profile")
	case (f.version != "" || f.selfCertified) && (!f.behaviour.v1() || len(f.subscribe) == 0):
		return errors.New("--version and --self-certified need --olm v1 and --subscribe")
	}
	if known := p.Namespaces(); f.namespace != "" {
		if !typed && !slices.Contains(known, f.namespace) {
			return fmt.Errorf("the profile has nothing in namespace %q%s", f.namespace, phrase.DidYouMean(f.namespace, known))
		}
		p.Narrow(f.namespace)
	}
	namespaces := p.Namespaces()
	if typed && len(namespaces) > 1 {
		return fmt.Errorf("say with --namespace where the flags apply: the profile has %s", phrase.And(phrase.Few(namespaces, 6)))
	}
	namespace := cmp.Or(f.namespace, cmp.Or(namespaces...))

	for _, text := range f.subscribe {
		if err := f.addSubscription(p, namespace, text); err != nil {
			return fmt.Errorf("--subscribe %s: %w", text, err)
		}
	}
	for i, text := range slices.Concat(f.installed, f.orphans) {
		installed, err := parseInstalled(text)
		if err != nil {
			return err
		}
		installed.Namespace, installed.Orphan = namespace, i >= len(f.installed)
		p.Installed = slices.DeleteFunc(p.Installed, func(old cluster.Installed) bool { return old.Bundle == installed.Bundle })
		p.Installed = append(p.Installed, installed)
	}
	return nil
}

// cutCatalog splits off a leading "CATALOG:".
func cutCatalog(text string) (catalogName, rest string) {
	if name, rest, ok := strings.Cut(text, ":"); ok && !strings.ContainsAny(name, "/@=") {
		return name, rest
	}
	return "", text
}

// addSubscription adds a subscription or an extension. It takes the place of the profile's for
// that package, which is how to ask what a change of channel would do.
func (f *requestFlags) addSubscription(p *cluster.Profile, namespace, text string) error {
	catalogName, rest := cutCatalog(text)
	rest, start, pinned := strings.Cut(rest, "@")
	pkg, channel, _ := strings.Cut(rest, "/")
	if pkg == "" || pinned && start == "" {
		return errors.New("write [CATALOG:]PKG[/CHANNEL][@CSV]")
	}
	sub := cluster.Subscription{Package: pkg, Namespace: namespace}
	if i := slices.IndexFunc(p.Subscriptions, func(s cluster.Subscription) bool { return s.Package == pkg && s.Position.File != "" }); i >= 0 {
		sub, p.Subscriptions = p.Subscriptions[i], slices.Concat(p.Subscriptions[:i], p.Subscriptions[i+1:])
	}
	if !f.behaviour.v1() {
		sub.Channel, sub.StartingCSV = channel, start
		if catalogName != "" {
			sub.Catalog, sub.Position = catalogName, catalog.Position{}
		}
		p.Subscriptions = append(p.Subscriptions, sub)
		return nil
	}
	if pinned {
		return errors.New("OLM v1 has no startingCSV: use --version")
	}
	e := cluster.Extension{Package: pkg, Namespace: namespace, Version: f.version, SelfCertified: f.selfCertified}
	e.Channels = strings.FieldsFunc(channel, func(r rune) bool { return r == ',' })
	if catalogName != "" {
		e.Catalogs = []string{catalogName}
	}
	if i := slices.IndexFunc(p.Extensions, func(old cluster.Extension) bool { return old.Package == pkg && old.Position.File != "" }); i >= 0 {
		old := p.Extensions[i]
		if e.Installed = old.Installed; catalogName == "" {
			e.Catalogs = old.Catalogs
		}
		e.Position, p.Extensions = old.Position, slices.Delete(p.Extensions, i, i+1)
	}
	p.Extensions = append(p.Extensions, e)
	return nil
}

func parseInstalled(text string) (cluster.Installed, error) {
	var installed cluster.Installed
	catalogName, rest := cutCatalog(text)
	name, identity, identified := strings.Cut(rest, "=")
	installed.Catalog, installed.Bundle = catalogName, name
	valid := name != ""
	if identified {
		pkg, version, _ := strings.Cut(identity, "@")
		installed.Package, installed.Version = pkg, strings.TrimPrefix(version, "v")
		_, err := semver.Parse(installed.Version)
		valid = valid && pkg != "" && err == nil
	}
	if !valid {
		return installed, fmt.Errorf("%q is not an installed bundle: write [CATALOG:]BUNDLE, or BUNDLE=PKG@MAJOR.MINOR.PATCH", text)
	}
	return installed, nil
}
