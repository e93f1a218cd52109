package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"

	"baton/gitstore/board"
	"baton/schema"
	"baton/schema/phrase"
)

// Request asks for a task to work on.
type Request struct {
	// ID is "" for the best ready task that has all of Labels.
	ID     string
	Labels []string
	// From is the branch to start from; "" is the default one.
	From string
	// Agent is "" for a person.
	Agent  string
	DryRun bool
	// Output gets what the setup command prints.
	Output io.Writer
}

// Begun is a task that has been taken. Its Warnings and Cleared count also with an error.
type Begun struct {
	board.Result
	// Root is its worktree, and Env the environment for a program there.
	Root string
	Env  []string
	// Resumed means that its branch was there before.
	Resumed bool
	// Cleared has a sentence for each worktree that was removed on the way.
	Cleared []string
}

// Work takes a task in a worktree of its own, and readies that.
func (c *Clone) Work(ctx context.Context, req Request) (res Begun, err error) {
	var warnings []string
	defer func() { res.Warnings = append(warnings, res.Warnings...) }()
	if !req.DryRun {
		if err := c.Fetch(ctx); err != nil {
			warnings = append(warnings, err.Error())
		}
		res.Cleared = c.ClearLanded(ctx, "")
	}
	var missed []string // by a hair, to others who asked at the same time
	for {
		site, err := c.Site(ctx)
		if err != nil {
			return res, err
		}
		base, stale, err := c.startOf(site, req.From)
		if err != nil {
			return res, err
		}
		warnings = phrase.Names(append(warnings, stale))
		plan, err := c.choose(ctx, site, base, req, missed)
		if err != nil {
			return res, err
		}
		res.Item, res.Branch, res.Root, res.Resumed = plan.Offer.Item, plan.Branch, plan.Root, plan.Start == ""
		if req.DryRun {
			return res, nil
		}
		p, taken, err := c.Take(ctx, plan, req.Agent, "")
		if errors.Is(err, ErrGone) && req.ID == "" {
			missed = append(missed, plan.Offer.ID)
			continue
		} else if err != nil {
			return res, err
		}
		defer p.Close()
		res.Result, res.Root, res.Env = taken, p.Root, p.Environ()
		if err := p.Prepare(ctx, site, req.Output); err != nil {
			return res, fmt.Errorf("%s is yours, in %s, but %w; `baton work %s` tries that again", p.Task, p.Root, err, phrase.ShellWord(p.Task))
		}
		return res, nil
	}
}

func (c *Clone) choose(ctx context.Context, site board.Site, base Base, req Request, missed []string) (Plan, error) {
	offers, err := c.Board.Offer(ctx, c.Call, board.OfferRequest{From: base.Name, ID: req.ID, Labels: req.Labels})
	if err != nil {
		return Plan{}, err
	}
	i := slices.IndexFunc(offers.Tasks, func(o board.Offer) bool { return !slices.Contains(missed, o.ID) })
	if i < 0 {
		return Plan{}, refusal(board.NotFound, "%s", cmp.Or(offers.Why, "no task is ready: others have just taken the last"))
	}
	if task := offers.Tasks[i]; task.Status == schema.Done {
		where := ""
		if root := worktreeOf(site.Worktrees, task.Branch).Root; task.Branch != "" && root != "" {
			where = ", in " + root
		}
		return Plan{}, refusal(board.Conflict, "%s is %s%s; to work on it again, first run `baton reopen %s --note WHY`", task.ID, cmp.Or(task.Resolution, "done"), where, phrase.ShellWord(task.ID))
	}
	return c.Plan(site, offers.Tasks[i], base), nil
}

// Program returns the whole path of a program, so that it is found from another folder too.
func Program(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s cannot be started: %w", name, errors.Unwrap(err))
	}
	return filepath.Abs(path)
}
