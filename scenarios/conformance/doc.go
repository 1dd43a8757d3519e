// Package conformance compares olmsim with the real things: OLM's resolver, operator-registry's
// server and a Kubernetes API server. It also measures olmsim beside the first two. It is a module of
// its own so that the product does not depend on OLM, and it holds only tests.
package conformance
