package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/catalog/source"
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

func (f *requestFlags) question(c *console, args []string) (in resolver.Input, err error) {
	profile, err := f.cluster.profile(c)
	if err != nil {
		return in, err
	}
	if in, err = f.addTo(profile); err != nil {
		return in, err
	}
	loaded, err := f.load(c, args, load.Options{Manifests: true, Packages: in.Profile.Packages()}, in.Profile)
	if err != nil {
		return in, err
	}
	in.Catalogs = loaded[0].Catalogs
	return in, nil
}

// load returns the catalogs for each version of the cluster.
func (f *requestFlags) load(c *console, args []string, needs load.Options, profiles ...*cluster.Profile) ([]source.Loaded, error) {
	q, err := f.catalogs.query(c, args, needs, profiles[0], f.behaviour.v1(), f.namespace)
	if err != nil {
		return nil, err
	}
	return q.load(profiles...)
}

// addTo narrows the profile to the namespace asked for, and adds what the flags name.
func (f *requestFlags) addTo(p *cluster.Profile) (resolver.Input, error) {
	in := resolver.Input{Profile: p, Stock: f.behaviour.stock}
	if f.behaviour.v1() {
		in.OLM = olm.V1
	}
	typed := len(f.subscribe)+len(f.installed)+len(f.orphans) > 0
	switch {
	case !typed && len(f.cluster.files) == 0:
		return in, errors.New("nothing to resolve: give --subscribe, --installed or --profile")
	case (f.version != "" || f.selfCertified) && (!f.behaviour.v1() || len(f.subscribe) == 0):
		return in, errors.New("--version and --self-certified need --olm v1 and --subscribe")
	}
	if known := p.Namespaces(); f.namespace != "" {
		if !typed && !slices.Contains(known, f.namespace) {
			return in, fmt.Errorf("the profile has nothing in namespace %q%s", f.namespace, phrase.DidYouMean(f.namespace, known))
		}
		in = in.Narrow(f.namespace)
		p = in.Profile
	}
	namespaces := p.Namespaces()
	if typed && len(namespaces) > 1 {
		return in, fmt.Errorf("say with --namespace where the flags apply: the profile has %s", phrase.And(phrase.Few(namespaces, 6)))
	}
	namespace := cmp.Or(f.namespace, cmp.Or(namespaces...))

	for _, text := range f.subscribe {
		if err := f.addSubscription(p, namespace, text); err != nil {
			return in, fmt.Errorf("--subscribe %s: %w", text, err)
		}
	}
	for i, text := range slices.Concat(f.installed, f.orphans) {
		installed, err := cluster.ParseInstalled(text)
		if err != nil {
			return in, err
		}
		installed.Namespace, installed.Orphan = namespace, i >= len(f.installed)
		p.Installed = slices.DeleteFunc(p.Installed, func(old cluster.Installed) bool { return old.Bundle == installed.Bundle })
		p.Installed = append(p.Installed, installed)
	}
	return in, nil
}

// addSubscription adds a subscription or an extension. It takes the place of the profile's for
// that package, which is how to ask what a change of channel would do.
func (f *requestFlags) addSubscription(p *cluster.Profile, namespace, text string) error {
	typed, err := cluster.ParseSubscription(text)
	if err != nil {
		return err
	}
	typed.Namespace = namespace
	sub := typed
	if i := slices.IndexFunc(p.Subscriptions, func(s cluster.Subscription) bool { return s.Package == typed.Package && !s.Typed }); i >= 0 {
		sub, p.Subscriptions = p.Subscriptions[i], slices.Concat(p.Subscriptions[:i], p.Subscriptions[i+1:])
	}
	if !f.behaviour.v1() {
		sub.Channel, sub.StartingCSV = typed.Channel, typed.StartingCSV
		if typed.Catalog != "" {
			sub.Catalog, sub.Position, sub.Typed = typed.Catalog, typed.Position, true
		}
		p.Subscriptions = append(p.Subscriptions, sub)
		return nil
	}
	e, err := typed.Extension()
	if err != nil {
		return fmt.Errorf("%w with --version", err)
	}
	e.Version, e.SelfCertified = f.version, f.selfCertified
	if i := slices.IndexFunc(p.Extensions, func(old cluster.Extension) bool { return old.Package == e.Package && !old.Typed }); i >= 0 {
		old := p.Extensions[i]
		if e.Installed = old.Installed; typed.Catalog == "" {
			e.Catalogs = old.Catalogs
		}
		e.Position, e.Typed = old.Position, false
		p.Extensions = slices.Delete(p.Extensions, i, i+1)
	}
	p.Extensions = append(p.Extensions, e)
	return nil
}
