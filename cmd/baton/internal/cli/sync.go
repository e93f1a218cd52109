package cli

import (
	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
)

func newSyncCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:        "sync",
		SuggestFor: []string{"fetch", "push"},
		Short:      "Exchange holds, claims and messages with other machines",
		Long: `Fetch what other machines have shared on the remote, and publish what this one
has not yet. Commands that only read never use the network, so run this first to
see the latest. It pushes no code.`,
		Example: `baton sync && baton status
baton sync --agent ada`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			b, err := a.board()
			if err != nil {
				return err
			}
			remote, err := b.Sync(cmd.Context(), a.call())
			if err != nil {
				return err
			}
			notices := a.notices(cmd.Context())
			if a.json {
				return a.printJSON(wire.Joined{remote, notices})
			}
			a.confirm(board.Changed, "Up to date with", terminal.Line(remote.Name), "as the machine "+remote.Machine)
			a.printNotices(notices)
			return nil
		},
	}
}
