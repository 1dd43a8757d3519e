// Package extensions holds olmsim to a running OLM v1. It has only tests.
//
// The reconcilers are operator-controller's, built from ../reconciler, and the API server is real.
// There are no pods and no garbage collector, and the tests stand in for catalogd and for a registry.
package extensions
