// Package rewrite has the two verbs that move a branch instead of adding a commit to it: tidy and propose.
package rewrite

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/session"
	"baton/gitstore/board/internal/story"
	"baton/gitstore/board/internal/trace"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/proposal"
	"baton/schema/phrase"
)

// TidyRequest asks for a branch's task commits to be folded together.
type TidyRequest struct {
	// DryRun reports what would be done, and changes nothing.
	DryRun bool
}

// Tidied is the result of tidying. Its Commit is the new tip.
type Tidied struct {
	answer.Outcome `json:"-"`
	// OldTip is where the branch was. The reflog keeps it.
	OldTip string `json:"old_tip"`
	// Before counts the commits that could be rewritten, and Commits are those in their place, oldest first.
	Before  int          `json:"commits_before"`
	Commits []TidyCommit `json:"commits"`
}

// TidyCommit is one commit of a tidy branch.
type TidyCommit struct {
	// Commit is "" in a dry run.
	Commit  string `json:"commit,omitempty"`
	Subject string `json:"subject"`
	// Kind is "code" or "tasks".
	Kind string `json:"kind"`
	// Implements has the tasks that a code commit was made for.
	Implements []string `json:"implements,omitempty"`

	like    *git.Commit // nil for a new one
	message string
	// code and tasks are the old commits whose files it has, outside the tasks folder and in it.
	code, tasks *git.Commit
	replaces    []git.OID
}

// Tidy is the verb of that name, for a call that has begun.
func Tidy(ctx context.Context, s *session.Session, v *view.View, req TidyRequest) (Tidied, error) {
	t, err := planTidy(ctx, v)
	if err == nil && t.Effect == answer.Changed && !req.DryRun {
		err = t.carryOut(ctx, s)
	}
	if err != nil {
		return Tidied{}, answer.AsError(err)
	}
	return t.Tidied, nil
}

// tidying is one branch being tidied.
type tidying struct {
	Tidied
	v     *view.View
	past  *history.History
	style message.Style
	old   []history.Commit

	verdicts map[git.OID]trace.Verdict
	// waiting are Baton's commits that have no place among the new ones yet.
	waiting []ownCommit
	// code and tasks are those of the last of the new commits.
	code, tasks *git.Commit
}

func planTidy(ctx context.Context, v *view.View) (t *tidying, err error) {
	head := v.Snap.Head()
	t = &tidying{v: v, past: v.Snap.History()}
	t.Branch, t.OldTip, t.Commits = v.Snap.Branch, head.Commit.String(), []TidyCommit{}
	if head.Ref == "" {
		return nil, answer.Errorf(answer.Invalid, "", "HEAD is on no branch; finish what git is doing, or switch to the branch to tidy")
	} else if head.Commit == "" {
		return t, nil
	}
	if t.old, err = t.past.Unshared(ctx, head); err != nil || len(t.old) == 0 {
		return t, err
	}
	if len(t.old[0].Parents) == 0 {
		return nil, answer.Errorf(answer.Invalid, "", "no other branch or remote has any commit of %s, so tidying would rewrite its whole history; tidy a branch that starts from it", t.Branch)
	}
	if t.style, err = v.Snap.Style(); err != nil {
		return nil, err
	}
	if t.code, err = t.past.Repo.ReadCommit(t.base()); err != nil {
		return nil, err
	}
	t.Before, t.tasks = len(t.old), t.code
	newestFirst := slices.Clone(t.old)
	slices.Reverse(newestFirst)
	if t.verdicts, err = trace.OnHead(v).Verdicts(ctx, newestFirst); err != nil {
		return nil, err
	}
	for _, c := range t.old {
		if err := t.add(ctx, c); err != nil {
			return nil, err
		}
	}
	if err := t.foldWaiting(); err != nil {
		return nil, err
	}
	if err := t.warnOfSecrets(); err != nil {
		return nil, err
	}
	if !slices.EqualFunc(t.old, t.Commits, func(old history.Commit, c TidyCommit) bool { return old.Commit == c.like && old.Message == c.message }) {
		t.Effect = answer.Changed
	}
	return t, nil
}

// warnOfSecrets names the commits that would still bring a redacted text into the branch's history.
func (t *tidying) warnOfSecrets() error {
	previous := t.base()
	for i := 0; i < len(t.Commits) && len(t.past.Secrets) > 0; i++ {
		changes, err := proposal.Between(t.past.Archive, previous, t.Commits[i].tasks.ID, nil)
		if err != nil {
			return err
		}
		previous = t.Commits[i].tasks.ID
		for _, c := range changes {
			if c.New != nil && c.New.Without(t.past.Secrets).Withheld > 0 {
				t.Warnings = append(t.Warnings, "the commit \""+t.Commits[i].Subject+"\" still holds a redacted text; before you push, run `baton check --fix`, and squash that commit with the one that takes the text out")
				break
			}
		}
	}
	return nil
}

func (t *tidying) base() git.OID { return t.old[0].Parents[0] }

