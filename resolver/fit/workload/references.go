package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/olmsim/olmsim/internal/group"
)

// Reference is a Secret or a ConfigMap in the pod's namespace.
type Reference struct{ Kind, Name string }

func (r Reference) String() string { return r.Kind + " " + r.Name }

// Containers returns the pod's init containers, and then its others.
func (w *Workload) Containers() []corev1.Container {
	return slices.Concat(w.Pod.Spec.InitContainers, w.Pod.Spec.Containers)
}

// References returns those without which the pod does not start. The workload must have been readable.
func (w *Workload) References() []Reference {
	var r references
	var mounted []string
	for _, c := range w.Containers() {
		mounted = append(mounted, group.Map(c.VolumeMounts, func(m corev1.VolumeMount) string { return m.Name })...)
		r.addEnvironment(c)
	}
	for _, v := range w.Pod.Spec.Volumes {
		// The kubelet sets up no volume that nothing mounts.
		if slices.Contains(mounted, v.Name) && !slices.Contains(w.suppliedVolumes, v.Name) {
			r.addVolume(v)
		}
	}
	return group.Distinct(r)
}

type references []Reference

func (r *references) add(kind, name string, optional *bool) {
	if name != "" && !ptr.Deref(optional, false) {
		*r = append(*r, Reference{kind, name})
	}
}

func (r *references) addEnvironment(c corev1.Container) {
	for _, from := range c.EnvFrom {
		if secret := from.SecretRef; secret != nil {
			r.add("Secret", secret.Name, secret.Optional)
		}
		if config := from.ConfigMapRef; config != nil {
			r.add("ConfigMap", config.Name, config.Optional)
		}
	}
	for _, variable := range c.Env {
		from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
		if secret := from.SecretKeyRef; secret != nil {
			r.add("Secret", secret.Name, secret.Optional)
		}
		if config := from.ConfigMapKeyRef; config != nil {
			r.add("ConfigMap", config.Name, config.Optional)
		}
	}
}

func (r *references) addVolume(v corev1.Volume) {
	if secret := v.Secret; secret != nil {
		r.add("Secret", secret.SecretName, secret.Optional)
	}
	if config := v.ConfigMap; config != nil {
		r.add("ConfigMap", config.Name, config.Optional)
	}
	for _, source := range ptr.Deref(v.Projected, corev1.ProjectedVolumeSource{}).Sources {
		if secret := source.Secret; secret != nil {
			r.add("Secret", secret.Name, secret.Optional)
		}
		if config := source.ConfigMap; config != nil {
			r.add("ConfigMap", config.Name, config.Optional)
		}
	}
}
