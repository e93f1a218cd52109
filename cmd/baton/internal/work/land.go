package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"baton/gitstore/board"
	"baton/schema"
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

// planLanding finds the branch and its target, and refuses what can be refused before anything is touched.
func (c *Clone) planLanding(ctx context.Context, site board.Site, req LandRequest) (res Landed, err error) {
	res.Into = cmp.Or(req.Into, site.Default)
	if res.Branch, err = c.branchNamed(ctx, site, req.Name); err != nil {
		return res, err
	} else if res.Branch == res.Into {
		return res, refusal(board.Invalid, "%s is where work lands; name a task or a branch to land on it, as `baton list --status review` shows them", res.Into)
	} else if !site.HasBranch(res.Into) && site.Tip(res.Into) != "" {
		return res, refusal(board.Invalid, "%s is not a local branch; for a pull request, add --pr and leave out the remote's name", res.Into)
	}
	if res.Into == DefaultRunBranch && !site.HasBranch(res.Into) && !req.DryRun { // it has landed while this task waited
		if _, err := c.git.run("branch", "--no-track", res.Into, cmp.Or(site.Tip(site.Default), site.Tip(site.Upstream))); err != nil {
			return res, err
		} else if site, err = c.Site(ctx); err != nil {
			return res, err
		}
	}
	req.Into = res.Into
	if res.base, err = c.baseFor(site, req.Target); err != nil {
		return res, err
	}
	landing, err := c.Board.Landing(ctx, c.Call, res.Branch, res.base.Commit)
	if err != nil {
		return res, err
	}
	res.Tasks, res.Checks = landing.Tasks, schema.CheckNames(site.Checks)
	if res.Already = c.hasLanded(landing.Tip, res.base.Commit, landing.Tasks) && len(landing.Obstacles) == 0; res.Already {
		return res, nil
	}
	if err := c.checkScope(site, req.Name, req.Target, res, landing); err != nil {
		return res, err
	}
	if !req.Force && landing.Obstacles != nil {
		return res, notReady(landing.Obstacles...)
	}
	if req.DryRun {
		if _, conflicts, err := c.mergeOnto(res.base.Commit, landing); err != nil || conflicts != nil {
			return res, cmp.Or(err, refusal(board.Conflict, "%s conflicts with %s in %s", res.Branch, res.base.Name, phrase.Some(conflicts)))
		}
	}
	return res, nil
}

// checkScope refuses a landing that would bring more than its user is likely to mean.
func (c *Clone) checkScope(site board.Site, name string, to Target, res Landed, landing board.Landing) error {
	if place := worktreeOf(site.Worktrees, res.Branch).Workplace; place != nil && place.From != "" && !to.Force && to.Into == site.Default {
		from := cmp.Or(place.Run, place.From)
		shared, _ := c.git.run("merge-base", landing.Tip, cmp.Or(site.Tip(from), landing.Fork)) // which fails if they share nothing
		if from != site.Default && from != site.Upstream && shared != "" && !c.hasLanded(shared, res.base.Commit, landedOf(landing.Tasks)) {
			return notReady(fmt.Sprintf("%s was started from %s, whose work would land with it; land that first, or add --into %s", res.Branch, from, phrase.ShellWord(from)))
		}
	}
	if name != "" && !site.HasBranch(name) && len(res.Tasks) > 1 && !strings.HasPrefix(res.Branch, taskPrefix) {
		return refusal(board.Invalid, "%s is one of %d tasks on %s, which land together; to do that, run `baton land %s`", name, len(res.Tasks), res.Branch, phrase.ShellWord(res.Branch))
	}
	return nil
}

// LandCommand is what a person types to land a task that is in review. It is "" if another machine has its branch.
func LandCommand(site board.Site, it board.Item) string {
	branch := it.Review().Branch
	place := worktreeOf(site.Worktrees, branch).Workplace
	switch {
	case it.Elsewhere != nil && it.Elsewhere.Machine != "":
		return ""
	case !site.HasBranch(branch):
		_, local, _ := strings.Cut(branch, "/")
		return fmt.Sprintf("git branch %s %s && baton land %[1]s", phrase.ShellWord(local), phrase.ShellWord(branch))
	case place != nil && place.Run != "":
		return fmt.Sprintf("baton land %s --into %s", phrase.ShellWord(branch), phrase.ShellWord(place.Run))
	}
	return "baton land " + phrase.ShellWord(branch)
}

// branchNamed returns the local branch that has a name, or else the work of the task with that id.
func (c *Clone) branchNamed(ctx context.Context, site board.Site, name string) (string, error) {
	if name == "" {
		here := slices.IndexFunc(site.Worktrees, func(w board.Worktree) bool { return w.Root == c.Here && w.Branch != "" })
		if here < 0 {
			return "", refusal(board.Invalid, "HEAD is on no branch; name the task or the branch to land")
		}
		return site.Worktrees[here].Branch, nil
	} else if site.HasBranch(name) {
		return name, nil
	}
	offers, err := c.Board.Offer(ctx, c.Call, board.OfferRequest{From: cmp.Or(site.Upstream, site.Default), ID: name})
	if refused, ok := errors.AsType[*board.Error](err); ok && refused.Code == board.NotFound {
		return "", refusal(board.NotFound, "there is no local branch and no task %q", phrase.Clip(name, 80))
	} else if err != nil {
		return "", err
	}
	task := offers.Tasks[0]
	if i := slices.IndexFunc(site.Worktrees, func(w board.Worktree) bool { return w.Workplace != nil && w.Workplace.Task == task.ID }); i >= 0 && task.Branch == "" {
		return site.Worktrees[i].Workplace.Branch, nil
	}
	switch review := task.Review(); {
	case review != nil && site.HasBranch(review.Branch):
		return review.Branch, nil
	case task.Fetched != "":
		return "", refusal(board.NotFound, "the work on %s is on %s, and on no local branch; run `git switch %s` first", task.ID, task.Branch, phrase.ShellWord(task.Fetched))
	case task.Branch != "":
		return task.Branch, nil
	case isLanded(task.Item):
		return "", refusal(board.NotFound, "%s has landed already", task.ID)
	}
	return "", refusal(board.NotFound, "no branch has work on %s; `baton work %[1]s` begins it", phrase.ShellWord(task.ID))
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
	return res, errors.Join(err, p.Discard(ctx))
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
	return refusal(board.Conflict, "%s. Nothing has changed but for a note on %s. Mend it on that branch, where `git merge %s` brings in what it has to fit", text, task.ID, phrase.ShellWord(res.base.Name))
}
