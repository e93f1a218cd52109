package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema/phrase"
)

// dryRunJSON is part of what a command prints that has --dry-run.
type dryRunJSON struct {
	DryRun bool `json:"dry_run,omitempty"`
}

func newTidyCmd(a *app) *cobra.Command {
	var req board.TidyRequest
	cmd := &cobra.Command{
		Use:        "tidy",
		SuggestFor: []string{"squash", "fold"},
		Short:      "Fold this branch's task commits together, after the code",
		Long: `Rewrite this branch as its code commits, each with an Implements trailer for the
task that it was made for, and then Baton's own commits, folded into as few as tell the
same log: mostly one. A commit in which a person changed the board stays whole.

Only commits since the last merge that are not pushed and that no other branch
has are rewritten. Your files and what you have staged stay as they are.`,
		Example: `baton tidy --dry-run
baton tidy && git push -u origin HEAD`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			res, err := ask(cmd.Context(), a, (*board.Board).Tidy, req)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(wire.Joined{res, dryRunJSON(req), outcomeOf(res.Outcome)})
			}
			a.printTidied(res, req.DryRun)
			return nil
		},
	}
	cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, "show the commits that would result, and change nothing")
	return cmd
}

func (a *app) printTidied(res board.Tidied, dryRun bool) {
	defer a.warn(res.Warnings...)
	verb := "Tidied"
	switch {
	case res.Before == 0:
		a.out.Printf("Nothing to tidy: since its last merge, %s has no commit that is unpushed and on no other branch.\n", res.Branch)
		return
	case res.Effect != board.Changed:
		a.out.Printf("Nothing to tidy: %s is tidy already.\n", res.Branch)
		return
	case dryRun:
		verb = "Would tidy"
	}
	a.out.Printf("%s %s: %s into %d\n", verb, terminal.Bold.Of(res.Branch), phrase.Plural(res.Before, "commit"), len(res.Commits))
	for _, c := range res.Commits {
		subject := c.Subject
		if len(c.Implements) > 0 {
			subject += " (implements " + strings.Join(c.Implements, ", ") + ")"
		}
		a.out.Hanging(terminal.Yellow.Of(strings.TrimRight("  "+phrase.Commit(c.Commit), " ")+"  "), terminal.Plain.Of(terminal.Line(subject)))
	}
	if !dryRun {
		a.remarkf("To go back: git reset --soft %s", phrase.Commit(res.OldTip))
	}
}
