package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/cmd/baton/internal/work"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema/phrase"
)

func newLandCmd(a *app) *cobra.Command {
	var req work.LandRequest
	cmd := &cobra.Command{
		Use:        "land [ID|BRANCH]",
		SuggestFor: []string{"merge", "ship"},
		Short:      "Check a finished branch on top of the default one, and bring it there",
		Long: `Tidy a branch, bring it up to date, run the checks on the result, and
fast-forward the default branch to it. Its worktree and the branch are then
removed, if nothing would be lost. Without an argument it is the current branch.

It is refused while one of its tasks is unfinished, has an unmet criterion or was
forced, and while its worktree has uncommitted work. A conflict or a failing
check changes nothing but a note on the task. The exit code is then 4.

With --pr the branch is pushed instead, and gh opens or updates a pull request.`,
		Example: `baton land
baton land r7c --dry-run
baton land baton/run --pr
baton land --into release-2`,
		Args:              argsAsInUse,
		ValidArgsFunction: firstArg(a.completeIDs("review")),
		RunE: func(cmd *cobra.Command, args []string) error {
			if req.Name = cmp.Or(args...); len(args) > 0 && phrase.Blank(req.Name) {
				return invalidf("the name is empty, as an unset variable gives; leave it out to land the current branch")
			} else if req.CheckLimit <= 0 {
				return invalidf("--timeout takes a length of time such as 90s or 30m")
			}
			return runLand(cmd.Context(), a, req)
		},
	}
	cmd.Flags().StringVar(&req.Into, "into", "", "land on this `BRANCH`, not on the default one")
	cmd.Flags().BoolVar(&req.Remote, "pr", false, "push the branch, and open or update a pull request")
	cmd.Flags().BoolVar(&req.Force, "force", false, "land what is committed, though a task is unfinished or unproven; the checks must still pass")
	cmd.Flags().DurationVar(&req.CheckLimit, "timeout", checkLimit, "stop a check after this `TIME`")
	cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, "say whether it could land, and change nothing; no check is run")
	return cmd
}

func runLand(ctx context.Context, a *app, req work.LandRequest) error {
	c, err := a.clone()
	if err != nil {
		return err
	}
	defer c.Close() //nolint:errcheck // all that was acknowledged is already on disk
	outliveReader() // or a closed pipe would end it between two steps
	req.Output = a.err.Unwrap()
	res, err := c.Land(ctx, req)
	for _, said := range res.Cleared {
		a.remarkf("%s", said)
	}
	if err != nil {
		a.warn(res.Warnings...)
		return err
	}
	var pr *work.PullRequest
	if res.Pushed != "" {
		if pr, err = openPullRequest(ctx, a, c, &res); err != nil {
			return fmt.Errorf("%s is pushed, but has no pull request: %w", res.Branch, err)
		}
	}
	if a.json {
		return a.printJSON(wire.Joined{res, dryRunJSON{req.DryRun}, struct {
			Tasks       []string          `json:"tasks"`
			PullRequest *work.PullRequest `json:"pull_request,omitempty"`
		}{wire.List(wire.IDs(res.Tasks)), pr}})
	}
	a.printLanded(res, req, pr)
	a.warn(phrase.Names(append(res.Warnings, res.SetAside))...)
	if res.Worktree == c.Here {
		a.remarkf("This folder is gone, so run: cd %s", phrase.ShellWord(c.Board.Root()))
	}
	return nil
}

// openPullRequest returns nil if there is no gh, and then adds to res what is left to do.
func openPullRequest(ctx context.Context, a *app, c *work.Clone, res *work.Landed) (*work.PullRequest, error) {
	d, err := c.Board.Diff(ctx, a.call(), board.DiffRequest{Base: res.Base(), Head: res.Commit})
	if err != nil {
		return nil, err
	}
	d.Head = res.Branch
	pr, err := c.OpenPullRequest(ctx, *res, withoutOrders(diffMarkdown(d)))
	if errors.Is(err, work.ErrNoGh) {
		res.Warnings = append(res.Warnings, fmt.Sprintf("%v, so open a pull request from %s into %s yourself; `baton diff %s --format markdown` prints its text",
			err, res.PushedAs, res.Into, phrase.ShellWord(res.Base()+".."+res.Branch)))
		return nil, nil
	}
	res.Warnings = append(res.Warnings, pr.Warnings...)
	return &pr, err
}

func (a *app) printLanded(res work.Landed, req work.LandRequest, pr *work.PullRequest) {
	effect, verb, where := board.Changed, "Landed", "on "+res.Into
	switch {
	case res.Already:
		effect, verb, where = board.Unchanged, res.Into+" already has all of", ""
	case req.DryRun && req.Remote:
		effect, verb, where = board.Unchanged, "Would check and push", "for a pull request into "+res.Into
	case req.DryRun:
		effect, verb = board.Unchanged, "Would check and land"
	case req.Remote:
		verb, where = "Pushed", "to "+res.Pushed+"/"+res.PushedAs
	}
	a.confirm(effect, verb, res.Branch, where)
	const most = 20
	for _, t := range res.Tasks[:min(len(res.Tasks), most)] {
		a.printTitle(t.ID, t.Title)
	}
	if more := len(res.Tasks) - most; more > 0 {
		a.out.Printf("  and %d more\n", more)
	}
	if res.Checks != nil && res.Commit != "" {
		a.out.Printf("The checks have passed on the result: %s.\n", phrase.Some(res.Checks))
	}
	switch {
	case pr != nil && pr.Updated:
		a.out.Printf("Updated %s\n", pr.URL)
	case pr != nil:
		a.out.Printf("Opened %s\n", pr.URL)
	case res.Kept != "":
		a.out.Printf("The branch stays, because %s.\n", res.Kept)
	case res.BranchRemoved:
		a.out.Printf("The branch is removed, with any worktree that it had.\n")
	}
}

func (a *app) printTitle(id, title string) {
	a.out.Printf("  %s  %s\n", terminal.Cyan.Of(id), phrase.Clip(title, 100))
}
