// Olmsim tells what the Operator Lifecycle Manager will do before it does it.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/phrase"
)

// The exit codes.
const (
	exitGood     = 0
	exitBad      = 1
	exitNoAnswer = 2
)

// errBadAnswer ends a command that has printed its answer, and the answer is bad.
var errBadAnswer = errors.New("the answer is bad")

func main() {
	c := &console{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	c.colour = term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	c.interactive = term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"
	os.Exit(c.run(context.Background(), os.Args[1:]))
}

// A console is where a command reads and writes.
type console struct {
	ctx            context.Context
	stdin          io.Reader
	stdout, stderr io.Writer
	// result is held back until the command ends, so that an error comes with no result at all.
	result bytes.Buffer
	// colour is whether stdout takes it, and interactive whether a person watches stderr.
	colour, interactive bool
	noted               []string
}

func (c *console) page() *report.Page { return report.NewPage(&c.result, c.colour) }

// tell writes one line to stderr.
func (c *console) tell(label, format string, args ...any) {
	_, _ = fmt.Fprintf(c.stderr, "%s: %s\n", label, report.Plain(fmt.Sprintf(format, args...)))
}

// notes writes each note that has not been written yet.
func (c *console) notes(notes []string) {
	for _, note := range notes {
		if !slices.Contains(c.noted, note) {
			c.noted = append(c.noted, note)
			c.tell("note", "%s", note)
		}
	}
}

func (c *console) run(ctx context.Context, args []string) int {
	c.ctx = ctx
	root := rootCommand(c)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	code := exitGood
	if errors.Is(err, errBadAnswer) {
		code, err = exitBad, nil
	}
	if err == nil {
		_, err = c.result.WriteTo(c.stdout)
	}
	if err != nil {
		c.tell("olmsim", "%v", err)
		return exitNoAnswer
	}
	return code
}

func rootCommand(c *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "olmsim",
		Short: "Tell what the Operator Lifecycle Manager will do before it does it",
		Long: `olmsim tells what the Operator Lifecycle Manager (OLM) will do before it does it.

Exit codes: 0 the answer is good, 1 the answer is bad, 2 there is no answer.`,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		// Flags are left to the subcommands, so that a mistyped command is reported as such.
		DisableFlagParsing: true,
		Args:               cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			var names []string
			for _, sub := range cmd.Commands() {
				names = append(names, sub.Name())
			}
			switch {
			case len(args) == 0:
				return fmt.Errorf("give a command: %s", phrase.Or(names))
			case args[0] == "-h" || args[0] == "--help":
				return cmd.Help()
			}
			return fmt.Errorf("unknown command %q%s", args[0], phrase.DidYouMean(args[0], names))
		},
	}
	root.SetOut(&c.result)
	root.SetFlagErrorFunc(suggestFlag)
	root.AddCommand(graphCommand(c), resolveCommand(c), whyCommand(c), planCommand(c), matrixCommand(c), checkCommand(c), testCommand(c), profileCommand(c))
	return root
}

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
}

func addOneOf(cmd *cobra.Command, name, shorthand, usage string, words ...string) *oneOf {
	f := &oneOf{words, words[0]}
	cmd.Flags().VarP(f, name, shorthand, usage)
	return f
}

func (f *oneOf) String() string { return f.value }
func (f *oneOf) Type() string   { return strings.Join(f.words, "|") }

func (f *oneOf) Set(value string) error {
	if !slices.Contains(f.words, value) {
		return fmt.Errorf("expected %s", phrase.Or(f.words))
	}
	f.value = value
	return nil
}

// notEmpty refuses an empty value, as from an unset shell variable, which must not pass for no flag.
func notEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}
