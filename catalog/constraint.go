package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/operator-framework/api/pkg/constraints"
	"github.com/operator-framework/operator-registry/alpha/property"
)

// parseConstraint reads an olm.constraint, and returns its test and its failureMessage.
func parseConstraint(value json.RawMessage) (test, string, error) {
	if err := checkConstraintLimits(value); err != nil {
		return nil, "", err
	}
	c, err := constraints.Parse(value)
	if err != nil {
		return nil, "", err
	}
	t, err := constraintTest(c)
	return t, strings.Join(failureMessages(c), "; "), err
}

// failureMessages returns a constraint's message or, lacking one, those of its parts.
func failureMessages(c constraints.Constraint) []string {
	if c.FailureMessage != "" {
		return []string{c.FailureMessage}
	}
	var messages []string
	for _, compound := range []*constraints.CompoundConstraint{c.All, c.Any, c.Not} {
		if compound != nil {
			for _, part := range compound.Constraints {
				messages = append(messages, failureMessages(part)...)
			}
		}
	}
	return slices.Compact(messages)
}

// constraintTest takes the first of a constraint's fields in the order in which OLM looks for them.
func constraintTest(c constraints.Constraint) (test, error) {
	switch {
	case c.GVK != nil:
		return apiTest{c.GVK.Group, c.GVK.Version, c.GVK.Kind}, nil
	case c.Package != nil:
		return newPackageTest(c.Package.PackageName, c.Package.VersionRange)
	case c.All != nil:
		return compoundTest[allTest](c.All)
	case c.Any != nil:
		return compoundTest[anyTest](c.Any)
	case c.Not != nil:
		return compoundTest[noneTest](c.Not)
	case c.Cel != nil:
		return compileCEL(c.Cel.Rule)
	default:
		return nil, errors.New("a constraint needs one of gvk, package, all, any, not and cel")
	}
}

func compoundTest[T interface {
	~[]test
	test
}](c *constraints.CompoundConstraint) (test, error) {
	var parts T
	for _, part := range c.Constraints {
		t, err := constraintTest(part)
		if err != nil {
			return nil, err
		}
		parts = append(parts, t)
	}
	return parts, nil
}

// The compound tests combine tests of one and the same bundle.
type (
	allTest  []test
	anyTest  []test
	noneTest []test
)

func (t allTest) passes(b *Bundle) bool {
	return !slices.ContainsFunc(t, func(part test) bool { return !part.passes(b) })
}

func (t anyTest) passes(b *Bundle) bool {
	return slices.ContainsFunc(t, func(part test) bool { return part.passes(b) })
}

func (t noneTest) passes(b *Bundle) bool { return !anyTest(t).passes(b) }

func (t allTest) String() string  { return joinTests(t, " and ", "any operator") }
func (t anyTest) String() string  { return joinTests(t, " or ", "one of no alternatives") }
func (t noneTest) String() string { return "not " + anyTest(t).String() }

func joinTests(parts []test, operator, empty string) string {
	var texts []string
	for _, part := range parts {
		texts = append(texts, part.String())
	}
	switch texts = slices.Compact(texts); len(texts) {
	case 0:
		return empty
	case 1:
		return texts[0]
	default:
		return "(" + strings.Join(texts, operator) + ")"
	}
}

type celTest struct {
	rule    string
	program constraints.CelProgram
}

var (
	celEnvironment = sync.OnceValue(constraints.NewCelEnvironment)
	// celTests holds a celTest for each rule seen: every release of an operator repeats the same
	// few, and compiling one takes longer than loading a bundle.
	celTests sync.Map
)

func compileCEL(rule string) (test, error) {
	if known, ok := celTests.Load(rule); ok {
		return known.(celTest), nil
	}
	program, err := celEnvironment().Validate(rule)
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return nil, fmt.Errorf("CEL rule: %s", first)
	}
	if err, over := errors.AsType[limitError](checkCELCost(rule)); over {
		return nil, err
	}
	t := celTest{rule, program}
	celTests.Store(rule, t)
	return t, nil
}

func (t celTest) String() string { return "an operator with `" + t.rule + "`" }

// passes counts a rule that fails to evaluate as false, as OLM does.
func (t celTest) passes(b *Bundle) bool {
	passes, err := t.program.Evaluate(b.celVariables())
	return err == nil && passes
}

// A celInput holds a bundle's properties as CEL sees them, once a rule has asked for them.
type celInput struct {
	once      sync.Once
	variables map[string]any
}

func (b *Bundle) celVariables() map[string]any {
	input := b.celInput
	if input == nil {
		input = &celInput{}
	}
	input.once.Do(func() {
		var properties, dependencies []map[string]any
		for _, p := range b.Properties {
			var value any
			_ = json.Unmarshal(p.Value, &value) // It was read as JSON.
			decoded := map[string]any{"type": p.Type, "value": value}
			properties = append(properties, decoded)
			// A server also sends these as dependencies, which OLM turns back into properties.
			if p.Type == property.TypeGVKRequired || p.Type == property.TypePackageRequired {
				dependencies = append(dependencies, decoded)
			}
		}
		input.variables = map[string]any{constraints.PropertiesKey: append(properties, dependencies...)}
	})
	return input.variables
}
