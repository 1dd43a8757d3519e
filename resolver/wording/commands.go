package wording

import (
	"cmp"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/wording/kubectl"
)

// A script gathers the commands of one remedy.
type script struct {
	advice.Remedy
	commands []string
	// awaited is a Subscription that the remedy has given a startingCSV, or nil.
	awaited *lifecycle.Subscription
}

func (s *script) add(commands ...string) {
	s.commands = append(s.commands, group.Filter(commands, func(c string) bool { return c != "" })...)
}

// commandsOf returns a remedy's commands. The steering comes first, while the namespace is still blocked.
func commandsOf(r advice.Remedy) []string {
	s := &script{Remedy: r}
	s.steer()
	for _, edit := range r.Edits {
		s.edit(edit)
	}
	s.wake()
	s.approve()
	s.unlinkReinstalled()
	return s.commands
}

func subscriptionObject(sub lifecycle.Subscription) kubectl.Object {
	return kubectl.Object{Resource: kubectl.Subscription, Name: sub.ObjectName()}
}

func csvObjects(names ...string) []kubectl.Object {
	return group.Map(names, func(name string) kubectl.Object { return kubectl.Object{Resource: kubectl.CSV, Name: name} })
}

// patch changes a Subscription, unless it was only typed in and so is not on the cluster.
func (s *script) patch(sub lifecycle.Subscription, spec kubectl.SubscriptionSpec) {
	if !sub.Typed {
		s.add(kubectl.PatchSubscription(s.Namespace, sub.ObjectName(), spec))
	}
}

func (s *script) subscribe(sub lifecycle.Subscription) {
	if !sub.Typed {
		sub.SourceNamespace = cmp.Or(sub.SourceNamespace, GlobalNamespace(s.After.Namespace(s.Namespace).Cluster))
		s.add(kubectl.CreateSubscription(s.Namespace, sub.Subscription, sub.Source))
	}
}

// GlobalNamespace returns the usual place of a cluster's global catalogs.
func GlobalNamespace(c *cluster.Cluster) string {
	if c.IsOpenShift() {
		return "openshift-marketplace"
	}
	return "olm"
}

func (s *script) steer() {
	steering := withoutOwnPins(s.Remedy)
	if h := steering.Hold; h != nil && h.Subscription != nil {
		s.patch(*h.Subscription, kubectl.SubscriptionSpec{Approval: cluster.Manual})
	}
	for _, pin := range steering.Pins {
		switch {
		case pin.V1:
			s.editExtension(advice.EditExtension{Extension: pin.Extension, Version: pin.Bundle.Version.String()})
		case pin.New:
			s.subscribe(pin.Subscription)
		default:
			s.patch(pin.Subscription, kubectl.SubscriptionSpec{StartingCSV: &pin.Bundle.Name, Approval: cluster.Manual})
		}
		if !pin.V1 {
			s.awaited = cmp.Or(s.awaited, &pin.Subscription)
		}
	}
}

