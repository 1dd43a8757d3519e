package collect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// The kinds of Red Hat Advanced Cluster Management (ACM) that ask for objects. A Policy wraps the other two.
const (
	policyGroup             = "policy.open-cluster-management.io"
	policyKind              = "Policy"
	configurationPolicyKind = "ConfigurationPolicy"
	operatorPolicyKind      = "OperatorPolicy"
)

// A policyObject is the manifest of an object that a policy asks for.
type policyObject struct {
	manifest document.Value
	policy   policy
	// gap, if set, says why the manifest could not be read. That may then be any part of the policy.
	gap error
}

// A policy is what the objects around a policyObject say of it.
type policy struct {
	manager     cluster.Manager
	fromCluster bool
	// remediation is the remediationAction that counts, in lower case. It is empty where none is given.
	remediation string
}

// within returns what holds inside the spec of a policy. The outermost remediationAction counts, unless one within is informonly.
func (p policy) within(spec document.Value) policy {
	if own := strings.ToLower(textOf(spec.Field("remediationAction"))); p.remediation == "" || own == "informonly" {
		p.remediation = own
	}
	return p
}

// informs reports whether the policy surely changes nothing. Whatever wraps a manifest may yet set an action that it lacks.
func (p policy) informs() bool { return strings.HasPrefix(p.remediation, "inform") }

type objectID struct {
	kind string
	key  key
}

func (s *Snapshot) readPolicy(v document.Value) error {
	meta := v.Field("metadata")
	manager := cluster.Manager{
		Tool:      cluster.ACM,
		Kind:      textOf(v.Field("kind")),
		Namespace: textOf(meta.Field("namespace")),
		Name:      textOf(meta.Field("name")),
	}
	return s.readPart(v, policy{manager: manager, fromCluster: isFromCluster(v)})
}

// readPart is readTemplate for what may not be readable: any field of a policy can hold a template, even in place of a list or an object.
func (s *Snapshot) readPart(v document.Value, outer policy) error {
	err := s.readTemplate(v, outer)
	if err != nil && (outer.fromCluster || isTemplate(v)) {
		s.policyObjects = append(s.policyObjects, policyObject{manifest: v.Detached(), policy: outer, gap: err})
		return nil
	}
	return err
}

// asksForOperator reports whether an object is of a kind that installs one, or a template that names such a kind.
func asksForOperator(v document.Value) bool {
	if v.IsText() {
		return namesSubscription.Match(v.JSON())
	}
	return slices.Contains([]string{subscriptionKind, extensionKind, operatorPolicyKind}, apiOf(v).Kind)
}

// isTemplate reports whether {{ }} is anywhere in a value.
func isTemplate(v document.Value) bool { return bytes.Contains(v.JSON(), []byte("{{")) }

// readTemplate reads a policy, or an object within one.
func (s *Snapshot) readTemplate(v document.Value, outer policy) error {
	api, spec := apiOf(v), v.Field("spec")
	if v.IsText() && isTemplate(v) {
		return v.Errorf("an objectDefinition, whose template only ACM can expand")
	}
	if api.Group != policyGroup {
		s.addPolicyObject(v, outer)
		return nil
	}
	if disabled, _ := document.Decode[bool](spec.Field("disabled")); disabled || forbids(spec) {
		return nil
	}
	outer = outer.within(spec)
	if api.Kind == operatorPolicyKind {
		// That is where a change must be made, and it has fields of its own.
		outer.manager.Kind, outer.manager.Name = operatorPolicyKind, textOf(v.Field("metadata").Field("name"))
		return s.readOperatorPolicy(v, outer)
	}
	if raw := spec.Field("object-templates-raw"); !outer.fromCluster && strings.Contains(textOf(raw), v0Group+"/") {
		s.passOverTemplate(raw, namesSubscription.MatchString(textOf(raw)), raw.Errorf("object-templates-raw, which only ACM can expand"))
	}
	for _, field := range []string{"policy-templates", "object-templates"} {
		templates, err := spec.Field(field).Items()
		if err != nil {
			return err
		}
		for _, template := range slices.DeleteFunc(slices.Clone(templates), forbids) {
			if err := s.readPart(template.Field("objectDefinition"), outer); err != nil {
				return err
			}
		}
	}
	return nil
}

func forbids(v document.Value) bool {
	return strings.EqualFold(textOf(v.Field("complianceType")), "mustnothave")
}

// addPolicyObject keeps an object that people create. A policy also names others, or gives a status
// alone, in order to test that an operator is healthy.
func (s *Snapshot) addPolicyObject(v document.Value, outer policy) {
	k, known := findKind(objectKinds, apiOf(v))
	isUnnamed := textOf(v.Field("metadata").Field("name")) == ""
	isOnlyATest := v.Field("spec").IsNull() && !v.Field("status").IsNull()
	if !known || !k.declared || isUnnamed || isOnlyATest {
		return
	}
	manifest := v.Without(func(field document.Value) bool { return field.Key == "status" })
	s.policyObjects = append(s.policyObjects, policyObject{manifest: manifest, policy: outer})
}

