// Olmsim tells what the Operator Lifecycle Manager will do before it does it.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

func main() {
	logrus.SetOutput(io.Discard) // Podman's library logs to it.
	c := &console{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	c.colour = term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	c.interactive = term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second interrupt ends the program at once.
	os.Exit(c.run(ctx, os.Args[1:]))
}

func rootCommand(c *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "olmsim",
		Short: "Tell what the Operator Lifecycle Manager will do before it does it",
		Long: `olmsim tells what the Operator Lifecycle Manager (OLM) will do before it does it.

Exit codes: 0 the answer is good, 1 the answer is bad, 2 there is no answer.`,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: checkFlagValues,
	}
	onlySubcommands(root)
	root.SetOut(&c.result)
	root.SetFlagErrorFunc(suggestFlag)
	for _, command := range []func(*console) *cobra.Command{graphCommand, resolveCommand, whyCommand, planCommand, readinessCommand, matrixCommand, checkCommand, publishCommand, testCommand} {
		root.AddCommand(c.addTimeout(command(c)))
	}
	root.AddCommand(diagnoseCommand(c), profileCommand(c))
	for _, cmd := range root.Commands() {
		c.accountForUnread(cmd)
	}
	root.AddCommand(cacheCommand(c), versionCommand(c))
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	onlySubcommands(completion)
	return root
}

// onlySubcommands leaves flags to a command's subcommands, so that a mistyped one is reported as such.
func onlySubcommands(cmd *cobra.Command) {
	cmd.DisableFlagParsing, cmd.Args = true, cobra.ArbitraryArgs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		names := group.Map(cmd.Commands(), (*cobra.Command).Name)
		switch {
		case len(args) == 0:
			return fmt.Errorf("give a command: %s", phrase.Or(names))
		case args[0] == "-h" || args[0] == "--help":
			return cmd.Help()
		case args[0] == "--version":
			cmd.Print(versionText())
			return nil
		}
		return fmt.Errorf("unknown command %q%s", args[0], phrase.DidYouMean(args[0], names))
	}
}
