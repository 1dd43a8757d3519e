package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/solve"
)

// lifecycleFlag names the files that say which OpenShift versions each release is supported on.
type lifecycleFlag struct{ files []string }

func (f *lifecycleFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.files, "lifecycle", nil, "a `FILE` of operator lifecycles, which count before those in the catalogs")
}

// read returns nil for no file. Of two files that speak of one release, the later counts.
func (f *lifecycleFlag) read() (map[string][]catalog.Support, error) {
	if len(f.files) == 0 {
		return nil, nil
	}
	all := map[string][]catalog.Support{}
	for _, file := range f.files {
		byPackage, err := load.ReadSupport(file)
		if err != nil {
			return nil, fmt.Errorf("--lifecycle: %w", err)
		}
		for pkg, statements := range byPackage {
			all[pkg] = slices.Concat(statements, all[pkg])
		}
	}
	return all, nil
}

// warnOfUnusedLifecycles tells of a mistyped package, and of files that have no effect at all.
// It is usual for a file to speak of more packages than the catalogs have.
func warnOfUnusedLifecycles(c *console, given map[string][]catalog.Support, catalogs []*catalog.Catalog) {
	var known []string
	for _, each := range group.Distinct(catalogs) {
		known = append(known, group.Map(each.Packages, func(p *catalog.Package) string { return p.Name })...)
	}
	known = group.Distinct(known)
	unknown := group.Filter(slices.Sorted(maps.Keys(given)), func(name string) bool { return !slices.Contains(known, name) })
	for _, name := range unknown {
		if meant := phrase.Mistyped(name, known); meant != "" && given[meant] == nil {
			c.tell("warning", "--lifecycle: no catalog has the package %q; the nearest is %q", name, meant)
		}
	}
	if len(unknown) > 0 && len(unknown) == len(given) {
		c.tell("warning", "--lifecycle has no effect: it speaks only of %s", phrase.And(phrase.Few(unknown, 3)))
	}
}

// wishFlags are what a person asks of a plan for single operators.
type wishFlags struct{ holds, channels []string }

// An askedChannel is one that --subscribe has put in place of that of a Subscription or an extension.
type askedChannel struct {
	// name is empty where --subscribe names none.
	namespace, pkg, name string
	undo                 func()
}

// askedChannels compares a profile with what it was before --subscribe.
func askedChannels(p, current *cluster.Profile) []askedChannel {
	var all []askedChannel
	for i, sub := range p.Subscriptions {
		same := group.Filter(current.Subscriptions, func(old cluster.Subscription) bool {
			return old.Namespace == sub.Namespace && old.Package == sub.Package
		})
		if len(same) == 1 && same[0].Channel != sub.Channel {
			all = append(all, askedChannel{sub.Namespace, sub.Package, sub.Channel, func() { p.Subscriptions[i].Channel = same[0].Channel }})
		}
	}
	for i, e := range p.Extensions {
		same := group.Filter(current.Extensions, func(old cluster.Extension) bool { return old.Package == e.Package })
		if len(same) == 1 && len(e.Channels) <= 1 && !slices.Equal(same[0].Channels, e.Channels) {
			all = append(all, askedChannel{e.Namespace, e.Package, strings.Join(e.Channels, ""), func() { p.Extensions[i].Channels = same[0].Channels }})
		}
	}
	return all
}

// deferChannels makes a wish of each channel that --subscribe asks for and today's catalogs lack.
// To change to it at once would stop the namespace from resolving.
func deferChannels(in *plan.Input) {
	today := in.Stages[0]
	for _, asked := range askedChannels(today.Profile, in.Current) {
		if !slices.ContainsFunc(today.Catalogs, func(c *catalog.Catalog) bool {
			pkg := c.Package(asked.pkg)
			return pkg != nil && pkg.Channel(asked.name) != nil
		}) {
			asked.undo()
			in.Wishes = append(in.Wishes, plan.Wish{Namespace: asked.namespace, Package: asked.pkg, Channel: asked.name})
		}
	}
}

func (f *wishFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.holds, "hold", nil, "an operator that must stay on its release, as `[NAMESPACE/]PKG`")
	cmd.Flags().StringArrayVar(&f.channels, "channel", nil, "the channel that an operator must end on, as `[NAMESPACE/]PKG=CHANNEL`")
}

// addTo gives each wish to the clusters that have its operator. At least one must.
func (f *wishFlags) addTo(inputs []plan.Input) error {
	if inputs[0].Stock && len(f.holds)+len(f.channels) > 0 {
		return errors.New("--stock leaves everything to OLM, so it takes no --hold or --channel")
	}
	for _, text := range f.holds {
		if err := addWish(inputs, text, func(w *plan.Wish) { w.Hold = true }); err != nil {
			return fmt.Errorf("--hold %s: %w", text, err)
		}
	}
	for i, text := range f.channels {
		operator, _, _ := strings.Cut(text, "=")
		if slices.ContainsFunc(f.channels[:i], func(other string) bool { return other != text && strings.HasPrefix(other, operator+"=") }) {
			return fmt.Errorf("--channel names two channels for %s", operator)
		}
		if err := addChannelWish(inputs, text); err != nil {
			return fmt.Errorf("--channel %s: %w", text, err)
		}
	}
	return nil
}

func addChannelWish(inputs []plan.Input, text string) error {
	operator, channel, _ := strings.Cut(text, "=")
	if channel == "" {
		return errors.New("write [NAMESPACE/]PKG=CHANNEL")
	}
	if err := addWish(inputs, operator, func(w *plan.Wish) { w.Channel = channel }); err != nil {
		return err
	}
	_, name := cutNamespace(operator)
	packages := map[*catalog.Package]bool{}
	for _, in := range inputs {
		for _, stage := range in.Stages {
			for _, c := range stage.Catalogs {
				packages[c.Package(name)] = true
			}
		}
	}
	delete(packages, nil)
	known := slices.Sorted(slices.Values(index.ChannelNames(slices.Collect(maps.Keys(packages))...)))
	if !slices.Contains(known, channel) {
		return fmt.Errorf("no catalog has that channel of %s%s", name, phrase.DidYouMean(channel, known))
	}
	return nil
}

func cutNamespace(operator string) (namespace, pkg string) {
	if namespace, pkg, found := strings.Cut(operator, "/"); found {
		return namespace, pkg
	}
	return "", operator
}

// addWish changes the wish for each operator that [NAMESPACE/]PKG names.
func addWish(inputs []plan.Input, operator string, change func(*plan.Wish)) error {
	namespace, pkg := cutNamespace(operator)
	var known []string
	for i := range inputs {
		in := &inputs[i]
		for _, req := range in.Requests {
			if namespace != "" && namespace != req.Namespace {
				continue
			}
			packages := append(group.Map(req.Subscriptions, func(s solve.Subscription) string { return s.Package }),
				group.Map(req.Extensions, func(e solve.Extension) string { return e.Package })...)
			if known = append(known, packages...); !slices.Contains(packages, pkg) {
				continue
			}
			at := slices.IndexFunc(in.Wishes, func(w plan.Wish) bool { return w.Namespace == req.Namespace && w.Package == pkg })
			if at < 0 {
				at, in.Wishes = len(in.Wishes), append(in.Wishes, plan.Wish{Namespace: req.Namespace, Package: pkg})
			}
			change(&in.Wishes[at])
		}
	}
	if !slices.Contains(known, pkg) {
		where := phrase.If(namespace != "", " in the namespace "+namespace)
		return fmt.Errorf("nothing subscribes to %q%s%s", pkg, where, phrase.DidYouMean(pkg, group.Distinct(known)))
	}
	return nil
}
