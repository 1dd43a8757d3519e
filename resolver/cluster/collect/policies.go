package collect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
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
}

// A policy is the outermost object around a policyObject.
type policy struct {
	manager     cluster.Manager
	fromCluster bool
}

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
	return s.readTemplate(v, policy{manager: manager, fromCluster: isFromCluster(v)})
}

// readTemplate reads a policy, or an object within one.
func (s *Snapshot) readTemplate(v document.Value, outer policy) error {
	api, spec := apiOf(v), v.Field("spec")
	if api.Group != policyGroup {
		s.addPolicyObject(v, outer)
		return nil
	}
	if disabled, _ := document.Decode[bool](spec.Field("disabled")); disabled || forbids(spec) {
		return nil
	}
	if api.Kind == operatorPolicyKind {
		return s.readOperatorPolicy(v, outer)
	}
	if raw := spec.Field("object-templates-raw"); !outer.fromCluster && strings.Contains(textOf(raw), v0Group+"/") {
		s.passOver(raw.Errorf("object-templates-raw, which only ACM can expand"))
	}
	for _, field := range []string{"policy-templates", "object-templates"} {
		templates, err := spec.Field(field).Items()
		if err != nil {
			return err
		}
		for _, template := range slices.DeleteFunc(slices.Clone(templates), forbids) {
			if err := s.readTemplate(template.Field("objectDefinition"), outer); err != nil {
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
	s.policyObjects = append(s.policyObjects, policyObject{manifest, outer})
}

type operatorPolicySpec struct {
	RemediationAction string   `json:"remediationAction"`
	UpgradeApproval   string   `json:"upgradeApproval"`
	Versions          []string `json:"versions"`
}

// readOperatorPolicy keeps the Subscription and the OperatorGroup that ACM would make.
func (s *Snapshot) readOperatorPolicy(v document.Value, outer policy) error {
	spec, err := document.Decode[operatorPolicySpec](v.Field("spec"))
	if err != nil {
		return err
	}
	sub, operatorGroup := v.Field("spec").Field("subscription"), v.Field("spec").Field("operatorGroup")
	if !sub.IsObject() {
		return unreadable{v.Errorf("an OperatorPolicy has no subscription")}
	}
	namespace := cmp.Or(textOf(sub.Field("namespace")), textOf(operatorGroup.Field("namespace")))
	if namespace == "" && !outer.fromCluster {
		s.gapf("%s:%d: the OperatorPolicy leaves the namespace to ACM, so its Subscription has none", v.File, v.Line)
	}
	if len(spec.Versions) > 0 && !outer.fromCluster {
		s.gapf("%s:%d: the OperatorPolicy approves only the versions that it lists, and olmsim does not keep to that list", v.File, v.Line)
	}
	// A Policy around it may set the remediation, so only an explicit "inform" counts.
	approval := cluster.Manual
	if spec.UpgradeApproval == "Automatic" && len(spec.Versions) == 0 && !strings.EqualFold(spec.RemediationAction, "inform") {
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
		v, meta := object.manifest, object.manifest.Field("metadata")
		id := objectID{apiOf(v).Kind, key{textOf(meta.Field("namespace")), textOf(meta.Field("name"))}}
		s.policyOf[id] = cmp.Or(s.policyOf[id], object.policy.manager)
		if object.policy.fromCluster && clusterWasRead {
			continue
		}
		if hasTemplate(v) {
			s.passOver(v.Errorf("the %s %s, whose template only ACM can expand", id.kind, id.key.name))
			continue
		}
		_, err := s.readObject(v, catalog.API{})
		if _, isPartial := errors.AsType[unreadable](err); isPartial {
			s.passOver(err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// hasTemplate looks for {{ }} outside a Subscription's config, which does not bear on a profile.
func hasTemplate(v document.Value) bool {
	spec := v.Field("spec").Without(func(field document.Value) bool { return field.Key == "config" })
	meta := v.Field("metadata")
	return bytes.Contains(slices.Concat(spec.JSON(), meta.Field("name").JSON(), meta.Field("namespace").JSON()), []byte("{{"))
}