// readOperatorPolicy keeps the Subscription and the OperatorGroup that ACM would make.
func (s *Snapshot) readOperatorPolicy(v document.Value, outer policy) error {
	versions, err := v.Field("spec").Field("versions").Items()
	listsVersions := len(versions) > 0 || err != nil // It may be a template.
	sub, operatorGroup := v.Field("spec").Field("subscription"), v.Field("spec").Field("operatorGroup")
	if !sub.IsObject() && isTemplate(v) {
		return v.Errorf("the subscription of an OperatorPolicy, whose template only ACM can expand")
	}
	if !sub.IsObject() {
		return unreadable{v.Errorf("an OperatorPolicy has no subscription")}
	}
	namespace := cmp.Or(textOf(sub.Field("namespace")), textOf(operatorGroup.Field("namespace")))
	if namespace == "" && !outer.fromCluster {
		s.gapf("%s:%d: the OperatorPolicy leaves the namespace to ACM, so its Subscription has none", v.File, v.Line)
	}
	if listsVersions && !outer.fromCluster {
		s.gapf("%s:%d: the OperatorPolicy approves only the versions that it lists, and olmsim does not keep to that list", v.File, v.Line)
	}
	upgradeApproval := v.Field("spec").Field("upgradeApproval")
	if isTemplate(upgradeApproval) && !outer.fromCluster {
		s.passOverTemplate(v, false, upgradeApproval.Errorf("the upgradeApproval of an OperatorPolicy, whose template only ACM can expand"))
	}
	// One that is not known counts as Automatic, so that nothing relies on upgrades being held.
	approval := cluster.Manual
	if (textOf(upgradeApproval) == "Automatic" || isTemplate(upgradeApproval)) && !listsVersions && !outer.informs() {
		approval = cluster.Automatic
	}
	wanted, err := document.Decode[subscriptionSpec](sub)
	if err != nil {
		return err
	}
	wanted.Approval = approval
	specJSON, _ := json.Marshal(wanted)
	s.addPolicyObject(manifestAt(sub, subscriptionKind, key{namespace, wanted.Package}, specJSON), outer)
	if operatorGroup.IsObject() {
		name := textOf(operatorGroup.Field("name"))
		s.addPolicyObject(manifestAt(operatorGroup, operatorGroupKind, key{namespace, name}, operatorGroup.JSON()), outer)
	} else if isTemplate(operatorGroup) && !outer.fromCluster {
		s.passOverTemplate(v, false, operatorGroup.Errorf("the operatorGroup of an OperatorPolicy, whose template only ACM can expand"))
	}
	return nil
}

// manifestAt makes the manifest of one of OLM's objects, as if it stood where a value does.
func manifestAt(place document.Value, kind string, k key, spec json.RawMessage) document.Value {
	text, _ := json.Marshal(struct {
		APIVersion string          `json:"apiVersion"`
		Kind       string          `json:"kind"`
		Metadata   reference       `json:"metadata"`
		Spec       json.RawMessage `json:"spec"`
	}{v0Group + "/v1alpha1", kind, reference{Name: k.name, Namespace: k.namespace}, spec})
	return document.Of(place.File, place.Line, text)
}

// mergePolicyObjects records which policy manages each object, and reads the objects as manifests.
// Where the policies and the Subscriptions both come from a cluster, what exists has been read already.
func (s *Snapshot) mergePolicyObjects() error {
	clusterWasRead := s.live || s.dumpsHave(subscriptionKind)
	s.policyOf = map[objectID]cluster.Manager{}
	for _, object := range s.policyObjects {
		if object.gap == nil {
			s.noteManager(object)
		}
		if object.policy.fromCluster && clusterWasRead {
			continue
		}
		err := object.gap
		if err == nil {
			err = s.readPolicyObject(object.manifest)
		}
		if _, isPartial := errors.AsType[unreadable](err); isPartial || object.gap != nil || err != nil && isTemplate(object.manifest) {
			s.passOverTemplate(object.manifest, asksForOperator(object.manifest), err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// passOverTemplate records a part of a policy that was not read. It is decisive only where that leaves out a whole operator.
func (s *Snapshot) passOverTemplate(at document.Value, hidesOperator bool, err error) {
	if !hidesOperator {
		s.passOver(unread.Minor, at.File, err)
		return
	}
	s.incomplete = true
	s.passOverInDoubt(mayAddOperators, at.File, err)
}

func idOf(manifest document.Value) objectID {
	meta := manifest.Field("metadata")
	return objectID{apiOf(manifest).Kind, key{textOf(meta.Field("namespace")), textOf(meta.Field("name"))}}
}

// noteManager records no manager for an object that policies only inform of.
func (s *Snapshot) noteManager(object policyObject) {
	id, manager := idOf(object.manifest), object.policy.manager
	if object.policy.informs() {
		manager = cluster.Manager{}
	}
	s.policyOf[id] = cmp.Or(s.policyOf[id], manager)
}

// optionalFields are those without which an object of some kind still says something true.
// Of the other fields of these kinds, only a Subscription's package bears on a profile.
var optionalFields = map[string][]string{
	subscriptionKind:  {"channel", "source", "sourceNamespace", "startingCSV", "installPlanApproval"},
	catalogSourceKind: {"image", "priority"},
}

// readPolicyObject reads a manifest as far as its templates allow.
func (s *Snapshot) readPolicyObject(v document.Value) error {
	id, spec := idOf(v), v.Field("spec")
	isUnknown := spec.IsText() || strings.Contains(id.key.namespace+id.key.name, "{{")
	var unknown []string
	for _, field := range group.Filter(spec.Fields(), isTemplate) {
		switch optional := optionalFields[id.kind]; {
		case slices.Contains(optional, field.Key):
			unknown = append(unknown, field.Key)
		case optional == nil || field.Key == "name":
			isUnknown = true
		}
	}
	if isUnknown {
		return unreadable{v.Errorf("the %s %s, whose template only ACM can expand", id.kind, id.key.name)}
	}
	if len(unknown) > 0 {
		s.passOverTemplate(v, false, v.Errorf("the %s of the %s %s, whose template only ACM can expand", phrase.And(unknown), id.kind, id.key.name))
		known := spec.Without(func(field document.Value) bool { return slices.Contains(unknown, field.Key) })
		v = manifestAt(v, id.kind, id.key, known.JSON())
	}
	_, err := s.readObject(v, catalog.API{})
	return err
}
