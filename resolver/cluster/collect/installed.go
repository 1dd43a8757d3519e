package collect

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/cluster"
)

type csv struct {
	Object
	Spec   csvSpec `json:"spec"`
	Status struct {
		csvState
		// Conditions are the CSV's recent states, the oldest first.
		Conditions   []csvState                 `json:"conditions"`
		Requirements []cluster.UnmetRequirement `json:"requirementStatus"`
	} `json:"status"`
}

type csvSpec struct {
	Version        document.Text             `json:"version"`
	Replaces       string                    `json:"replaces"`
	MinKubeVersion document.Text             `json:"minKubeVersion"`
	NativeAPIs     []metav1.GroupVersionKind `json:"nativeAPIs"`
	CRDs           apiDescriptions           `json:"customresourcedefinitions"`
	APIServices    apiDescriptions           `json:"apiservicedefinitions"`
	InstallModes   []v1alpha1.InstallMode    `json:"installModes"`
	Webhooks       []struct {
		Type v1alpha1.WebhookAdmissionType `json:"type"`
		CRDs []string                      `json:"conversionCRDs"`
	} `json:"webhookdefinitions"`
	Install struct {
		Spec struct {
			Deployments []struct {
				Name string `json:"name"`
			} `json:"deployments"`
		} `json:"spec"`
	} `json:"install"`
}

type csvState struct {
	Phase   v1alpha1.ClusterServiceVersionPhase `json:"phase"`
	Reason  string                              `json:"reason"`
	Message string                              `json:"message"`
}

func (c csv) succeeded() bool { return c.Status.Phase == v1alpha1.CSVPhaseSucceeded }

// readCSV keeps only the name of a copied CSV, since a cluster can have many thousands.
func (s *Snapshot) readCSV(v document.Value) error {
	meta := v.Field("metadata")
	copiedFrom := meta.Field("labels").Field(v1alpha1.CopiedLabelKey)
	isCopy := !copiedFrom.IsNull() || textOf(v.Field("status").Field("reason")) == string(v1alpha1.CSVReasonCopied)
	if !isCopy {
		return read(v, &s.csvs)
	}
	if s.copies == nil {
		s.copies = map[key]string{}
	}
	copied := key{textOf(meta.Field("namespace")), textOf(meta.Field("name"))}
	s.copies[copied] = cmp.Or(textOf(copiedFrom), textOf(meta.Field("annotations").Field("olm.operatorNamespace")))
	return nil
}

// addCopiedCSVs adds the copies that can stand in the way of an install, and that the rest of the
// profile does not imply.
func (s *Snapshot) addCopiedCSVs(p *cluster.Profile) {
	subscribedTo := s.packagesOfNamedCSVs()
	hasGroup := s.operatorGroups.namespaces()
	for _, copied := range slices.SortedFunc(maps.Keys(s.copies), key.compare) {
		from := s.copies[copied]
		_, isNamed := subscribedTo[copied]
		hasOriginal := s.csvs.has(key{from, copied.name})
		if !s.csvs.has(copied) && (isNamed || hasGroup[copied.namespace] && !hasOriginal) {
			p.CopiedCSVs = append(p.CopiedCSVs, cluster.CopiedCSV{Bundle: copied.name, Namespace: copied.namespace, From: from})
		}
	}
}

// packagesOfNamedCSVs returns the package of each CSV that a Subscription names in its status.
func (s *Snapshot) packagesOfNamedCSVs() map[key]string {
	packages := map[key]string{}
	for _, sub := range s.subscriptions.sorted() {
		for _, named := range sub.namedCSVs() {
			packages[named] = sub.Spec.Package
		}
	}
	return packages
}

func (s *Snapshot) addInstalled(p *cluster.Profile) error {
	named := s.packagesOfNamedCSVs()
	// OLM infers a package only for the CSV that a Subscription names. The CSV which that one
	// replaces is of the same package, and shows that an upgrade is stuck.
	inferred := maps.Clone(named)
	for _, c := range s.csvs.sorted() {
		if pkg := named[c.Metadata.key()]; pkg != "" {
			inferred[key{c.Metadata.Namespace, c.Spec.Replaces}] = pkg
		}
	}
	subscribed := map[key]bool{}
	for _, sub := range s.subscriptions {
		subscribed[key{sub.Metadata.Namespace, sub.Spec.Package}] = true
	}
	owned := s.ownedObjects()
	for _, c := range s.csvs.sorted() {
		k := c.Metadata.key()
		entry, err := s.installedEntry(c)
		if err != nil {
			return err
		}
		entry.Package = cmp.Or(entry.Package, inferred[k])
		entry.Owns = owned[k]
		entry.Orphan = named[k] == "" && subscribed[key{k.namespace, entry.Package}]
		s.check(c.Object, cluster.Profile{Installed: []cluster.Installed{entry}})
		p.Installed = append(p.Installed, entry)
	}
	s.addTableCSVs(p)
	if len(p.Installed) > 0 && len(s.subscriptions) == 0 && !s.live {
		s.gapf("no Subscription was among the dumps, so every CSV counts as one that no subscription refers to")
	}
	s.addUnreadCSVs(p)
	return nil
}

