package collect

import (
	"cmp"
	"fmt"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// A reportedVersion is a version of the cluster, and the file or server that reported it.
type reportedVersion[T fmt.Stringer] struct {
	value T
	where string
}

// set refuses a version that differs from one reported earlier.
func (r *reportedVersion[T]) set(parse func(string) (T, error), text, where string) error {
	value, err := parse(text)
	if err != nil {
		return err
	}
	if r.where != "" && r.value.String() != value.String() {
		return fmt.Errorf("%s says that the cluster is on %s, and %s says %s: are they from one cluster?", where, value, r.where, r.value)
	}
	r.value, r.where = value, where
	return nil
}

// setVersions records those of the versions that are not empty.
func (s *Snapshot) setVersions(kube, openShift, where string) error {
	if kube != "" {
		if err := s.kube.set(cluster.ParseKubeVersion, kube, where); err != nil {
			return err
		}
	}
	if openShift != "" {
		return s.openShift.set(cluster.ParseOpenShiftVersion, openShift, where)
	}
	return nil
}

// readVersion reads kubectl version or oc version in JSON or YAML.
func (s *Snapshot) readVersion(v document.Value) (recognised bool, err error) {
	server := v.Field("serverVersion")
	kube := textOf(server.Field("gitVersion"))
	switch {
	case kube != "":
		if err := s.setVersions(kube, textOf(v.Field("openshiftVersion")), v.File); err != nil {
			return true, server.Errorf("%v", err)
		}
		return true, nil
	case !v.Field("clientVersion").IsNull():
		return true, v.Errorf("%v", errNoServerVersion)
	}
	return false, nil
}

type node struct {
	Object
	Status struct {
		NodeInfo struct {
			Architecture   string `json:"architecture"`
			KubeletVersion string `json:"kubeletVersion"`
		} `json:"nodeInfo"`
	} `json:"status"`
}

func (s *Snapshot) readNode(v document.Value) error {
	n, err := document.Decode[node](v)
	if err != nil {
		return err
	}
	info := n.Status.NodeInfo
	if architecture := cmp.Or(string(n.Metadata.Labels["kubernetes.io/arch"]), info.Architecture); architecture != "" {
		if err := new(cluster.Profile).SetArchitectures(architecture); err != nil {
			return v.Errorf("%v", err)
		}
		s.architectures = append(s.architectures, architecture)
	}
	if kubelet, err := cluster.ParseKubeVersion(info.KubeletVersion); err == nil {
		this, _ := semver.ParseTolerant(kubelet.String())
		if newest, _ := semver.ParseTolerant(s.kubelet.String()); this.GT(newest) {
			s.kubelet = kubelet
		}
	}
	return nil
}

func (s *Snapshot) addVersions(p *cluster.Profile) {
	p.KubeVersion, p.OpenShiftVersion = s.kube.value, s.openShift.value
	if p.KubeVersion.IsZero() && p.OpenShiftVersion.IsZero() && !s.kubelet.IsZero() {
		p.KubeVersion = s.kubelet
		s.gapf("the Kubernetes version is that of the newest kubelet, and the API server's may be higher")
	}
}
