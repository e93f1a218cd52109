package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"baton/gitstore/board"
	"baton/schema"
	"baton/schema/phrase"
)

// Target says where a branch is to go, and on what terms.
type Target struct {
	// Into is a branch. Only a [LandRequest] may leave it out, for the default one.
	Into string
	// Remote has the branch checked on top of the remote's copy of Into, for a pull request. Into is not moved.
	Remote bool
	// Force gets past tasks that should not land, but not past a conflict or a check.
	Force bool
	// CheckLimit is how long a check may take, and Output gets what they print.
	CheckLimit time.Duration
	Output     io.Writer
	// Gathering is set if a run gathers on Into. Into then first gets what the default branch has gained, since the
	// checks are that branch's. And the branch stays up to date if they fail, so that the next agent sees why.
	Gathering *Gathering
}

// ErrNotReady is wrapped by the refusal of a branch whose tasks or uncommitted files should keep it from landing.
var ErrNotReady = errors.New("not ready to land")

// landing is one branch on its way.
type landing struct {
	*Place
	Target
	site board.Site
	base Base
	board.Landing
	// checked is the Code on which the checks have passed.
	checked   string
	hasMerges bool
	warnings  []string
}

// Land brings the place's branch up to date, checks the result and fast-forwards the target to it. If that
// conflicts or a check fails, the error is a [*Failure], and the branch is as it was. Landings on one target take turns.
func (p *Place) Land(ctx context.Context, to Target) (Landed, error) {
	l := &landing{Place: p, Target: to}
	turn, err := p.clone.lock(ctx, "landing on "+l.Into, forever)
	if err != nil {
		return Landed{}, err
	}
	defer turn.release()
	const tries = 10 // a note can move either branch while the checks run
	for range tries {
		if err = l.try(ctx, turn); !errors.Is(err, errMoved) {
			return l.result(), err
		}
	}
	return Landed{}, refusal(board.Busy, "%s or %s kept changing, so nothing has landed; try again", l.Branch, l.Into)
}

func (l *landing) try(ctx context.Context, turn lock) (err error) {
	if l.site, err = l.Board.Site(ctx, l.Call); err != nil {
		return err
	}
	if g := l.Gathering; g != nil && g.IsBehind(l.site) {
		l.warnings = append(l.warnings, BehindWarning(g.update(ctx, turn)))
		if l.site, err = l.Board.Site(ctx, l.Call); err != nil {
			return err
		}
	}
	if l.base, err = l.clone.baseFor(l.site, l.Target); err != nil {
		return err
	}
	if err := l.review(ctx); err != nil || l.Fork == l.Tip { // as after a kill that came just after the last step
		return err
	}
	warnings, err := l.checkCommitted()
	if l.warnings = append(l.warnings, warnings...); err != nil {
		return err
	}
	if err := l.updateAndCheck(ctx); err != nil {
		return err
	}
	if err := l.finishUp(ctx); err != nil {
		return err
	}
	if l.Code != l.checked {
		return errMoved
	} else if l.Remote {
		return nil
	}
	var ids []string
	for _, t := range l.Tasks {
		ids = append(ids, t.ID)
	}
	ids = append(ids, l.Filed...)
	reason := strings.Join(append([]string{board.LandAction}, ids[:min(len(ids), 100)]...), " ")
	return l.clone.move(ctx, l.lock, l.Into, l.site.Tip(l.Into), l.Tip, reason)
}

// baseFor is what a branch must be on top of.
func (c *Clone) baseFor(site board.Site, to Target) (Base, error) {
	if !to.Remote {
		return c.BaseOf(site, to.Into)
	}
	name := remoteOf(site) + "/" + to.Into
	if to.Into == site.Default {
		name = site.Upstream
	}
	if site.Tip(name) == "" {
		return Base{}, refusal(board.Invalid, "no remote has %s, so there is nothing to open a pull request against; push that branch first, or leave out --pr", to.Into)
	}
	return Base{name, site.Tip(name)}, nil
}

// review asks the board about the branch as it is now.
func (l *landing) review(ctx context.Context) (err error) {
	if l.Landing, err = l.Board.Landing(ctx, l.Call, l.Branch, l.base.Commit); err != nil || l.Force {
		return err
	}
	leaks, err := l.leaks()
	if err != nil {
		return err
	}
	l.Obstacles = append(l.Obstacles, leaks...)
	return notReady(l.Obstacles...)
}

// notReady is the refusal that has some clauses, or nil if there are none.
func notReady(obstacles ...string) error {
	if obstacles == nil {
		return nil
	}
	const most = 5
	if more := len(obstacles) - most; more > 0 {
		obstacles = append(obstacles[:most:most], strconv.Itoa(more)+" more should not land either")
	}
	return marked{refusal(board.Conflict, "%s", strings.Join(obstacles, "; and ")), ErrNotReady}
}

// updateAndCheck puts the branch back as it was if it fails, unless someone has committed there meanwhile.
func (l *landing) updateAndCheck(ctx context.Context) error {
	before := l.Tip
	if err := l.makeRoom(); err != nil {
		return err
	}
	err := l.update(ctx)
	if err == nil && l.Code != l.checked {
		if err = l.findUnresolved(); err == nil {
			err = l.check(ctx)
		}
	}
	if err != nil && l.Gathering == nil && l.Tip != before {
		if head, _ := l.git.run("rev-parse", "HEAD"); head == l.Tip {
			_, _ = l.git.as("baton land, called off").run("reset", "--quiet", "--keep", before) // if it fails, the branch only stays up to date
		}
	}
	return err
}

