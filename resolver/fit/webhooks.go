package fit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmsim/olmsim/internal/group"
)

func (in *installation) checkWebhooks() {
	seen := map[string]bool{}
	for _, located := range in.CSV.Webhooks {
		webhook, at := located.Value, inCSV(located)

		// OLM v1 wants a name to be unique only among the webhooks of one type.
		key := webhook.GenerateName
		if !in.generation.CreatesCSVs() {
			key += " " + string(webhook.Type)
		}
		if seen[key] {
			in.refuse(CSVFails, at.child("generateName"), "%q is used twice", webhook.GenerateName)
			in.markOmission(webhook.GenerateName == "")
		}
		seen[key] = true

		if in.CSV.hasDeployment(webhook.DeploymentName) {
			in.checkServiceName(webhook, at)
		} else {
			in.refuse(CSVFails, at.child("deploymentName"), "the CSV has no Deployment %q", webhook.DeploymentName)
			in.markOmission(len(in.CSV.Deployments) == 0)
		}
		in.checkRequiredFields(webhook, at)
		in.checkEndpoint(webhook, at)
		in.checkWebhookRules(webhook.Rules, at)
		switch webhook.Type {
		case v1alpha1.ConversionWebhook:
			in.checkConversion(webhook, at)
		case v1alpha1.ValidatingAdmissionWebhook, v1alpha1.MutatingAdmissionWebhook:
			in.checkAdmission(webhook, at)
		default:
			if in.generation.CreatesCSVs() {
				in.refuse(PlanFails, at.child("type"), "%q is no type of webhook", webhook.Type)
			}
		}
	}
}

// checkServiceName checks the Service that OLM v0 names after the Deployment. OLM v1 shortens that name.
func (in *installation) checkServiceName(webhook v1alpha1.WebhookDescription, at place) {
	const suffix = "-service"
	if most := validation.DNS1035LabelMaxLength - len(suffix); in.generation.CreatesCSVs() && len(webhook.DeploymentName) > most {
		in.refuse(CSVFails, at.child("deploymentName"), "has more than %d characters, so OLM cannot name a Service after it", most)
	}
}

// checkRequiredFields has those that the CSV's own schema requires of every type of webhook.
func (in *installation) checkRequiredFields(webhook v1alpha1.WebhookDescription, at place) {
	if !in.generation.CreatesCSVs() && webhook.Type == v1alpha1.ConversionWebhook {
		return
	}
	if webhook.SideEffects == nil {
		in.refuseOmission(PlanFails, at.child("sideEffects"), "is required")
	}
	if len(webhook.AdmissionReviewVersions) == 0 {
		in.refuseOmission(PlanFails, at.child("admissionReviewVersions"), "is required")
	}
}

