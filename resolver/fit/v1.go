package fit

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/cluster/reason"
)

// The codes of the reasons that only OLM v1 has.
const (
	apiServiceCode cluster.Code = "api-service"
	noV1Code       cluster.Code = "olm-v1-unsupported"
	WebhookCode    cluster.Code = "webhook"
)

// RefusalsV1 lists why OLM v1, with its default gates, will not install a bundle that it has chosen.
// On OpenShift it judges v1 as that release has it. The cluster may be nil.
func RefusalsV1(b *catalog.Bundle, on *cluster.Cluster) []cluster.Reason {
	var reasons []cluster.Reason
	refuse := func(code cluster.Code, detail reason.Detail) {
		reasons = append(reasons, cluster.Reason{Code: code, Message: detail.String(), Detail: detail})
	}
	if on.Lacks(cluster.OLMV1) {
		refuse(noV1Code, reason.Detail{Kind: reason.NoV1, Wants: cluster.OLMV1.Since()})
	}
	if b.CSV == nil {
		return reasons
	}
	if b.CSV.OwnsAPIService {
		refuse(apiServiceCode, reason.Detail{Kind: reason.APIServiceUnderV1})
	}
	const allNamespaces = string(v1alpha1.InstallModeTypeAllNamespaces)
	if b.CSV.InstallModes != nil && !slices.Contains(b.CSV.InstallModes, allNamespaces) {
		refuse(cluster.InstallMode, reason.Detail{Kind: reason.ModeUnderV1})
	}
	if len(b.CSV.Webhooks) > 0 && RefusesWebhooksV1(on) {
		refuse(WebhookCode, reason.Detail{Kind: reason.WebhookUnderV1, Wants: cluster.WebhooksInV1.Since()})
	}
	otherModes := group.Filter(b.CSV.InstallModes, func(mode string) bool { return mode != allNamespaces })
	if len(otherModes) > 0 && slices.Contains(b.CSV.Webhooks, string(v1alpha1.ConversionWebhook)) {
		refuse(WebhookCode, reason.Detail{Kind: reason.ConversionUnderV1, Has: phrase.And(otherModes)})
	}
	return reasons
}

// RefusesWebhooksV1 reports whether the cluster's OLM v1 refuses every bundle with a webhook.
func RefusesWebhooksV1(on *cluster.Cluster) bool { return on.Lacks(cluster.WebhooksInV1) }

// MayRefuseV1 reports whether the cluster's OLM v1 refuses webhooks, and the catalog does not say
// whether the bundle has any.
func MayRefuseV1(b *catalog.Bundle, on *cluster.Cluster) bool {
	return RefusesWebhooksV1(on) && (b.CSV == nil || b.CSV.Webhooks == nil)
}
