package collect

import (
	"fmt"
	"slices"

	masterminds "github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/phrase"
)

// readExtension judges a manifest too. What a cluster has returned, its API server has accepted.
func (s *Snapshot) readExtension(v document.Value) error {
	e, err := decodeObject[clusterExtension](v)
	if err != nil {
		return err
	}
	if e.onCluster = isFromCluster(v); !e.onCluster {
		e.faults = faultsOfExtension(v.Field("spec"))
	}
	keepNewest(&s.extensions, e)
	return nil
}

// A specCheck gathers what the schema of ClusterExtensions refuses.
type specCheck struct{ faults []string }

func faultsOfExtension(spec document.Value) []string {
	var c specCheck
	source := spec.Field("source")
	from := source.Field("catalog")
	safety := spec.Field("install").Field("preflight").Field("crdUpgradeSafety")

	c.only(spec, "spec", "namespace", "serviceAccount", "source", "install", "config", "progressDeadlineMinutes")
	c.name(spec.Field("namespace"), "spec.namespace", validation.IsDNS1123Label)
	c.only(source, "spec.source", "sourceType", "catalog")
	c.oneOf(source.Field("sourceType"), "spec.source.sourceType", "Catalog")
	c.only(from, "spec.source.catalog", "packageName", "version", "channels", "selector", "upgradeConstraintPolicy")
	c.name(from.Field("packageName"), "spec.source.catalog.packageName", validation.IsDNS1123Subdomain)
	channels, _ := from.Field("channels").Items() // Decoding has refused any other value than a list.
	for i, channel := range channels {
		c.name(channel, fmt.Sprintf("spec.source.catalog.channels[%d]", i), validation.IsDNS1123Subdomain)
	}
	if version := from.Field("version"); !version.IsNull() {
		if _, err := masterminds.NewConstraint(textOf(version)); err != nil || !version.IsText() {
			c.refuse("spec.source.catalog.version", "is no version range in a string")
		}
	}
	if policy := from.Field("upgradeConstraintPolicy"); !policy.IsNull() {
		c.oneOf(policy, "spec.source.catalog.upgradeConstraintPolicy", "CatalogProvided", "SelfCertified")
	}
	if !spec.Field("install").IsNull() {
		c.oneOf(safety.Field("enforcement"), "spec.install.preflight.crdUpgradeSafety.enforcement", "Strict", "None")
	}
	return c.faults
}

func (c *specCheck) refuse(path, why string) { c.faults = append(c.faults, path+": "+why) }

func (c *specCheck) only(object document.Value, path string, known ...string) {
	for _, field := range object.Fields() {
		if !slices.Contains(known, field.Key) {
			c.refuse(fmt.Sprintf("%s.%.40s", path, field.Key), "is no field")
		}
	}
}

func (c *specCheck) name(v document.Value, path string, complaints func(string) []string) {
	switch {
	case v.IsNull():
		c.refuse(path, "is required")
	case !v.IsText() || len(complaints(textOf(v))) > 0:
		c.refuse(path, "is no lower-case DNS name in a string")
	}
}

func (c *specCheck) oneOf(v document.Value, path string, allowed ...string) {
	if !slices.Contains(allowed, textOf(v)) {
		c.refuse(path, "must be "+phrase.Or(allowed))
	}
}
