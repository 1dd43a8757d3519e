// Package workload judges Deployments and other pod templates as an API server of a given version
// does. Kubernetes' own validation cannot be imported, so this is the part of it that operators
// run into, not all.
//
// Nothing in it is promised.
package workload

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/fit/decode"
)

// Workload is an object with a pod template.
type Workload struct {
	Kind, Name string
	// Selector is nil for a kind whose selector does not matter.
	Selector *metav1.LabelSelector
	// Pod is nil if the object could not be read.
	Pod *corev1.PodTemplateSpec
	// Within is the path of the object in its file, with a dot after it. It is empty for a whole manifest.
	Within string

	// suppliedVolumes are those that a container can mount although the pod template lacks them.
	suppliedVolumes []string

	podPath    *field.Path
	replicas   *int32
	deployment *appsv1.DeploymentSpec
	// problems and unknown are found as the object is read.
	problems, unknown []string
}

// Recreates reports whether a rollout stops the old pods before it starts new ones.
func (w *Workload) Recreates() bool {
	return w.deployment != nil && w.deployment.Strategy.Type == appsv1.RecreateDeploymentStrategyType
}

// olmCertificates has the volumes that OLM adds to a Deployment behind a webhook or an APIService.
var olmCertificates = []corev1.VolumeMount{
	{Name: "apiservice-cert", MountPath: "/apiserver.local.config/certificates"},
	{Name: "webhook-cert", MountPath: "/tmp/k8s-webhook-server/serving-certs"},
}

// SupplyCertificates adds OLM's certificate volumes. OLM replaces whatever a container mounts at their paths.
func (w *Workload) SupplyCertificates() {
	if w.Pod == nil {
		return
	}
	for _, supplied := range olmCertificates {
		w.suppliedVolumes = append(w.suppliedVolumes, supplied.Name)
		for _, c := range w.Pod.Spec.Containers {
			first := slices.IndexFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool {
				return m.Name == supplied.Name || m.MountPath == supplied.MountPath
			})
			if first >= 0 && c.VolumeMounts[first].Name != supplied.Name {
				c.VolumeMounts[first] = supplied
			}
		}
	}
}

func read[T any](w *Workload, content []byte) (*T, bool) {
	var object T
	unknown, err := decode.Into(&object, content)
	w.unknown = unknown
	if err != nil {
		w.problems = append(w.problems, err.Error())
	}
	return &object, err == nil
}

// Parse reads an object in JSON. It returns nil for a kind that has no pod template, and for the
// beta versions of the apps kinds, which had other rules.
func Parse(groupVersion, kind, name string, content []byte) *Workload {
	w := &Workload{Kind: kind, Name: name, podPath: field.NewPath("spec", "template")}
	switch groupVersion + " " + kind {
	case "apps/v1 Deployment":
		if d, ok := read[appsv1.Deployment](w, content); ok {
			w.Selector, w.Pod, w.replicas, w.deployment = d.Spec.Selector, &d.Spec.Template, d.Spec.Replicas, &d.Spec
		}
	case "apps/v1 StatefulSet":
		if s, ok := read[appsv1.StatefulSet](w, content); ok {
			w.Selector, w.Pod, w.replicas = s.Spec.Selector, &s.Spec.Template, s.Spec.Replicas
			for _, claim := range s.Spec.VolumeClaimTemplates {
				w.suppliedVolumes = append(w.suppliedVolumes, claim.Name)
			}
		}
	case "apps/v1 DaemonSet":
		if d, ok := read[appsv1.DaemonSet](w, content); ok {
			w.Selector, w.Pod = d.Spec.Selector, &d.Spec.Template
		}
	case "apps/v1 ReplicaSet":
		if r, ok := read[appsv1.ReplicaSet](w, content); ok {
			w.Selector, w.Pod, w.replicas = r.Spec.Selector, &r.Spec.Template, r.Spec.Replicas
		}
	case "batch/v1 Job":
		if val, ok := read[batchv1.Job](w, content); ok {
			w.Pod = &val.Spec.Template
		}
	case "batch/v1 CronJob", "batch/v1beta1 CronJob":
		if c, ok := read[batchv1.CronJob](w, content); ok {
			w.Pod, w.podPath = &c.Spec.JobTemplate.Spec.Template, field.NewPath("spec", "jobTemplate", "spec", "template")
			if c.Spec.Schedule == "" {
				w.problems = append(w.problems, "spec.schedule: is required")
			}
		}
	case "v1 Pod":
		if p, ok := read[corev1.Pod](w, content); ok {
			w.Pod, w.podPath = &corev1.PodTemplateSpec{ObjectMeta: p.ObjectMeta, Spec: p.Spec}, nil
		}
	default:
		return nil
	}
	return w
}

