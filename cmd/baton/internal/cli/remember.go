package cli

import (
	"github.com/spf13/cobra"

	"baton/gitstore/board"
)

func newRememberCmd(a *app) *cobra.Command {
	var req board.RememberRequest
	cmd := &cobra.Command{
		Use:   "remember TEXT...",
		Short: "Store a fact or a decision for later agents",
		Long: `Store something that stays true after its task is done. Agents get it with their
context, and when they start work in its paths. "baton memories" lists them.`,
		Example: `baton remember "Integration tests need Docker running"
baton remember "Money is whole cents, never floats" --kind decision --path billing/`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if req.Content, err = a.textOf(cmd.Context(), args...); err != nil {
				return err
			}
			if req.Paths, err = a.fromTop(req.Paths); err != nil {
				return err
			}
			res, err := ask(cmd.Context(), a, (*board.Board).Remember, req)
			if err != nil {
				return err
			}
			return a.printRemembered(res, "Remembered", "Already remembered:")
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&req.Kind, "kind", "k", "", "its `KIND`: fact (the default) or decision")
	flags.StringVar(&req.Replaces, "replaces", "", "move the outdated memory `ID` to the trash, and keep its kind and paths")
	flags.StringArrayVar(&req.Paths, "path", nil, "a `PATH` where it matters; repeat for more")
	flags.StringVar(&req.Task, "task", "", "the `ID` of the task that it came from")
	a.secretFlag(cmd)
	a.projectFlag(cmd, "store it in the project `NAME`")
	completeFlag(cmd, "kind", oneOf("fact", "decision"))
	completeFlag(cmd, "task", a.completeIDs("all"))
	return cmd
}
