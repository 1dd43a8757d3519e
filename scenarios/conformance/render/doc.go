// Package render holds what olmsim publish writes to what opm render gives.
//
// opm's code links a library for signatures, so the test runs only with -tags containers_image_openpgp, which picks the one in Go.
package render