// add takes in the next of the old commits.
func (t *tidying) add(ctx context.Context, c history.Commit) (err error) {
	own := ownCommit{Commit: c}
	if c.Tasks {
		if own, err = t.read(ctx, c); err != nil {
			return err
		}
	}
	mixed := IsMixed(t.v, t.style, c)
	switch {
	case c.Tasks && (mixed || !c.Code && isOwn(t.style, c)):
		t.waiting = append(t.waiting, own)
		if !c.Code {
			return nil
		}
	case c.Tasks:
		if err := t.foldWaiting(); err != nil {
			return err
		}
		t.tasks = c.Commit
	}
	kept := TidyCommit{Kind: "tasks", like: c.Commit, message: c.Message, replaces: []git.OID{c.ID}}
	if mixed {
		if kept.message, err = t.resubject(ctx, c); err != nil {
			return err
		}
	}
	if !c.IsTaskCommit() {
		kept.Kind, kept.message = "code", message.WithImplements(kept.message, t.verdicts[c.ID].Sure)
		kept.Implements = message.Implements(kept.message)
	}
	t.code = c.Commit
	t.place(kept)
	return nil
}

func (t *tidying) place(c TidyCommit) {
	c.Subject, c.code, c.tasks = t.past.Secrets.From(message.FirstLine(c.message)), t.code, t.tasks
	t.Commits = append(t.Commits, c)
}

// isOwn reports whether Baton wrote a commit's message.
func isOwn(style message.Style, c history.Commit) bool {
	prefix, _, _, _ := message.Split(message.FirstLine(c.Message))
	_, parses := message.Parse(c.Message)
	return parses && (prefix == message.DefaultPrefix || prefix == style.Prefix)
}

// read finds what a commit did to the board.
func (t *tidying) read(ctx context.Context, c history.Commit) (ownCommit, error) {
	own := ownCommit{Commit: c}
	rev, err := t.past.Revision(ctx, c.ID.String())
	if err != nil {
		return own, err
	}
	own.redacts = rev.Verb == "redact" || slices.ContainsFunc(rev.IDs, func(id string) bool {
		ed, _ := rev.Edit(id) // the events below report what cannot be read
		return ed.Old != nil && ed.New != nil && ed.Old.Withheld > ed.New.Withheld
	})
	for _, p := range slices.Backward(story.PartsOf(rev)) {
		ev, ok, err := p.Event(t.v, rev)
		if err != nil {
			return own, err
		} else if !ok {
			continue
		}
		ed, _ := p.Edit(t.v, rev) // the event has read it
		own.events, own.steps = append(own.events, ev), append(own.steps, story.StepOf(ev, ed.New))
	}
	return own, nil
}

// resubject is the message for the code that was under a task commit's subject.
func (t *tidying) resubject(ctx context.Context, c history.Commit) (string, error) {
	files, err := t.past.CodeFiles(ctx, c.ID)
	subject := message.Subject("Change ", phrase.Some(files))
	if t.style.Prefix != "" {
		subject = message.Subject("chore: change ", phrase.Some(files))
	}
	t.Warnings = append(t.Warnings, "the code in "+phrase.Commit(c.ID.String())+" had a task commit's subject, and gets a commit of its own, \""+subject+"\"; reword or squash that one with `git rebase -i`")
	return message.Resubject(c.Message, subject), err
}

// carryOut stores the new commits and moves the branch. One that would come out as it was stays itself.
func (t *tidying) carryOut(ctx context.Context, s *session.Session) error {
	repo, tip := s.Repo(), t.base()
	var rewrites git.Rewrites
	for i := range t.Commits {
		c := &t.Commits[i]
		tree, err := repo.WithEntryOf(ctx, c.code.Tree, layout.Dir, c.tasks.Tree)
		if err != nil {
			return err
		}
		c.message = message.Retarget(c.message, rewrites.NewID)
		if c.like != nil && c.like.Tree == tree && c.like.Message == c.message && cmp.Or(c.like.Parents...) == tip {
			tip = c.like.ID
		} else if tip, err = repo.Recommit(ctx, c.like, tree, tip, c.message, t.v.Now.Local()); err != nil {
			return err
		}
		c.Commit, c.Subject, rewrites = tip.String(), t.past.Secrets.From(message.FirstLine(c.message)), rewrites.With(tip, c.replaces...)
	}
	if err := s.Move(ctx, t.v.Snap.Head(), tip, "baton tidy"); err != nil {
		return err
	}
	t.Commit, t.Warnings = tip.String(), append(t.Warnings, repo.Announce(ctx, rewrites)...)
	return nil
}

// IsMixed reports whether code is under a task commit's subject, as after `git commit --amend` or `--fixup HEAD`.
func IsMixed(v *view.View, style message.Style, c history.Commit) bool {
	subject := message.FirstLine(c.Message)
	if mark := strings.LastIndex(subject[:max(strings.Index(subject, ": "), 0)], "! "); mark >= 0 {
		subject = subject[mark+len("! "):]
	}
	prefix, _, rest, hasVerb := message.Split(subject)
	if !c.Code || len(c.Parents) > 1 || !hasVerb {
		return false
	}
	// A prefix such as "chore" is also that of people's commits, so it takes more.
	_, isBatons := message.Parse(c.Message)
	id, _, _ := strings.Cut(rest, " ")
	forTasksOnly := prefix == message.DefaultPrefix || prefix == style.Prefix && strings.Contains(prefix, message.DefaultPrefix)
	return forTasksOnly || isBatons && (prefix == style.Prefix || strings.Contains(c.Message, "\nTask: "+id+"\n")) || prefix == style.Prefix && v.Snap.Record(id) != nil
}
