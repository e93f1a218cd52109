package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"baton/gitstore/board"
	"baton/schema"
)

// taskPrefix begins the name of each branch that is made for a task.
const taskPrefix = "task/"

// DefaultRunBranch is the branch on which a run gathers work, unless it is given another.
const DefaultRunBranch = "baton/run"

// words makes a text fit for the name of a branch and of a folder: plain letters and digits, with hyphens between.
func words(text string, most int) string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
	var name string
	for word := range strings.FieldsFuncSeq(plain, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if name != "" && len(name)+len(word) >= most {
			break
		}
		name = strings.TrimPrefix(name+"-"+word[:min(len(word), most)], "-")
	}
	return name
}

// stemOf is how the names of a task's own branches begin.
func stemOf(id string) string { return taskPrefix + cmp.Or(words(id, 60), "task") }

// IsBranchOf reports whether a branch is named as one that was made for a task.
func IsBranchOf(branch, id string) bool { return strings.HasPrefix(branch+"-", stemOf(id)+"-") }

// Plan says where a task is to be worked on.
type Plan struct {
	Offer  board.Offer
	Branch string
	// Start is the commit at which Branch is to be made, or "" if it exists. From names the branch that has that.
	Start, From string
	Root        string
}

// Plan chooses the branch and the worktree for a task. One with earlier work resumes on its branch, but work that a
// run has gathered is mended on top, in a new one.
func (c *Clone) Plan(site board.Site, offer board.Offer, base Base) Plan {
	plan := Plan{Offer: offer, Branch: offer.Branch}
	switch {
	case offer.Branch == DefaultRunBranch:
		plan.Branch, base = "", Base{offer.Branch, site.Tip(offer.Branch)}
	case offer.Fetched != "" && !site.HasBranch(offer.Fetched):
		plan.Branch, plan.Start = offer.Fetched, site.Tip(offer.Branch)
	case offer.Fetched != "":
		plan.Branch = offer.Fetched
	}
	for _, w := range site.Worktrees { // which may have nothing but uncommitted files
		if plan.Branch == "" && w.Workplace != nil && w.Workplace.Task == offer.ID {
			plan.Branch = w.Workplace.Branch
		}
	}
	if plan.Branch == "" {
		plan.Branch, plan.Start, plan.From = c.newBranch(site, offer.Task, base), base.Commit, base.Name
	}
	plan.Root = cmp.Or(worktreeOf(site.Worktrees, plan.Branch).Root, c.pathFor(plan.Branch))
	return plan
}

// newBranch finds a name that no branch with commits of its own has, here or on the remote.
func (c *Clone) newBranch(site board.Site, task *schema.Task, base Base) string {
	first := strings.TrimSuffix(stemOf(task.ID)+"-"+strings.ToLower(words(task.Title, 32)), "-")
	isTaken := func(branch string) bool {
		return site.Tip(branch) != "" && !c.git.contains(base.Commit, site.Tip(branch))
	}
	name := first
	for n := 2; isTaken(name) || isTaken(remoteOf(site)+"/"+name); n++ {
		name = fmt.Sprint(first, "-", n)
	}
	return name
}

// ErrGone is wrapped by the error of a take that another was quicker with.
var ErrGone = errors.New("taken by another")

// ErrStalePlan is the error of a run's take that has had to wait for its branch, which may have changed meanwhile.
var ErrStalePlan = errors.New("its branch was still in use")

// aftermath is how long a run waits for what a killed one had started to end.
const aftermath = 15 * time.Second

// Take carries out a plan: it enters the worktree, and takes the task there. agent is "" for a person, and run is
// the branch on which a run will gather the work, or "". If the task cannot be taken, a new branch goes again.
func (c *Clone) Take(ctx context.Context, plan Plan, agent, run string) (*Place, board.Result, error) {
	p, err := c.Enter(ctx, plan.Branch, plan.Start, 0)
	if errors.Is(err, ErrInUse) && run != "" {
		if held, err := c.lock(ctx, heads+plan.Branch, aftermath); err == nil {
			held.release()
			return nil, board.Result{}, ErrStalePlan
		}
	}
	if errors.Is(err, ErrInUse) {
		return nil, board.Result{}, marked{err, ErrGone}
	} else if err != nil {
		return nil, board.Result{}, err
	}
	res, err := p.take(ctx, plan, agent, run)
	if err == nil {
		return p, res, nil
	}
	defer p.Close()
	if p.New {
		err = errors.Join(err, p.Discard(ctx).keptError(p.Branch))
	}
	if board.HasCode(err, board.Held, board.VersionConflict) {
		err = marked{err, ErrGone}
	}
	return nil, board.Result{}, err
}

func (p *Place) take(ctx context.Context, plan Plan, agent, run string) (board.Result, error) {
	if !p.New && run == "" && p.git.branch() != p.Branch {
		return board.Result{}, refusal(board.Busy, "the worktree of %s, %s, is not on that branch now; switch back there, or finish the rebase", p.Branch, p.Root)
	}
	if run != "" {
		if err := p.checkFree(false); err != nil {
			return board.Result{}, err
		}
	}
	before := p.Workplace
	p.Task, p.From, p.Agent, p.Run, p.Call.Agent = plan.Offer.ID, cmp.Or(p.From, plan.From), agent, run, agent
	if run != "" && plan.From == run {
		p.Inherited = plan.Start
	}
	if err := p.Save(); err != nil {
		return board.Result{}, err
	}
	res, err := p.Board.Update(ctx, p.Call, board.UpdateRequest{ID: p.Task, Fields: board.Fields{Status: string(schema.InProgress)}, Base: plan.Offer.Task})
	if err != nil && !p.New {
		p.Workplace = before
		err = errors.Join(err, p.Save())
	}
	return res, err
}

// Resume enters the worktree that an earlier run has left, as that run's agent. If someone has deleted it, it is made again.
func (c *Clone) Resume(ctx context.Context, left board.Workplace) (*Place, error) {
	p, err := c.Enter(ctx, left.Branch, "", aftermath)
	if err != nil {
		return nil, err
	}
	p.Task, p.Agent, p.Run, p.Call.Agent = left.Task, left.Agent, left.Run, left.Agent
	if err = p.checkFree(left.Progress.Step != ""); err == nil && p.isFresh {
		err = p.Save()
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}
