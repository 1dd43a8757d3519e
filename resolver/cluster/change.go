package cluster

// OnVersionOf returns the same cluster with the Kubernetes and OpenShift versions of another.
func (c *Cluster) OnVersionOf(other *Cluster) *Cluster {
	if c == nil {
		return other
	}
	moved := *c
	moved.kube, moved.openShift = other.kube, other.openShift
	return &moved
}

// InGroups returns the same cluster as it is for a namespace with these OperatorGroups.
// Install modes count only where there is exactly one.
func (c *Cluster) InGroups(groups []OperatorGroup) *Cluster {
	var changed Cluster
	if c != nil {
		changed = *c
	}
	changed.installModes = nil
	if len(groups) == 1 {
		changed.installModes = groups[0].installModes()
	}
	return &changed
}