func (s *script) edit(edit advice.Edit) {
	ns := s.Namespace
	switch e := edit.(type) {
	case advice.Wait:
		if len(s.replacedByOLM()) == 0 {
			s.add(kubectl.WaitFor(ns, csvObjects(e.CSV)[0], ".status.phase", string(v1alpha1.CSVPhaseSucceeded)))
		}
	case advice.RepairPod:
		s.add(kubectl.Command(ns, "get", "pods"))
		for _, name := range e.Deployments {
			s.add(kubectl.Command(ns, "describe", kubectl.Object{Resource: "deployment", Name: name}.String()))
		}
	case advice.AllowUpgrade:
		s.add(kubectl.AllowUpgrade(ns, e.CSV, e.Override))
	case advice.DeleteDeployments:
		s.add(kubectl.Delete(ns, group.Map(e.Names, func(name string) kubectl.Object { return kubectl.Object{Resource: "deployment", Name: name} })...))
	case advice.RemoveMinKubeVersion:
		s.add(kubectl.Merge(ns, csvObjects(e.CSV)[0], `{"spec":{"minKubeVersion":null}}`))
	case advice.RemoveReplaces:
		if !e.Afterwards {
			s.removeReplaces(e.CSV)
		}
	case advice.MigrateCRD:
		s.add(kubectl.Migrate(e.CRD, e.Storage, e.Keep)...)
	case advice.SetGroup:
		if e.Elsewhere {
			s.add(kubectl.WatchElsewhere(ns, e.Group))
		} else {
			s.add(kubectl.SetGroup(ns, e.Group, e.Create))
		}
	case advice.EndFailForward:
		s.add(kubectl.Merge(ns, kubectl.Object{Resource: "operatorgroup", Name: e.Group.Name}, `{"spec":{"upgradeStrategy":"Default"}}`))
	case advice.ApprovePlan:
		s.add(kubectl.Merge(ns, kubectl.Object{Resource: kubectl.InstallPlan, Name: e.Plan.Name}, `{"spec":{"approved":true}}`))
		s.awaitCSV(e.Successor.Bundle.Name)
	case advice.DeleteGroups:
		s.add(kubectl.Delete(ns, group.Map(groupNames(e.Delete), func(name string) kubectl.Object { return kubectl.Object{Resource: "operatorgroup", Name: name} })...))
	case advice.RepairCatalog:
		name, namespace := s.placeOf(e.Catalog)
		s.add(kubectl.Command(namespace, "describe", "pods", "-l", "olm.catalogSource="+name))
	case advice.DeleteCatalog:
		name, namespace := s.placeOf(e.Catalog)
		s.add(kubectl.DeleteCatalog(namespace, name))
	case advice.RetryUnpack:
		_, namespace := s.placeOf(cluster.Catalog{GlobalNamespace: e.Subscription.SourceNamespace})
		s.add(kubectl.Command(namespace, "delete", "job", "-l", "operatorframework.io/bundle-unpack-ref", "--field-selector", "status.successful=0"))
	case advice.DeletePlan:
		if e.Plan.Name != "" {
			s.add(kubectl.Delete(ns, kubectl.Object{Resource: kubectl.InstallPlan, Name: e.Plan.Name}))
		}
	case advice.Resubscribe:
		s.resubscribe(e)
	case advice.ChooseChannel:
		s.add(kubectl.ChooseChannel(ns, e.Subscription.ObjectName()))
	case advice.Subscribe:
		s.subscribe(e.Subscription)
	case advice.DeleteCSV:
		if e.ComeBack {
			s.startWith(*e.Waiting, e.CSV.Name(), "")
		}
		s.add(kubectl.Delete(ns, csvObjects(e.CSV.Name())...))
	case advice.StartAgain:
		s.startAgain(e)
	case advice.Unsubscribe:
		s.add(kubectl.Delete(ns, append(csvObjects(e.CSVs...), subscriptionObject(e.Subscription))...))
	case advice.EditExtension:
		s.editExtension(e)
	}
}

func (s *script) placeOf(c cluster.Catalog) (name, namespace string) {
	name, namespace = c.Object()
	return name, cmp.Or(namespace, GlobalNamespace(s.After.Namespace(s.Namespace).Cluster))
}

func (s *script) resubscribe(e advice.Resubscribe) {
	spec := kubectl.SubscriptionSpec{Channel: e.Channel}
	if e.MovesCatalog() {
		spec.Source, spec.SourceNamespace = s.placeOf(e.Catalog)
	}
	pinned := slices.ContainsFunc(s.Steering.Pins, func(p advice.Pin) bool { return p.Bundle.Package == e.Subscription.Package })
	if e.StartingCSV != e.Subscription.StartingCSV && !pinned {
		spec.StartingCSV = &e.StartingCSV
	}
	s.patch(e.Subscription, spec)
}

func (s *script) startWith(sub lifecycle.Subscription, csv string, approval cluster.Approval) {
	s.patch(sub, kubectl.SubscriptionSpec{StartingCSV: &csv, Approval: approval})
	sub.StartingCSV = csv
	s.awaited = &sub
}

// startAgain makes the Subscription anew before it deletes the CSVs. Until they are gone they
// conflict with it, so OLM makes no plan for a state that is half done.
func (s *script) startAgain(e advice.StartAgain) {
	if e.Subscription.Typed {
		s.add(kubectl.Delete(s.Namespace, append(csvObjects(e.CSVs...), subscriptionObject(e.Subscription))...))
		return
	}
	if slices.Contains(s.Unknowns, advice.StoredVersions) {
		s.add(kubectl.Command("", "get", "crd", "-o", "custom-columns=NAME:.metadata.name,STORED:.status.storedVersions"))
	}
	var approval cluster.Approval
	if e.Avoid != "" {
		approval = cluster.Manual
	}
	s.startWith(e.Subscription, e.At.Name, approval)
	s.add(kubectl.RecreateSubscription(s.Namespace, e.Subscription.ObjectName())...)
	s.add(kubectl.Delete(s.Namespace, csvObjects(e.CSVs...)...))
}

func (s *script) editExtension(e advice.EditExtension) {
	if e.Extension.Typed {
		return
	}
	source := kubectl.ExtensionSource{Version: e.Version}
	switch {
	case e.Catalog != "":
		source.Selector = kubectl.SelectCatalog(e.Catalog)
	case e.Channel != "":
		source.Channels = []string{e.Channel}
	case e.SelfCertified:
		source.Policy = "SelfCertified"
	}
	s.add(kubectl.PatchExtension(cmp.Or(e.Extension.Name, e.Extension.Package), source))
}

