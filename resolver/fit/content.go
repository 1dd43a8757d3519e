package fit

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/fit/decode"
)

// checkContent judges the labels and annotations of a manifest and, for the kinds that OLM decodes, its fields.
func (in *installation) checkContent(m catalog.Manifest) {
	at := place{objectKind: m.API.Kind, name: m.Name, position: m.Position}
	content := m.JSON()
	var metadata metav1.ObjectMeta
	switch m.API.Kind {
	case "Service":
		if service, ok := decodeOrRefuse[corev1.Service](in, at, content); ok {
			metadata = service.ObjectMeta
			in.checkService(service.Spec, at.child("spec"))
		}
	case "ConfigMap":
		object, _ := decodeOrRefuse[corev1.ConfigMap](in, at, content)
		metadata = object.ObjectMeta
	case "Secret":
		object, _ := decodeOrRefuse[corev1.Secret](in, at, content)
		metadata = object.ObjectMeta
	case "ServiceAccount":
		object, _ := decodeOrRefuse[corev1.ServiceAccount](in, at, content)
		metadata = object.ObjectMeta
	case "Role", "ClusterRole":
		object, _ := decodeOrRefuse[rbacv1.ClusterRole](in, at, content)
		metadata = object.ObjectMeta
	case "RoleBinding", "ClusterRoleBinding":
		object, _ := decodeOrRefuse[rbacv1.RoleBinding](in, at, content)
		metadata = object.ObjectMeta
	default:
		object, _ := decodeOrRefuse[metav1.PartialObjectMetadata](in, at, content)
		metadata = object.ObjectMeta
	}
	in.checkMetadata(metadata, at)
}

// decodeOrRefuse returns the zero object if a field has the wrong type.
func decodeOrRefuse[T any](in *installation, at place, content []byte) (object T, ok bool) {
	if _, err := decode.Into(&object, content); err != nil {
		in.refuse(PlanFails, at, "%v", err)
		return *new(T), false
	}
	return object, true
}

func (in *installation) checkMetadata(metadata metav1.ObjectMeta, object place) {
	path := field.NewPath("metadata")
	in.refuseFields(PlanFails, object, metavalidation.ValidateLabels(metadata.Labels, path.Child("labels")))
	in.refuseFields(PlanFails, object, apivalidation.ValidateAnnotations(metadata.Annotations, path.Child("annotations")))
}

func (in *installation) checkService(spec corev1.ServiceSpec, at place) {
	needsPorts := spec.ClusterIP != corev1.ClusterIPNone && len(spec.ClusterIPs) == 0 && spec.Type != corev1.ServiceTypeExternalName
	if needsPorts && len(spec.Ports) == 0 {
		in.refuseOmission(PlanFails, at.child("ports"), "is required")
	}
	for i, port := range spec.Ports {
		at := at.child(fmt.Sprintf("ports[%d]", i))
		in.checkPort(PlanFails, at.child("port"), port.Port)
		if port.Name != "" {
			in.refuseName(PlanFails, at.child("name"), port.Name, validation.IsDNS1123Label(port.Name))
		} else if len(spec.Ports) > 1 {
			in.refuse(PlanFails, at.child("name"), "is required where there are several ports")
		}
	}
}

func (in *installation) checkPort(outcome Outcome, at place, port int32) {
	if len(validation.IsValidPortNum(int(port))) > 0 {
		in.refuse(outcome, at, "is %d, expected 1 to 65535", port)
	}
}
