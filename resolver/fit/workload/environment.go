package workload

import (
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// podField matches the fields of a pod that a variable can take its value from.
var podField = regexp.MustCompile(`^(metadata\.(name|namespace|uid|(labels|annotations)\['.+'\])|spec\.(nodeName|host|serviceAccountName)|status\.(host|pod)IPs?)$`)

func (val *validator) environment(c *corev1.Container, at *field.Path) {
	validName := validation.IsEnvVarName
	if val.minor >= anyEnvNameSince {
		validName = validation.IsRelaxedEnvVarName
	}
	for i, env := range c.Env {
		at := at.Child("env").Index(i)
		val.valid(at.Child("name"), env.Name, validName(env.Name))
		if env.ValueFrom != nil {
			val.check(env.Value == "", at.Child("valueFrom"), "may not be set together with value")
			val.valueSource(env.ValueFrom, at.Child("valueFrom"))
		}
	}
	for i, from := range c.EnvFrom {
		val.check((from.ConfigMapRef == nil) != (from.SecretRef == nil),
			at.Child("envFrom").Index(i), "needs exactly one of configMapRef and secretRef")
	}
}

func (val *validator) valueSource(from *corev1.EnvVarSource, at *field.Path) {
	val.check(countSet(*from) == 1, at, "needs exactly one source")
	keyOf := func(name, key string, at *field.Path) {
		val.valid(at.Child("name"), name, validation.IsDNS1123Subdomain(name))
		val.valid(at.Child("key"), key, validation.IsConfigMapKey(key))
	}
	if ref := from.SecretKeyRef; ref != nil {
		keyOf(ref.Name, ref.Key, at.Child("secretKeyRef"))
	}
	if ref := from.ConfigMapKeyRef; ref != nil {
		keyOf(ref.Name, ref.Key, at.Child("configMapKeyRef"))
	}
	if ref := from.FieldRef; ref != nil {
		val.check(podField.MatchString(ref.FieldPath),
			at.Child("fieldRef", "fieldPath"), "%.70q is not a field that a variable can read", ref.FieldPath)
	}
}
