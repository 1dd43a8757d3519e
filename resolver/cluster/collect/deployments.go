package collect

import (
	"context"
	"fmt"
	"net/url"
	"path"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/cluster"
)

var deploymentAPI = catalog.APIOf("apps/v1", "Deployment")

// ownerLabel names the CSV that OLM has made an object for.
const ownerLabel = "olm.owner"

// A deployment is read for its conditions alone.
type deployment struct {
	Object
	Status struct {
		Conditions []condition `json:"conditions"`
	} `json:"status"`
}

// readDeployment reports whether a Deployment is one of OLM's. Others are of no use.
func (s *Snapshot) readDeployment(v document.Value) (recognised bool, err error) {
	if v.Field("metadata").Field("labels").Field(ownerLabel).IsNull() {
		return false, nil
	}
	return true, read(v, &s.deployments)
}

// replicaFailure returns why one of a CSV's Deployments cannot create a pod, or nil.
func (s *Snapshot) replicaFailure(c csv) *cluster.ReplicaFailure {
	for _, described := range c.Spec.Install.Spec.Deployments {
		d := s.deployments[key{c.Metadata.Namespace, described.Name}]
		failure, _ := findCondition(d.Status.Conditions, "ReplicaFailure")
		if failure.Status == "True" && string(d.Metadata.Labels[ownerLabel]) == c.Metadata.Name {
			return &cluster.ReplicaFailure{Deployment: described.Name, Message: failure.Message}
		}
	}
	return nil
}

// listDeployments reads those of the CSVs that have not succeeded.
func (s *Snapshot) listDeployments(ctx context.Context, srv *server) error {
	for _, c := range s.csvs.sorted() {
		if c.succeeded() || len(c.Spec.Install.Spec.Deployments) == 0 {
			continue
		}
		namespace := c.Metadata.Namespace
		params := url.Values{"labelSelector": {ownerLabel + "=" + c.Metadata.Name}}
		err := s.readPages(ctx, srv, path.Join(apiPath(deploymentAPI.GroupVersion()), "namespaces", namespace, "deployments"), params, deploymentAPI)
		switch {
		case apierrors.IsForbidden(err):
			s.gapf("not allowed to list deployments in namespace %s", namespace)
		case err != nil && !apierrors.IsNotFound(err):
			return fmt.Errorf("listing deployments in namespace %s: %w", namespace, err)
		}
	}
	return nil
}
