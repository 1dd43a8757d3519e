package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/olmsim/olmsim/internal/phrase"
)

func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return fmt.Errorf("%w%s", err, phrase.DidYouMean("--"+unknown.GetSpecifiedName(), names))
}

// A oneOf is a flag that takes one of a few words. The first is its default.
type oneOf struct {
	words []string
	value string
	// onSet may be nil.
	onSet func(value string)
}

func addOneOf(cmd *cobra.Command, name, shorthand, usage string, words ...string) *oneOf {
	f := &oneOf{words: words, value: words[0]}
	cmd.Flags().VarP(f, name, shorthand, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	return f
}

func (f *oneOf) String() string { return f.value }
func (f *oneOf) Type() string   { return strings.Join(f.words, "|") }

func (f *oneOf) Set(value string) error {
	if !slices.Contains(f.words, value) {
		return fmt.Errorf("expected %s", phrase.Or(f.words))
	}
	if f.value = value; f.onSet != nil {
		f.onSet(value)
	}
	return nil
}

// checkFlagValues refuses flags that would otherwise be passed over in silence.
func checkFlagValues(cmd *cobra.Command, _ []string) error {
	// An empty value, as from an unset shell variable, must not pass for no flag.
	for _, name := range []string{"add", "base", "from", "imageset", "kube", "openshift", "problem", "releases", "to"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	if cmd.Flags().Lookup("add") != nil && !anyGiven(cmd, "add") && anyGiven(cmd, "add-channel", "add-replaces", "add-skips", "add-skip-range") {
		return errors.New("the flags that place a bundle need --add")
	}
	return nil
}

func anyGiven(cmd *cobra.Command, flags ...string) bool {
	return slices.ContainsFunc(flags, cmd.Flags().Changed)
}
