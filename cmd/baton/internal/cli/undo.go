package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema/phrase"
)

func newUndoCmd(a *app) *cobra.Command {
	var req board.UndoRequest
	cmd := &cobra.Command{
		Use:        "undo [COMMIT]",
		SuggestFor: []string{"revert"},
		Short:      "Take back what a commit did to tasks",
		Long: `Take back what a commit did to tasks, in a new commit that keeps later changes.
Without COMMIT it is your own last change, or with --agent that agent's, on
whichever branch it went to. So a second undo is a redo. A..B, or --by and
--since, take back a run of changes.

No note and no file is removed: a task that the commit filed goes to the trash.
Where a later change collides, nothing is undone and the error says why.`,
		Example: `baton undo
baton undo 4f2a9c1e --dry-run
baton undo HEAD~5..HEAD --partial
baton undo --by ada --since 2h --dry-run`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			// An unset variable in a script must not come to mean the latest commit.
			if req.Commit = strings.Join(args, ""); len(args) > 0 && strings.TrimSpace(req.Commit) == "" {
				return invalidf("COMMIT is empty; leave it out to undo your own last change")
			}
			res, err := ask(cmd.Context(), a, (*board.Board).Undo, req)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(wire.Joined{struct {
					Undone string        `json:"undone"`
					DryRun bool          `json:"dry_run,omitempty"`
					Events []board.Event `json:"events"`
				}{res.Target, req.DryRun, wire.List(res.Events)}, outcomeOf(res.Outcome)})
			}
			a.printUndone(res, req.DryRun)
			return nil
		},
	}
	flags := cmd.Flags()
	deedFlags(cmd, &req.By, &req.Since)
	flags.BoolVar(&req.DryRun, "dry-run", false, "show what would change, and change nothing")
	flags.BoolVar(&req.Partial, "partial", false, "leave alone the tasks that collide or are held, and undo the rest")
	flags.BoolVar(&req.Force, "force", false, "end other agents' holds, and finish without proof, where the undo needs it")
	a.secretFlag(cmd)
	return cmd
}

func (a *app) printUndone(res board.Undone, dryRun bool) {
	verb := "Undid"
	if res.Effect != board.Changed {
		verb = "Nothing to undo in"
	} else if dryRun {
		verb = "Would undo"
	}
	a.out.Printf("%s %s %s\n", verb, terminal.Yellow.Of(phrase.Commit(res.Target)), a.fitted(res.Subject, len(verb)+10))
	for _, ev := range res.Events {
		a.printDeed(ev, actionOf(ev))
	}
	a.confirmBranch(res.Outcome)
	a.warn(res.AllWarnings()...)
}
