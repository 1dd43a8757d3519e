package cluster

import (
	"slices"

	"github.com/olmsim/olmsim/resolver/cluster/redact"
)

// Redact leaves of each message from the cluster only what a diagnosis needs.
// ParseProfile calls it, since a profile that was saved earlier may hold more.
func (p *Profile) Redact() {
	p.ClusterVersion.readReasons()
	messages := slices.DeleteFunc(p.messages(), func(message *string) bool { return *message == "" })
	if len(messages) == 0 {
		return
	}
	names := p.names()
	redacted := map[string]string{} // OLM puts one message on every Subscription of a namespace.
	for _, message := range messages {
		if _, known := redacted[*message]; !known {
			redacted[*message] = redact.Message(*message, names)
		}
		*message = redacted[*message]
	}
}

// messages returns every field that holds a message from the cluster.
func (p *Profile) messages() []*string {
	var all []*string
	addCondition := func(c *Condition) {
		if c != nil {
			all = append(all, &c.Message)
		}
	}
	addCondition(p.ClusterVersion.NotUpgradeable)
	for _, catalogs := range [][]Catalog{p.Catalogs, p.ClusterCatalogs} {
		for i := range catalogs {
			all = append(all, &catalogs[i].Message)
		}
	}
	for i := range p.Installed {
		csv := &p.Installed[i]
		all = append(all, &csv.Message)
		addCondition(csv.LastFailure)
		if csv.NotUpgradeable != nil {
			all = append(all, &csv.NotUpgradeable.Message)
		}
		if csv.ReplicaFailure != nil {
			all = append(all, &csv.ReplicaFailure.Message)
		}
		for j := range csv.Unmet {
			all = append(all, &csv.Unmet[j].Message)
		}
	}
	for _, sub := range p.Subscriptions {
		if sub.Status == nil {
			continue
		}
		for i := range sub.Status.Failures {
			addCondition(&sub.Status.Failures[i])
		}
	}
	for _, e := range p.Extensions {
		if e.Status != nil {
			all = append(all, &e.Status.Message)
		}
	}
	for i := range p.InstallPlans {
		all = append(all, &p.InstallPlans[i].Message)
	}
	return all
}

// names returns those of the profile's objects, which a message gives nothing away by repeating.
func (p *Profile) names() map[string]bool {
	set := map[string]bool{}
	add := func(names ...string) {
		for _, name := range names {
			set[name] = true
		}
	}
	for _, crd := range p.CRDs {
		add(crd.Name, crd.Kind)
	}
	for _, c := range slices.Concat(p.Catalogs, p.ClusterCatalogs) {
		add(c.Name, c.Image)
	}
	for _, csv := range p.Installed {
		add(csv.Bundle, csv.Namespace, csv.Package, csv.Replaces)
		add(csv.Deployments...)
	}
	for _, sub := range p.Subscriptions {
		add(sub.Name, sub.Namespace, sub.Package, sub.Channel, sub.Catalog, sub.StartingCSV)
	}
	for _, e := range p.Extensions {
		add(e.Name, e.Namespace, e.Package, e.Version)
		add(e.Channels...)
	}
	return set
}
