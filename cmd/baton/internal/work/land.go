package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"baton/gitstore/board"
	"baton/schema/phrase"
)

// LandRequest asks for a branch to be landed, or with Remote for it to be pushed.
type LandRequest struct {
	// Name is a branch or a task's id. Without it, the branch is the one on which the command was given.
	Name string
	Target
	DryRun bool
}

// Landed is what came of a landing.
type Landed struct {
	Branch string `json:"branch"`
	Into   string `json:"into"`
	// Commit is the result, on which the checks have passed. It is "" in a dry run.
	Commit string       `json:"commit,omitempty"`
	Tasks  []board.Item `json:"-"`
	Checks []string     `json:"checks,omitempty"`
	// Already means that Into had all of the branch before.
	Already bool `json:"already,omitempty"`
	Removal
	// Pushed is the remote that has been given the branch, and PushedAs its name there.
	Pushed   string   `json:"pushed,omitempty"`
	PushedAs string   `json:"pushed_as,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Cleared has a sentence for each other worktree that was removed on the way.
	Cleared []string `json:"-"`

	base Base
}

// Base is the branch on top of which it was checked.
func (l Landed) Base() string { return l.base.Name }

// Land is [Place.Land] for a command: it finds the branch, leaves a note if that fails, and clears up afterwards.
func (c *Clone) Land(ctx context.Context, req LandRequest) (Landed, error) {
	if req.DryRun {
		return c.land(ctx, req)
	}
	unfetched := c.Fetch(ctx)
	res, err := c.land(ctx, req)
	if res.Cleared = c.ClearLanded(ctx, res.Branch); unfetched != nil {
		res.Warnings = append(res.Warnings, unfetched.Error())
	}
	return res, err
}

func (c *Clone) land(ctx context.Context, req LandRequest) (Landed, error) {
	site, err := c.Site(ctx)
	if err != nil {
		return Landed{}, err
	}
	res, err := c.planLanding(ctx, site, req)
	if err != nil {
		return Landed{}, err
	}
	req.Into = res.Into
	var pushTo string
	if req.Remote && !res.Already {
		if pushTo, err = c.nameOnRemote(ctx, site, res); err != nil {
			return res, err
		}
	}
	if req.DryRun && worktreeOf(site.Worktrees, res.Branch).Root == "" {
		return res, nil
	}
	p, err := c.Enter(ctx, res.Branch, "", 0)
	if err != nil {
		return Landed{}, err
	}
	defer p.Close()
	if p.Task == "" && !req.DryRun { // so that a later command removes a worktree that a kill has left
		err = p.Save()
	}
	_, uncommitted := p.checkCommitted()
	switch {
	case err != nil:
	case p.git.branch() != p.Branch:
		err = refusal(board.Busy, "%s is not on %s now; finish the rebase there, or switch back", p.Root, p.Branch)
	case uncommitted != nil && (!req.Force || !errors.Is(uncommitted, ErrNotReady)):
		err = uncommitted
	case req.DryRun:
		return res, nil
	case res.Already:
	case uncommitted != nil:
		res, err = c.landCopy(ctx, site, res.Branch, req.Target)
	default:
		res, err = p.Land(ctx, req.Target)
	}
	if err == nil && pushTo != "" {
		res.Pushed, res.PushedAs = remoteOf(site), pushTo
		err = c.push(ctx, res)
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		err = p.noteFailure(ctx, res, failure)
	}
	if err == nil && !req.Remote && res.base.Name == site.Default && c.hasParted(site) && !c.git.contains(cmp.Or(res.Commit, res.base.Commit), site.Tip(site.Upstream)) {
		res.Warnings = append(res.Warnings, partedWarning(site))
	}
	if err == nil && (!req.Remote || res.Already) {
		res.Removal = p.Remove(ctx, res.Into, cmp.Or(res.Commit, site.Tip(res.Branch)))
	} else if p.ours && p.Task == "" {
		p.Remove(ctx, "", "")
	}
	return res, err
}

// copyPrefix begins the name of a branch that stands in for another during a landing.
const copyPrefix = "baton-landing/"

// landCopy lands what a branch has committed, in a worktree of its own. The checks then do not see the files that
// are uncommitted in the branch's, and those are not touched.
func (c *Clone) landCopy(ctx context.Context, site board.Site, branch string, to Target) (Landed, error) {
	p, err := c.Enter(ctx, copyPrefix+branch, site.Tip(branch), 0)
	if err != nil {
		return Landed{}, err
	}
	defer p.Close()
	res, err := Landed{}, p.Save()
	if err == nil {
		res, err = p.Land(ctx, to)
	}
	res.Branch = branch
	return res, errors.Join(err, p.Discard(ctx).keptError(p.Branch))
}

// noteFailure leaves a note on the branch's own task, or else on the one that it finished last. It returns the
// error for the command.
func (p *Place) noteFailure(ctx context.Context, res Landed, failure *Failure) error {
	text := fmt.Sprintf("%s has not landed: %s", p.Branch, failure.Reason)
	if len(res.Tasks) == 0 {
		return refusal(board.Conflict, "%s", text)
	}
	task := res.Tasks[len(res.Tasks)-1]
	if own := slices.IndexFunc(res.Tasks, func(t board.Item) bool { return IsBranchOf(p.Branch, t.ID) }); own >= 0 {
		task = res.Tasks[own]
	}
	if _, err := p.Note(ctx, board.UpdateRequest{ID: task.ID, Once: true}, p.Branch+" could not land: ", failure); err != nil {
		return refusal(board.Conflict, "%s. No note could be left: %v", text, err)
	}
	return refusal(board.Conflict, "%s. That is noted on %s. Mend it on that branch, where `git merge %s` brings in what it has to fit", text, task.ID, phrase.ShellWord(res.base.Name))
}
