package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema/phrase"
)

func newProposeCmd(a *app) *cobra.Command {
	var req board.ProposeRequest
	cmd := &cobra.Command{
		Use:   "propose [BRANCH]",
		Short: "Move the default branch's task commits to a branch, for a pull request",
		Long: `For a default branch that takes only pull requests: move its unpushed task
commits to the new branch BRANCH, and leave it equal to its upstream. The board
stays as it is meanwhile. It prints the command that pushes the new branch.

Commits whose changes have landed some other way are dropped, and those that
build on an open proposal join it.

If code is unpushed too, nothing is moved.`,
		Example: `baton propose
baton propose plan/key-rotation`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if req.Branch = strings.Join(args, ""); len(args) > 0 && phrase.Blank(req.Branch) {
				return invalidf("BRANCH is empty; leave it out to have a name made up")
			}
			res, err := ask(cmd.Context(), a, (*board.Board).Propose, req)
			if err != nil {
				return err
			}
			return a.printProposed(res, req.DryRun)
		},
	}
	cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, "show what would move, and change nothing")
	return cmd
}

func (a *app) printProposed(res board.Proposed, dryRun bool) error {
	push := ""
	if res.Branch != "" {
		push = "git push -u " + phrase.ShellWord(res.Remote) + " " + phrase.ShellWord(res.Branch)
	}
	if res.Rebuilt && push != "" {
		push += " --force-with-lease"
	}
	switch commits := phrase.Plural(res.Commits, "task commit"); {
	case a.json:
		return a.printJSON(wire.Joined{res, dryRunJSON{dryRun}, struct {
			Push string `json:"push,omitempty"`
		}{push}, outcomeOf(res.Outcome)})
	case push == "" && res.Landed > 0 && dryRun:
		a.out.Printf("Would drop %s from %s, since all of that has landed or is proposed.\n", phrase.Plural(res.Landed, "task commit"), res.From)
	case push == "" && res.Landed > 0:
		a.out.Printf("Nothing to propose: dropped %s from %s, since all of that has landed or is proposed.\n", phrase.Plural(res.Landed, "task commit"), res.From)
	case push == "":
		a.out.Printf("Nothing to propose: %s has no unpushed commit.\n", res.From)
	case dryRun:
		a.out.Printf("Would move %s from %s to %s.\n", commits, res.From, terminal.Bold.Of(res.Branch))
	case res.Rebuilt:
		a.out.Printf("Rebuilt the proposal %s on top of what has landed. It has %s. Push it again:\n  %s\n", terminal.Bold.Of(res.Branch), commits, push)
	case res.Extended:
		a.out.Printf("Moved %s from %s to the open proposal %s. Push it again:\n  %s\n", commits, res.From, terminal.Bold.Of(res.Branch), push)
	default:
		a.out.Printf("Moved %s from %s to %s. Push it, and open a pull request:\n  %s\n", commits, res.From, terminal.Bold.Of(res.Branch), push)
		a.remarkf("Once that is merged: git pull --ff-only && git branch -D %s", phrase.ShellWord(res.Branch))
	}
	a.warn(res.Warnings...)
	return nil
}
