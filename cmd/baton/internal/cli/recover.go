package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
	"baton/schema/phrase"
)

func newRecoverCmd(a *app) *cobra.Command {
	var req board.RecoverRequest
	cmd := &cobra.Command{
		Use:   "recover [ID...]",
		Short: "Find tasks and changes that git has lost, and bring them back",
		Long: `List the tasks and changes that were lost to git rm, reset --hard, a stash, an
aborted rebase, a force-push or a removed worktree. With ids or --all, bring them
back in one commit, or with --dismiss take them off the list. For what is in the
trash, use restore.

In a pipe each line of the list has these fields, separated by tabs: id, what was
lost, title, time, where it was found, commit, what would change, author and branch.`,
		Example: `baton recover
baton recover r7c k3v --dry-run
baton recover --all
baton recover k3v --dismiss
baton recover --deep`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			req.IDs = args
			res, err := ask(cmd.Context(), a, (*board.Board).Recover, req)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(wire.Joined{struct {
					Found     []board.Lost `json:"found"`
					DryRun    bool         `json:"dry_run,omitempty"`
					Dismissed bool         `json:"dismissed,omitempty"`
				}{wire.List(res.Found), req.DryRun, req.Dismiss}, outcomeOf(res.Outcome)})
			case len(res.Found) == 0 && req.Deep:
				a.remarkf("Nothing is lost.")
			case len(res.Found) == 0:
				a.remarkf("Nothing is lost. --deep also searches dropped stashes and the like.")
			case req.Dismiss:
				a.printFound(res.Found, "Dismissed", "Would dismiss", req.DryRun)
			case res.Effect == board.Changed:
				a.printFound(res.Found, "Recovered", "Would recover", req.DryRun)
			default:
				a.printLost(res.Found)
			}
			a.confirmBranch(res.Outcome)
			a.warn(res.AllWarnings()...)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&req.All, "all", false, "bring back everything that is listed")
	flags.BoolVar(&req.Dismiss, "dismiss", false, "these losses were meant: hide them, and bring nothing back")
	flags.BoolVar(&req.Deep, "deep", false, "also search commits that no reflog names; slow in a large repository")
	flags.BoolVar(&req.DryRun, "dry-run", false, "show what would come back, and change nothing")
	flags.BoolVar(&req.Force, "force", false, "end other agents' holds, and bring back a finish without its code")
	a.secretFlag(cmd)
	a.projectFlag(cmd, "only tasks in the project `NAME`")
	return cmd
}

// losses names what was lost, by what bringing it back does.
var losses = map[schema.Action]string{
	schema.ActionFiled: "task", schema.ActionDeleted: "task", schema.ActionRemembered: "memory", schema.ActionNoted: "note",
	schema.ActionEdited: "edit", schema.ActionRestored: "restore", schema.ActionTaken: "hold", schema.ActionFinished: "finish",
	schema.ActionBlocked: "block", schema.ActionCancelled: "cancellation", schema.ActionReleased: "hand-back", schema.ActionReopened: "reopen",
	schema.ActionSentBack: "sending back",
}

func (a *app) printLost(found []board.Lost) {
	t := a.out.Table(
		terminal.Column{Name: "ID", Max: 24},
		terminal.Column{Name: "LOST"},
		terminal.Column{Name: "TITLE", Flex: true},
		terminal.Column{Name: "WHEN", Drop: 2},
		terminal.Column{Name: "FOUND IN", Drop: 1},
		terminal.Column{Name: "COMMIT", Drop: 3},
		terminal.Column{Name: "CHANGES", Flex: true, Drop: 4},
		terminal.Column{Name: "BY", Max: 20},
		terminal.Column{Name: "BRANCH", Max: 24},
	)
	for _, f := range found {
		t.Row(terminal.Cyan.Of(f.TaskID), terminal.Plain.Of(cmp.Or(losses[f.Action], string(f.Action))), terminal.Plain.Of(f.Title), terminal.Dim.Of(a.when(f.At)),
			terminal.Magenta.Of(f.Where), terminal.Yellow.Of(phrase.Commit(f.Commit)), terminal.Dim.Of(inBrief(detailsOf(f.Event))),
			terminal.Plain.Of(f.By), terminal.Magenta.Of(f.Branch))
	}
	t.Flush()
	a.remarkf("Bring back with `baton recover ID` or --all; --dry-run shows it in full, and --dismiss hides it.")
}

func (a *app) printFound(found []board.Lost, did, would string, dryRun bool) {
	if dryRun {
		did = would
	}
	a.out.Printf("%s:\n", did)
	for _, f := range found {
		a.printDeed(f.Event, terminal.Green.Of(cmp.Or(losses[f.Action], string(f.Action))))
	}
}
