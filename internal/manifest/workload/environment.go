package workload

import (
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// podField matches the fields of a pod that a variable can take its value from.
var podField = regexp.MustCompile(`^(metadata\.(name|namespace|uid|(labels|annotations)\['.+'\])|spec\.(nodeName|host|serviceAccountName)|status\.(host|pod)IPs?)$`)

func (j *judge) environment(c *corev1.Container, at *field.Path) {
	validName := validation.IsEnvVarName
	if j.minor >= anyEnvNameSince {
		validName = validation.IsRelaxedEnvVarName
	}
	for i, env := range c.Env {
		at := at.Child("env").Index(i)
		j.valid(at.Child("name"), env.Name, validName(env.Name))
		if env.ValueFrom != nil {
			j.check(env.Value == "", at.Child("valueFrom"), "may not be set together with value")
			j.valueSource(env.ValueFrom, at.Child("valueFrom"))
		}
	}
	for i, from := range c.EnvFrom {
		j.check((from.ConfigMapRef == nil) != (from.SecretRef == nil), at.Child("envFrom").Index(i), "needs exactly one of configMapRef and secretRef")
	}
}

func (j *judge) valueSource(from *corev1.EnvVarSource, at *field.Path) {
	j.check(countSet(*from) == 1, at, "needs exactly one source")
	keyOf := func(name, key string, at *field.Path) {
		j.valid(at.Child("name"), name, validation.IsDNS1123Subdomain(name))
		j.valid(at.Child("key"), key, validation.IsConfigMapKey(key))
	}
	if ref := from.SecretKeyRef; ref != nil {
		keyOf(ref.Name, ref.Key, at.Child("secretKeyRef"))
	}
	if ref := from.ConfigMapKeyRef; ref != nil {
		keyOf(ref.Name, ref.Key, at.Child("configMapKeyRef"))
	}
	if ref := from.FieldRef; ref != nil {
		j.check(podField.MatchString(ref.FieldPath), at.Child("fieldRef", "fieldPath"), "%.70q is not a field that a variable can read", ref.FieldPath)
	}
}
