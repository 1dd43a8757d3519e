package catalog

// Support is what an operator's maker says of one MAJOR.MINOR of it, in the schema
// io.openshift.operators.lifecycles.v1alpha1.
type Support struct {
	// Release is MAJOR.MINOR.
	Release string
	// OpenShift has the minors that it is supported on. It is never empty.
	OpenShift []string
}