// addUnreadCSVs adds the CSVs that are known only from the status of their Subscription.
func (s *Snapshot) addUnreadCSVs(p *cluster.Profile) {
	added := map[key]bool{}
	for _, entry := range p.Installed {
		added[key{entry.Namespace, entry.Bundle}] = true
	}
	for _, sub := range s.subscriptions.sorted() {
		k := key{sub.Metadata.Namespace, sub.status().InstalledCSV}
		_, isCopy := s.copies[k]
		isGone := p.Listed(csvKind, k.namespace) || sub.lostItsCSV()
		if k.name == "" || added[k] || isCopy || isGone {
			continue
		}
		added[k] = true
		p.Installed = append(p.Installed, cluster.Installed{Bundle: k.name, Namespace: k.namespace, Package: sub.Spec.Package})
		s.gapf("the CSV %s of namespace %s was not read: it is taken from its Subscription, which does not tell whether it runs", k.name, k.namespace)
	}
}

func (s *Snapshot) installedEntry(c csv) (cluster.Installed, error) {
	entry := cluster.Installed{
		Bundle:         c.Metadata.Name,
		Namespace:      c.Metadata.Namespace,
		Version:        strings.TrimPrefix(string(c.Spec.Version), "v"),
		Status:         cluster.Status{Phase: c.Status.Phase},
		MinKubeVersion: string(c.Spec.MinKubeVersion),
		NotUpgradeable: s.notUpgradeable(c.Metadata.key()),
	}
	for _, gvk := range c.Spec.NativeAPIs {
		entry.NativeAPIs = append(entry.NativeAPIs, catalog.API(gvk))
	}
	for _, mode := range c.Spec.InstallModes {
		if mode.Supported {
			entry.InstallModes = append(entry.InstallModes, string(mode.Type))
		}
	}
	for _, webhook := range c.Spec.Webhooks {
		if webhook.Type == v1alpha1.ConversionWebhook {
			entry.Converts = sortedSet(append(entry.Converts, webhook.CRDs...))
		}
	}
	properties, err := c.properties()
	if err != nil {
		return entry, c.errorf("the operatorframework.io/properties annotation of the CSV %s does not parse: %v", entry.Bundle, err)
	}
	setProperties(&entry, properties)
	entry.Version = cmp.Or(entry.Version, "0.0.0") // as OLM reads a CSV without one
	if !c.succeeded() {
		s.setEvidence(&entry, c)
	}
	if _, copied := s.copies[key{c.Metadata.Namespace, c.Spec.Replaces}]; copied {
		entry.Replaces = c.Spec.Replaces
	}
	return entry, nil
}

// setEvidence adds what tells why a CSV has not succeeded, and what a remedy has to name.
func (s *Snapshot) setEvidence(entry *cluster.Installed, c csv) {
	entry.Reason = c.Status.Reason
	entry.Message = c.Status.Message
	entry.Replaces = c.Spec.Replaces
	for _, requirement := range c.Status.Requirements {
		if requirement.Status != v1alpha1.RequirementStatusReasonPresent {
			requirement.JustCreated = s.justCreated(c, requirement)
			entry.Unmet = append(entry.Unmet, requirement)
		}
	}
	for _, state := range append(slices.Clone(c.Status.Conditions), c.Status.csvState) {
		switch state.Phase {
		case v1alpha1.CSVPhaseSucceeded:
			entry.LastFailure = nil
		case v1alpha1.CSVPhaseFailed:
			entry.LastFailure = &cluster.Condition{Reason: state.Reason, Message: state.Message}
		}
	}
	for _, deployment := range c.Spec.Install.Spec.Deployments {
		entry.Deployments = append(entry.Deployments, deployment.Name)
	}
	entry.ReplicaFailure = s.replicaFailure(c)
}

type operatorCondition struct {
	Object
	Spec struct {
		Overrides  []condition `json:"overrides"`
		Conditions []condition `json:"conditions"`
	} `json:"spec"`
	Status struct {
		Conditions []condition `json:"conditions"`
	} `json:"status"`
}

// notUpgradeable reads a CSV's OperatorCondition as OLM does. It returns nil if OLM may replace the CSV.
func (s *Snapshot) notUpgradeable(csv key) *cluster.NotUpgradeable {
	const upgradeable = "Upgradeable"
	object := s.operatorConditions[csv]
	if override, found := findCondition(object.Spec.Overrides, upgradeable); found {
		if override.Status == "True" {
			return nil
		}
		return &cluster.NotUpgradeable{Message: override.Message, Override: true}
	}
	// The operator writes to the spec, and OLM copies that to the status.
	c, inSpec := findCondition(object.Spec.Conditions, upgradeable)
	if !inSpec {
		var inStatus bool
		c, inStatus = findCondition(object.Status.Conditions, upgradeable)
		if inStatus && c.Status != "False" && c.ObservedGeneration != object.Metadata.Generation {
			return &cluster.NotUpgradeable{Message: "the condition Upgradeable is outdated: it is for another generation of the OperatorCondition"}
		}
	}
	if c.Status != "False" {
		return nil
	}
	return &cluster.NotUpgradeable{Message: c.Message}
}
