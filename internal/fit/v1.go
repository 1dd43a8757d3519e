package fit

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/reason"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// apiServiceCode is the code for a bundle that owns an APIService.
const apiServiceCode cluster.Code = "api-service"

// RefusalsV1 lists why OLM v1, with its default gates, will not install a bundle that it has chosen.
// The cluster may be nil.
func RefusalsV1(b *catalog.Bundle, _ *cluster.Cluster) []cluster.Reason {
	if b.CSV == nil {
		return nil
	}
	var reasons []cluster.Reason
	refuse := func(code cluster.Code, kind reason.Kind) {
		detail := reason.Detail{Kind: kind}
		reasons = append(reasons, cluster.Reason{Code: code, Message: detail.String(), Detail: detail})
	}
	if b.CSV.OwnsAPIService {
		refuse(apiServiceCode, reason.APIServiceUnderV1)
	}
	if b.CSV.InstallModes != nil && !slices.Contains(b.CSV.InstallModes, "AllNamespaces") {
		refuse(cluster.InstallMode, reason.ModeUnderV1)
	}
	return reasons
}