// Verdict is what a server does with a workload.
type Verdict struct {
	// Problems are why it refuses the object, each as "FIELD: what is wrong".
	Problems []string
	// Dropped are the fields that it does not know, and drops without a word.
	Dropped []string
	// Omissions are those of the problems that are about a field which is left out.
	Omissions []string
}

// Judge gives the verdict of Kubernetes 1.minor: what remains after dropping is validated.
func (w *Workload) Judge(minor int) Verdict {
	val := &validator{Workload: w, minor: minor, Verdict: Verdict{Problems: slices.Clone(w.problems), Dropped: slices.Clone(w.unknown)}}
	if w.Pod != nil {
		pod := w.Pod.DeepCopy()
		val.drop(&pod.Spec, w.podPath.Child("spec"))
		val.controller(pod)
		val.pod(pod)
	}
	inFile := func(path string) string { return w.Within + path }
	return Verdict{Problems: group.Map(val.Problems, inFile), Dropped: group.Map(val.Dropped, inFile), Omissions: group.Map(val.Omissions, inFile)}
}

// The range of minors for which the rules are known.
const (
	oldestMinor = 17
	newestMinor = 36
)

// AlwaysRefused returns the problems that a workload has on every version of Kubernetes.
func (w *Workload) AlwaysRefused() []string {
	problems := w.Judge(newestMinor).Problems
	for minor := oldestMinor; minor < newestMinor && len(problems) > 0; minor++ {
		there := w.Judge(minor).Problems
		problems = slices.DeleteFunc(problems, func(problem string) bool { return !slices.Contains(there, problem) })
	}
	return problems
}

// Omits reports whether one of a workload's problems is about a field that it leaves out.
func (w *Workload) Omits(problem string) bool {
	return slices.Contains(w.Judge(newestMinor).Omissions, problem)
}

type validator struct {
	*Workload
	Verdict
	minor int
}

// check refuses a field unless ok.
func (val *validator) check(ok bool, at *field.Path, format string, args ...any) {
	if !ok {
		val.Problems = append(val.Problems, at.String()+": "+fmt.Sprintf(format, args...))
	}
}

// require is check for a field that must be there.
func (val *validator) require(ok bool, at *field.Path, format string, args ...any) {
	if val.check(ok, at, format, args...); !ok {
		val.Omissions = append(val.Omissions, val.Problems[len(val.Problems)-1])
	}
}

// valid refuses a value for the first complaint of one of apimachinery's helpers.
func (val *validator) valid(at *field.Path, value string, complaints []string) {
	if len(complaints) > 0 {
		brief, _, _ := strings.Cut(complaints[0], " (e.g.")
		judge := val.check
		if value == "" {
			judge = val.require
		}
		judge(false, at, "%.70q: %s", value, brief)
	}
}

func (val *validator) validAll(errs field.ErrorList) {
	texts := make([]string, len(errs))
	for i, err := range errs {
		brief, _, _ := strings.Cut(err.Detail, " (e.g.")
		texts[i] = fmt.Sprintf("%s: %.70q: %s", err.Field, fmt.Sprint(err.BadValue), brief)
	}
	val.Problems = append(val.Problems, slices.Sorted(slices.Values(texts))...)
}

// oneOf refuses a value that is set and is not among those allowed.
func oneOf[T ~string](val *validator, at *field.Path, value T, allowed ...T) {
	val.check(value == "" || slices.Contains(allowed, value), at, "is %q, expected one of %q", value, allowed)
}