// checkWebhookRules refuses what OLM refuses, in order to keep a webhook from locking OLM itself out.
func (in *installation) checkWebhookRules(rules []admissionv1.RuleWithOperations, at place) {
	// OLM looks for the kinds here, although a rule lists resources.
	configurations := []string{"*", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"}
	for i, rule := range rules {
		at := at.child(fmt.Sprintf("rules[%d]", i))
		namesConfigurations := slices.ContainsFunc(rule.Resources, func(r string) bool { return slices.Contains(configurations, r) })
		switch {
		case slices.Contains(rule.APIGroups, "*"):
			in.refuse(CSVFails, at.child("apiGroups"), `a webhook may not name every API group, "*"`)
		case slices.Contains(rule.APIGroups, v1alpha1.GroupName):
			in.refuse(CSVFails, at.child("apiGroups"), "a webhook may not name OLM's own group, %s", v1alpha1.GroupName)
		case slices.Contains(rule.APIGroups, admissionv1.GroupName) && namesConfigurations:
			in.refuse(CSVFails, at.child("resources"), "a webhook may not name webhook configurations")
		}
	}
}

// checkAdmission has what the API server demands of the configuration that OLM makes for the webhook.
func (in *installation) checkAdmission(webhook v1alpha1.WebhookDescription, at place) {
	name := webhook.GenerateName
	complaints := validation.IsDNS1123Subdomain(name)
	if strings.Count(name, ".") < 2 {
		complaints = append(complaints, "a webhook needs a domain with at least three parts")
	}
	if in.generation.CreatesCSVs() { // OLM v0 also makes it the value of a label.
		complaints = append(complaints, validation.IsValidLabelValue(name)...)
	}
	in.refuseName(CSVFails, at.child("generateName"), name, complaints)

	refuseOther(in, CSVFails, at.child("sideEffects"), webhook.SideEffects,
		admissionv1.SideEffectClassNone, admissionv1.SideEffectClassNoneOnDryRun)
	refuseOther(in, CSVFails, at.child("failurePolicy"), webhook.FailurePolicy, admissionv1.Fail, admissionv1.Ignore)
	refuseOther(in, CSVFails, at.child("matchPolicy"), webhook.MatchPolicy, admissionv1.Exact, admissionv1.Equivalent)
	if webhook.Type == v1alpha1.MutatingAdmissionWebhook {
		refuseOther(in, CSVFails, at.child("reinvocationPolicy"), webhook.ReinvocationPolicy,
			admissionv1.NeverReinvocationPolicy, admissionv1.IfNeededReinvocationPolicy)
	}
	selector := field.NewPath("objectSelector")
	in.refuseFields(CSVFails, at, metavalidation.ValidateLabelSelector(webhook.ObjectSelector, metavalidation.LabelSelectorValidationOptions{}, selector))
	for i, rule := range webhook.Rules {
		in.checkAdmissionRule(rule, at.child(fmt.Sprintf("rules[%d]", i)))
	}
	if timeout := webhook.TimeoutSeconds; timeout != nil && (*timeout < 1 || *timeout > 30) {
		in.refuse(CSVFails, at.child("timeoutSeconds"), "is %d, expected 1 to 30", *timeout)
	}
}

func (in *installation) checkAdmissionRule(rule admissionv1.RuleWithOperations, at place) {
	operations := group.Map(rule.Operations, func(o admissionv1.OperationType) string { return string(o) })
	for _, list := range []struct {
		name   string
		values []string
	}{{"operations", operations}, {"apiGroups", rule.APIGroups}, {"apiVersions", rule.APIVersions}, {"resources", rule.Resources}} {
		// Among resources, "*" leaves out subresources, which may stand beside it.
		if len(list.values) == 0 {
			in.refuseOmission(CSVFails, at.child(list.name), "is required")
		} else if list.name != "resources" && len(list.values) > 1 && slices.Contains(list.values, "*") {
			in.refuse(CSVFails, at.child(list.name), `may have nothing beside "*"`)
		}
	}
	for _, operation := range rule.Operations {
		refuseOther(in, CSVFails, at.child("operations"), &operation,
			admissionv1.OperationAll, admissionv1.Create, admissionv1.Update, admissionv1.Delete, admissionv1.Connect)
	}
	refuseOther(in, CSVFails, at.child("scope"), rule.Scope, admissionv1.AllScopes, admissionv1.ClusterScope, admissionv1.NamespacedScope)
}

// checkEndpoint has what the API server demands of the way to a webhook of any type.
func (in *installation) checkEndpoint(webhook v1alpha1.WebhookDescription, at place) {
	if webhook.ContainerPort != 0 { // The default is 443.
		in.checkPort(PlanFails, at.child("containerPort"), webhook.ContainerPort)
	}
	if port := webhook.TargetPort; port != nil && port.IntVal != 0 {
		in.checkPort(CSVFails, at.child("targetPort"), port.IntVal)
	}
	if path := webhook.WebhookPath; path != nil && *path != "" && !strings.HasPrefix(*path, "/") {
		in.refuse(CSVFails, at.child("webhookPath"), `must start with "/"`)
	}
	versions := webhook.AdmissionReviewVersions
	if len(versions) > 0 && !slices.Contains(versions, "v1") && !slices.Contains(versions, "v1beta1") {
		in.refuse(CSVFails, at.child("admissionReviewVersions"), "must have v1 or v1beta1")
	}
}

func (in *installation) checkConversion(webhook v1alpha1.WebhookDescription, at place) {
	var others []string
	for _, mode := range in.CSV.InstallModes.Value {
		if mode.Supported && mode.Type != v1alpha1.InstallModeTypeAllNamespaces {
			others = append(others, string(mode.Type))
		}
	}
	if len(others) > 0 {
		in.refuse(CSVFails, at, "a conversion webhook needs the install mode AllNamespaces and no other, and the CSV supports %s",
			strings.Join(others, ", "))
	}

	at = at.child("conversionCRDs")
	if len(webhook.ConversionCRDs) == 0 && in.generation.CreatesCSVs() {
		in.refuseOmission(CSVFails, at, "is required")
	}
	for _, name := range webhook.ConversionCRDs {
		owned := slices.ContainsFunc(in.CSV.OwnedCRDs, func(d Located[CRDReference]) bool { return d.Value.Name == name })
		switch definition := in.CRD(name); {
		case !owned:
			in.refuse(CSVFails, at, "the CSV does not own the CRD %s", name)
			in.markOmission(len(in.CSV.OwnedCRDs) == 0)
		case definition != nil && definition.Definition.Spec.PreserveUnknownFields:
			in.refuse(CSVFails, at, "the CRD %s has preserveUnknownFields, which rules out conversion", name)
		}
	}
}