// replacedByOLM names the CSVs that OLM deletes once the remedy has let their successors succeed.
func (s *script) replacedByOLM() []string {
	before, after := s.Before.Namespace(s.Namespace), s.After.Namespace(s.Namespace)
	var names []string
	for _, csv := range before.CSVs {
		successor := before.Successor(&csv)
		if successor != nil && csv.Running() && after.CSV(csv.Name()) == nil && !s.deletes(csv.Name()) {
			names = append(names, csv.Name())
		}
	}
	return names
}

// deletes reports whether one of the remedy's own edits deletes a CSV.
func (s *script) deletes(csv string) bool {
	return slices.ContainsFunc(s.Edits, func(edit advice.Edit) bool {
		switch e := edit.(type) {
		case advice.DeleteCSV:
			return e.CSV.Name() == csv
		case advice.StartAgain:
			return slices.Contains(e.CSVs, csv)
		case advice.Unsubscribe:
			return slices.Contains(e.CSVs, csv)
		}
		return false
	})
}

// wake annotates a Subscription, because neither a CSV nor a CatalogSource that goes away sets off a resolution.
func (s *script) wake() {
	before, after := s.Before.Namespace(s.Namespace), s.After.Namespace(s.Namespace)
	i := slices.IndexFunc(after.Subscriptions, func(sub lifecycle.Subscription) bool { return !sub.Typed })
	if i < 0 {
		return
	}
	s.awaitReplacement()
	s.unlinkUpgraded()
	gone := func(csv lifecycle.CSV) bool { return after.CSV(csv.Name()) == nil }
	sleeps := slices.ContainsFunc(before.CSVs, gone) || slices.ContainsFunc(s.Edits, func(e advice.Edit) bool {
		switch e.(type) {
		case advice.Wake, advice.DeleteCatalog, advice.RepairCatalog, advice.CreateCatalog, advice.RetryUnpack, advice.DeletePlan, advice.DeleteGroups:
			return true
		}
		return false
	})
	if sleeps {
		s.add(kubectl.Wake(s.Namespace, after.Subscriptions[i].ObjectName()))
	}
}

// awaitReplacement waits until OLM has deleted the old CSVs. Where another namespace has one of the same name, a copy takes its place.
func (s *script) awaitReplacement() {
	var gone []string
	for _, name := range s.replacedByOLM() {
		if _, copied := s.After.CopiedFrom(s.After.Namespace(s.Namespace), name); copied {
			s.add(kubectl.WaitUntilOriginalGone(s.Namespace, name))
		} else {
			gone = append(gone, name)
		}
	}
	if len(gone) > 0 {
		s.add(kubectl.WaitUntilGone(s.Namespace, csvObjects(gone...)...))
	}
}

func (s *script) awaitCSV(name string) {
	s.add(kubectl.Command(s.Namespace, "wait", csvObjects(name)[0].String(), "--for=create", "--timeout=10m"))
}

func (s *script) removeReplaces(csv string) {
	s.add(kubectl.Merge(s.Namespace, csvObjects(csv)[0], `{"spec":{"replaces":null}}`))
}

// unlinked names the CSVs that lose their spec.replaces after the other edits: those that are installed afresh, or those that stay.
func (s *script) unlinked(afresh bool) []string {
	var names []string
	for _, edit := range s.Edits {
		if e, ok := edit.(advice.RemoveReplaces); ok && e.Afterwards && s.deletes(e.CSV) == afresh {
			names = append(names, e.CSV)
		}
	}
	return names
}

// unlinkUpgraded waits for the real predecessor to go first, since that would be left in Replacing with no successor.
func (s *script) unlinkUpgraded() {
	for _, name := range s.unlinked(false) {
		if csv := s.Before.Namespace(s.Namespace).CSV(name); csv != nil && !slices.Contains(s.replacedByOLM(), csv.Replaces) && !s.deletes(csv.Replaces) {
			s.add(kubectl.WaitUntilOriginalGone(s.Namespace, csv.Replaces))
		}
		s.removeReplaces(name)
	}
}

func (s *script) unlinkReinstalled() {
	for _, name := range s.unlinked(true) {
		s.awaitCSV(name)
		s.removeReplaces(name)
	}
}

// approve brings an operator back that the remedy has taken away, or that it has pinned.
func (s *script) approve() {
	if sub := s.awaited; sub != nil && !sub.Typed && s.After.Namespace(s.Namespace).Manual() {
		s.add(kubectl.Approve(s.Namespace, sub.ObjectName(), sub.StartingCSV)...)
	}
}
