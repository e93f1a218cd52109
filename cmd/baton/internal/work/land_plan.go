package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"baton/gitstore/board"
	"baton/schema"
	"baton/schema/phrase"
)

// This file decides what a landing is to be, before anything is touched.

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
	if board.HasCode(err, board.NotFound) {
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
