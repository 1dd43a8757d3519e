package cluster

import (
	"context"

	"github.com/olmsim/olmsim/catalog"
)

// Resource is a custom resource. It is never written to a profile's file.
type Resource struct {
	API             catalog.API
	Namespace, Name string
	JSON            []byte
}

// Resources is what is at hand of a cluster's custom resources.
type Resources struct {
	// Dumped has those that were in the dumps. Nothing says that they are all.
	Dumped []Resource
	// List reads all those of a CRD, at one version. It is nil unless the cluster is live.
	List func(ctx context.Context, crd string, api catalog.API) ([]Resource, error)
}
