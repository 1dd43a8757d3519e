package plan

import (
	"slices"
	"strings"

	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
)

// A settingsChange is how a Subscription or an extension that was asked for differs from the one in Input.Current.
type settingsChange struct {
	pkg string
	// pin is the startingCSV, or an extension's version range.
	channel, pin, catalog bool
	// oldChannel has an extension's joined by commas.
	oldChannel string
}

func (w *writer) changedSettings(ns *lifecycle.Namespace) []settingsChange {
	var changes []settingsChange
	for _, sub := range ns.Subscriptions {
		// A Subscription that the profile has twice was asked about once at most.
		if old := w.currentSubscription(ns.Name, sub.Package); old != nil && old.Name == sub.Name && old.Position == sub.Position || old != nil && sub.Typed {
			changes = append(changes, settingsChange{
				pkg: sub.Package, oldChannel: old.Channel, channel: old.Channel != sub.Channel,
				pin:     sub.Installed == "" && old.StartingCSV != sub.StartingCSV,
				catalog: sub.Typed && old.Catalog != "" && old.Catalog != sub.Catalog,
			})
		}
	}
	for _, e := range ns.Extensions {
		if old := w.currentExtension(e.Package); old != nil {
			changes = append(changes, settingsChange{
				pkg: e.Package, oldChannel: strings.Join(old.Channels, ","), channel: !slices.Equal(old.Channels, e.Channels),
				pin: old.Version != e.Version,
			})
		}
	}
	return slices.DeleteFunc(changes, func(c settingsChange) bool { return !c.channel && !c.pin && !c.catalog })
}

// currentSubscription returns the first Subscription to a package in Input.Current, or nil.
func (w *writer) currentSubscription(namespace, pkg string) *cluster.Subscription {
	if w.in.Current == nil {
		return nil
	}
	for i, sub := range w.in.Current.Subscriptions {
		if sub.Namespace == namespace && sub.Package == pkg {
			return &w.in.Current.Subscriptions[i]
		}
	}
	return nil
}

// currentExtension returns the extension for a package in Input.Current, or nil.
func (w *writer) currentExtension(pkg string) *cluster.Extension {
	if w.in.Current == nil {
		return nil
	}
	for i, e := range w.in.Current.Extensions {
		if e.Package == pkg {
			return &w.in.Current.Extensions[i]
		}
	}
	return nil
}
