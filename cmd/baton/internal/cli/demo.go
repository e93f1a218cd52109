package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/demo"
)

func newDemoCmd(a *app) *cobra.Command {
	var opts demo.Options
	var isAgent bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a run with scripted agents, in a scratch repository",
		Long: `Hand a small plan to a real "baton run" in a scratch repository. Its scripted
agents fail a check, try again and ask a question, and the work is then reviewed
and landed. Nothing outside the scratch folder is read or changed.

With --machines, agents in several clones race for tasks over MCP instead.`,
		Example: `baton demo
baton demo --keep
baton demo --machines 4`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if a.json {
				return invalidf("the demo is for reading, and has no --json")
			}
			if cmd.Flags().Changed("machines") && (opts.Machines < 2 || opts.Machines > demo.MaxMachines) {
				return invalidf("--machines is a number from 2 to %d", demo.MaxMachines)
			}
			if opts.Baton, err = os.Executable(); err != nil {
				return fmt.Errorf("find the baton program: %w", err)
			}
			if isAgent {
				return demo.PlayAgent(opts.Baton, a.in)
			}
			outliveReader() // or `baton demo | head` would leave the scratch folder behind
			return demo.Run(cmd.Context(), a.out, opts)
		},
	}
	cmd.Flags().BoolVar(&opts.Keep, "keep", false, "keep the scratch repository, to look around in")
	cmd.Flags().IntVar(&opts.Machines, "machines", 0, "spread the agents over `N` clones that share a remote")
	cmd.Flags().BoolVar(&isAgent, demo.AgentFlag, false, "")
	_ = cmd.Flags().MarkHidden(demo.AgentFlag) // the flag exists
	return cmd
}