// update puts the branch on top of the base: by a rebase if nobody else has any of its commits, and else by a merge.
// A merge for a landing has the base as its first parent, so that the target's own line of commits goes on.
func (l *landing) update(ctx context.Context) error {
	out, err := l.git.run("rev-list", "--first-parent", "--parents", l.base.Commit+".."+l.Tip)
	if err != nil {
		return err
	}
	line := strings.Split(out, "\n") // each commit with its parents, the latest first
	l.hasMerges = slices.ContainsFunc(line, func(commit string) bool { return strings.Count(commit, " ") > 1 })
	if oldest := strings.Fields(line[len(line)-1]); len(oldest) > 1 && oldest[1] == l.base.Commit || l.Remote && l.Fork == l.base.Commit {
		return nil
	}
	onto, err := l.baseToMerge(ctx)
	if err != nil {
		return err
	}
	tree, conflicts, err := l.clone.mergeOnto(onto, l.Landing)
	if err != nil || conflicts != nil {
		return cmp.Or[error](err, &Failure{Reason: "it conflicts with " + l.base.Name + " in " + phrase.Some(conflicts)})
	}
	tidied, err := l.tidy(ctx)
	if err != nil {
		return err
	}
	if tidied.Before != len(line) || onto != l.base.Commit || l.Overrules || !l.rebase() {
		if err := l.merge(tree); err != nil {
			return err
		}
	}
	return cmp.Or(l.inherit(), l.review(context.WithoutCancel(ctx)))
}

// tidy leaves a branch that cannot be tidied as it is. Its result then counts no commit as the branch's own.
func (l *landing) tidy(ctx context.Context) (board.Tidied, error) {
	tidied, err := l.Board.Tidy(ctx, l.Call, board.TidyRequest{})
	if err != nil {
		l.warnings = append(l.warnings, l.Branch+" was not tidied: "+err.Error())
		return board.Tidied{}, ctx.Err()
	}
	if tidied.Commit != "" && tidied.OldTip != l.Tip {
		return tidied, errMoved
	}
	l.Tip, l.warnings = cmp.Or(tidied.Commit, l.Tip), append(l.warnings, tidied.Warnings...)
	return tidied, nil
}

// rebase reports whether it has succeeded. It can fail at one commit although the branch as a whole merges.
func (l *landing) rebase() bool {
	_, err := l.git.run("rebase", "--quiet", "--merge", "--no-autostash", "--no-autosquash", "--no-update-refs", "--no-fork-point", l.base.Commit)
	if err != nil {
		_, _ = l.git.run("rebase", "--abort") // which fails if it had not begun
	}
	return err == nil
}

func (l *landing) merge(tree string) error {
	message, first, second := mergeMessage(l.Branch, l.Into), l.base.Commit, l.Tip
	if l.Remote {
		message, first, second = mergeMessage(l.base.Name, l.Branch), l.Tip, l.base.Commit
	}
	commit, err := l.git.commitMerge(tree, message, first, second)
	if err != nil {
		return err
	}
	if err = l.git.fastForward(commit); err != nil && !l.git.contains(commit, "HEAD") {
		return errMoved
	}
	return err
}

// check has the checks run on the branch, up to the first that fails.
func (l *landing) check(ctx context.Context) error {
	if l.site.Checks == nil {
		l.checked = l.Code
		return nil
	}
	if err := l.Prepare(ctx, l.site, l.Output); err != nil {
		return err
	}
	var failed error
	verified, err := l.Board.Verify(ctx, l.Call, func(check schema.Check) bool {
		if name := schema.CheckNames([]schema.Check{check})[0]; failed == nil {
			fmt.Fprintf(l.Output, "%s: %s\n", name, strings.TrimSpace(check.Command))
			failed = l.runScript(ctx, "the check "+strconv.Quote(name), check.Command, l.CheckLimit, l.Output)
		}
		return failed == nil
	})
	if failure, ok := errors.AsType[*Failure](failed); ok {
		failure.Reason += " on top of " + l.base.Name
	}
	if err = cmp.Or(l.AfterChecks(), failed, err); err != nil {
		return err
	} else if verified.Unclean != "" {
		return &Failure{Reason: "the checks passed, but " + verified.Unclean}
	}
	l.checked = l.Code
	return nil
}

// finishUp gives the pass to the finishes that lack one, and to that of the branch's own task, and then tidies.
func (l *landing) finishUp(ctx context.Context) error {
	if err := l.review(ctx); err != nil || l.Code != l.checked {
		return cmp.Or(err, errMoved)
	}
	for _, t := range l.Tasks {
		if f := t.Finish; f == nil || t.Elsewhere != nil || f.Verdict != board.VerdictNotChecked && (f.Verdict != board.VerdictChecked || !IsBranchOf(l.Branch, t.ID)) {
			continue
		}
		res, err := l.Board.Update(ctx, l.Call, board.UpdateRequest{ID: t.ID, Fields: board.Fields{Status: string(schema.Done)}, Base: t.Task})
		if board.HasCode(err, board.VersionConflict) {
			return errMoved
		} else if err != nil {
			return err
		}
		if res.Branch == l.Branch {
			l.Tip = cmp.Or(res.Commit, l.Tip)
		}
	}
	if _, err := l.tidy(ctx); err != nil {
		return err
	}
	return l.review(ctx)
}

func (l *landing) result() Landed {
	return Landed{Branch: l.Branch, Into: l.Into, Commit: l.Tip, Tasks: l.Tasks, Checks: schema.CheckNames(l.site.Checks), Warnings: phrase.Names(l.warnings), base: l.base}
}
