package olmtest

import (
	"cmp"
	"fmt"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmsim/olmsim/scenarios/story"
)

// addPolicy creates a ValidatingAdmissionPolicy and its binding, both named after the namespace.
func (p *Player) addPolicy(a story.AddPolicy) {
	rule := admissionv1.Validation{
		Expression: "object.spec.template.spec.containers.all(c, has(c.resources.limits) && 'memory' in c.resources.limits)",
		Message:    "every container needs a memory limit",
	}
	if a.Image != "" {
		rule.Expression = fmt.Sprintf("object.spec.template.spec.containers.all(c, c.image != %q)", a.Image)
		rule.Message = "the image has not been cleared"
	}
	deployments := admissionv1.RuleWithOperations{
		Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
		Rule:       admissionv1.Rule{APIGroups: []string{appsv1.GroupName}, APIVersions: []string{"v1"}, Resources: []string{"deployments"}},
	}
	named := metav1.ObjectMeta{Name: a.Where()}
	check(p.t, p.Client.Create(p.t.Context(), &admissionv1.ValidatingAdmissionPolicy{
		ObjectMeta: named,
		Spec: admissionv1.ValidatingAdmissionPolicySpec{
			Validations: []admissionv1.Validation{rule},
			MatchConstraints: &admissionv1.MatchResources{
				NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: a.Where()}},
				ResourceRules:     []admissionv1.NamedRuleWithOperations{{RuleWithOperations: deployments}},
			},
		},
	}))
	check(p.t, p.Client.Create(p.t.Context(), &admissionv1.ValidatingAdmissionPolicyBinding{
		ObjectMeta: named,
		Spec:       admissionv1.ValidatingAdmissionPolicyBindingSpec{PolicyName: named.Name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny}},
	}))
	Await(p.t, "the policy is in force", func() bool { return p.refuses(a) })
}

// LiftPolicy undoes an action that has been played, and lets OLM settle.
func (p *Player) LiftPolicy(a story.AddPolicy) {
	p.delete(&admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: metav1.ObjectMeta{Name: a.Where()}})
	Await(p.t, "the policy is lifted", func() bool { return !p.refuses(a) })
	p.Settle(p.t, p.namespaces...)
}

// refuses reports whether the API server enforces the policy, which lags behind its objects.
func (p *Player) refuses(a story.AddPolicy) bool {
	labels := map[string]string{"app": "probe"}
	probe := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: a.Where(), Name: "probe"},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "probe", Image: cmp.Or(a.Image, noImage)}}},
			},
		},
	}
	err := p.Client.Create(p.t.Context(), probe, client.DryRunAll)
	return err != nil && strings.Contains(err.Error(), "ValidatingAdmissionPolicy")
}
