package catalog

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/operator-framework/api/pkg/constraints"
)

// Our limits on an olm.constraint. OLM itself fails on one above 64 KiB, and so do we.
const (
	maxConstraintSize  = 1 << 20
	maxConstraintDepth = 300
	maxCELCost         = 10_000_000
	// assumedLength is that of every list and text whose length a CEL rule does not tell.
	assumedLength = 64
)

// A limitError is not a fault of a constraint, but more than we take on.
type limitError string

func (e limitError) Error() string { return string(e) }

func checkConstraintLimits(value []byte) error {
	if len(value) > maxConstraintSize {
		return limitError("is larger than the limit of 1 MiB")
	}
	for in := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); ; {
		if _, err := in.ReadToken(); err != nil {
			return nil //nolint:nilerr // That is its end.
		}
		if in.StackDepth() > maxConstraintDepth {
			return limitError(fmt.Sprintf("is nested deeper than the limit of %d levels", maxConstraintDepth))
		}
	}
}

// costEnvironment declares what OLM's does. That one runs the rules, and cannot tell their cost.
var costEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.Variable(constraints.PropertiesKey, cel.ListType(cel.MapType(cel.StringType, cel.DynType))),
		cel.Function("semver_compare", cel.Overload("semver_compare", []*cel.Type{cel.DynType, cel.DynType}, cel.IntType)))
})

type assumedSizes struct{}

func (assumedSizes) EstimateSize(checker.AstNode) *checker.SizeEstimate {
	return &checker.SizeEstimate{Max: assumedLength}
}

func (assumedSizes) EstimateCallCost(string, string, *checker.AstNode, []checker.AstNode) *checker.CallEstimate {
	return nil
}

// checkCELCost takes a rule that OLM has compiled.
func checkCELCost(rule string) error {
	env, err := costEnvironment()
	if err != nil {
		return err
	}
	tree, issues := env.Compile(rule)
	if issues.Err() != nil {
		return issues.Err()
	}
	cost, err := env.EstimateCost(tree, assumedSizes{})
	if err == nil && cost.Max > maxCELCost {
		return limitError("has a CEL rule whose estimated cost is above the limit of 10,000,000")
	}
	return err
}
