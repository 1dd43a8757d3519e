// Floor does nothing but start, with the four modules that any program like olmsim must link.
package main

import (
	_ "github.com/blang/semver/v4"
	_ "github.com/go-air/gini"
	_ "github.com/operator-framework/api/pkg/constraints"
	_ "github.com/operator-framework/api/pkg/operators/v1alpha1"
	_ "github.com/operator-framework/operator-registry/alpha/declcfg"
)

func main() {}
