package board

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/story"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/message"
	"baton/schema"
)

// LandAction must begin the entry in a branch's reflog when work is landed there, and be followed by the ids of
// its tasks. That branch is then their home.
const LandAction = view.LandAction

// Landing is what a branch would bring to another.
type Landing struct {
	// Tip is the branch's commit, and Fork the one at which the two parted.
	Tip, Fork string
	// Code is the same for two commits exactly if they differ in nothing but tasks.
	Code string
	// Tasks are those that the branch has worked on, the one whose state it set last at the end.
	Tasks []Item
	// Filed has the ids of the other tasks that are new with it.
	Filed []string
	// Overrules means that it has a later state for a task that the default branch has blocked or cancelled. It must
	// be merged whole, since in a rebase its earlier commits would lose to that, and their ticks with them.
	Overrules bool
	// Obstacles has a clause for each task that should not land as it is.
	Obstacles []string
}

// Landing tells whether a branch may land on a commit. It may once each task that it has worked on has ended,
// and none of those has an unmet criterion, was forced, or had its criteria changed by an agent. The same goes for each
// task whose code it has, which must not have been cancelled or deleted either. That a finish is not checked is no
// obstacle, because whoever lands a branch runs the checks on the result.
func (b *Board) Landing(ctx context.Context, call Call, branch, onto string) (Landing, error) {
	s, err := b.clone.Begin(call, access.Read)
	if err != nil {
		return Landing{}, err
	}
	v, err := s.Glance(ctx)
	if err != nil {
		return Landing{}, err
	}
	span, err := v.Snap.History().Compare(ctx, onto, cmp.Or(v.Snap.Heads.TipOf(branch).String(), branch))
	if err != nil {
		return Landing{}, story.BadRevision("branch", err)
	}
	l := Landing{Tip: span.To, Fork: span.From}
	if l.Code, err = codeOf(s.Repo(), span.To); err != nil {
		return Landing{}, answer.AsError(err)
	}
	gate := landingGate{v, branch, s.PersonName()}
	for _, id := range span.IDs {
		ed, err := span.Edit(id)
		if err != nil {
			return Landing{}, answer.AsError(err)
		}
		if ed.New != nil && ed.New.Err != nil {
			l.Obstacles = append(l.Obstacles, ed.New.Path()+" cannot be read")
		}
		if e, ok := v.Entry(id); ok && isWorkedOn(ed) {
			l.Tasks, l.Overrules = append(l.Tasks, v.Item(e)), l.Overrules || v.AllHeads(e).UnseenStop() != nil
			if why := gate.obstacleTo(e, ed.New.Task.Achieved()); why != "" {
				l.Obstacles = append(l.Obstacles, view.Briefly(e.Task)+" "+why)
			}
		} else if ok && ed.Old == nil {
			l.Filed = append(l.Filed, id)
		}
	}
	ofCode, err := gate.obstaclesToCode(ctx, span, l.Tasks)
	if err != nil {
		return Landing{}, answer.AsError(err)
	}
	l.Obstacles = append(l.Obstacles, ofCode...)
	slices.SortStableFunc(l.Tasks, func(a, b Item) int { return a.Since.Compare(b.Since) })
	return l, nil
}

// isWorkedOn reports whether a change of a task's state shows work. Filing a task, importing it, and opening one
// that was blocked or finished before do not.
func isWorkedOn(ed history.Edit) bool {
	old, now := ed.Old.Subject(), ed.New.Subject()
	switch {
	case now == nil || ed.New.Trashed || old != nil && old.SameMove(now.State) || view.IsImported(now):
		return false
	case now.Held() || now.Achieved() || now.SentBack():
		return true
	}
	return old != nil && (now.Status != schema.Open || old.Status == schema.Open || old.Held())
}

func codeOf(repo *git.Repo, hex string) (string, error) {
	id, _ := git.ParseOID(hex) // Compare has read it
	commit, err := repo.ReadCommit(id)
	if err != nil {
		return "", err
	}
	entries, err := repo.ReadTree(commit.Tree)
	entries = slices.DeleteFunc(entries, func(e git.TreeEntry) bool { return e.Name == layout.Dir })
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, entries))), err
}

// CodeMessage returns the message for a commit of code that was made for a task, as the team wants its messages.
func (b *Board) CodeMessage(ctx context.Context, call Call, task *schema.Task) (string, error) {
	s, err := b.clone.Begin(call, access.Read)
	if err != nil {
		return "", err
	}
	v, err := s.Glance(ctx)
	if err != nil {
		return "", err
	}
	style, err := v.Snap.Style()
	if err != nil {
		return "", answer.AsError(err)
	}
	subject := message.Subject("", task.Title)
	if style.Prefix != "" || subject == "" { // a prefix shows that the team keeps to Conventional Commits
		subject = message.Subject("chore: work on ", task.Title)
	}
	text := message.WithImplements(subject, []string{task.ID})
	if style.SignedOffBy != "" {
		text += "Signed-off-by: " + style.SignedOffBy + "\n"
	}
	return text, nil
}

// ClearedRequest says that a branch and its worktree have been removed, and that nothing went with them.
type ClearedRequest struct {
	// Branch is "" if that has been kept, and Into is the branch that has its work.
	Branch, Into string
	// Worktree is the zero value if it had none.
	Worktree Worktree
}

// Cleared has the clone forget a branch, so that it is not looked for among lost work. The agent that a run had
// made up for its worktree is forgotten too.
func (b *Board) Cleared(ctx context.Context, call Call, req ClearedRequest) error {
	site, err := b.Site(ctx, call)
	if err != nil {
		return err
	}
	state := b.clone.Live
	if req.Worktree.GitDir != "" {
		b.clone.Home().Repo().ForgetWorktree(req.Worktree.GitDir)
	}
	if place := req.Worktree.Workplace; place != nil && place.Run != "" {
		err = cmp.Or(
			state.UpdatePresence(func(p *live.Presence, _ time.Time) error { delete(p.Agents, place.Agent); return nil }),
			state.Seen.Update(func(seen *live.Seen) error { delete(seen.Agents, place.Agent); return nil }),
		)
	}
	err = cmp.Or(err, state.Assignments.Update(func(known *live.Assignments) error { delete(known.ByBranch, req.Branch); return nil }))
	var into live.Branch
	if req.Into != site.Default && site.HasBranch(req.Into) {
		into = live.Branch{Name: req.Into, Commit: site.Tip(req.Into), Base: site.snap.Heads.BaseTasksOf(req.Into).String()}
	}
	return cmp.Or(err, state.Branches.Update(func(known *live.Branches) error {
		known.Land(req.Branch, into, site.snap.StillHas)
		return nil
	}))
}
