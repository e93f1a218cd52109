package board

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/message"
	"baton/schema"
)

// A task's commits are derived, and never stored. A code commit is a task's if
//
//  1. it has the task's Implements trailer, or
//  2. it brought the task's finish or hold, as a squash does, or
//  3. it says neither of any task, and was made during a hold: the holder's own
//     commit that ended the hold follows it on the same line, and has the same author.

// CodeCommit is a commit that changed code.
type CodeCommit struct {
	Commit  string    `json:"commit"`
	At      time.Time `json:"at"`
	Author  string    `json:"author"`
	Subject string    `json:"subject"`
	// Patch is its diff, if that was asked for.
	Patch string `json:"patch,omitempty"`
}

func (t *tracer) codeCommit(c *git.Commit) CodeCommit {
	return CodeCommit{Commit: c.ID.String(), At: c.Authored.UTC(), Author: c.Author, Subject: t.past.Secrets.From(message.FirstLine(c.Message))}
}

// TraceRequest asks for a task with its code commits.
type TraceRequest struct {
	ID string
	// Patch adds each commit's diff. That is the repository's code, so only its owner may ask.
	Patch bool
	// Only, if set, is the one of its commits that is wanted.
	Only string
	// IfWorkedOn spares the search for a task that has never been taken, which only a trailer typed by hand could name.
	IfWorkedOn bool
}

// Trace is Get with the task's commits on this branch, the default branch and the one that has its state.
func (b *Board) Trace(ctx context.Context, call Call, req TraceRequest) (Detail, error) {
	if err := requireOwner(call, "read code"); err != nil && req.Patch {
		return Detail{}, err
	}
	v, err := b.read(ctx, call)
	if err != nil {
		return Detail{}, err
	}
	e, err := v.Find("id", req.ID)
	if err != nil {
		return Detail{}, err
	}
	d, t := detailOf(v, e), &tracer{v: v, past: v.Snap.History()}
	if !v.Confined() && (workedOn(e) || !req.IfWorkedOn) {
		d.Commits, err = t.commitsOf(ctx, e)
	}
	d.Commits = slices.DeleteFunc(d.Commits, func(c CodeCommit) bool { return req.Only != "" && c.Commit != req.Only })
	for i := 0; err == nil && req.Patch && i < len(d.Commits); i++ {
		d.Commits[i].Patch, err = t.past.Patch(ctx, d.Commits[i].Commit)
	}
	if err != nil {
		return Detail{}, answer.AsError(err)
	}
	return d, nil
}

func workedOn(e view.Entry) bool { return e.Status != schema.Open || !e.Since.IsZero() }

// tracer relates commits to tasks.
type tracer struct {
	v    *view.View
	past *history.History
}

// told lists the tasks that a code commit itself tells of, by rules 1 and 2.
func (t *tracer) told(ctx context.Context, c history.Commit) ([]string, error) {
	ids := message.Implements(c.Message)
	if !c.Tasks {
		return ids, nil
	}
	rev, err := t.past.Revision(ctx, c.ID.String())
	for i := 0; err == nil && i < len(rev.IDs); i++ {
		var ed history.Edit
		ed, err = rev.Edit(rev.IDs[i])
		old, now := cmp.Or(ed.Old.Subject(), new(schema.Task)), cmp.Or(ed.New.Subject(), new(schema.Task))
		// A task that was imported as done was finished before any of this.
		if worked := now.Achieved() || now.Held(); worked && !view.SameState(old.State, now.State) && !isAsImported(now) && !slices.Contains(ids, ed.ID) {
			ids = append(ids, ed.ID)
		}
	}
	return ids, err
}

// holdAt is the state of the task in a file of a commit, if that is a hold.
func (t *tracer) holdAt(commit git.OID, file string) (hold schema.State, held bool) {
	tasks, _ := t.past.TasksOf(commit) // what cannot be read holds nothing
	if blob, _ := t.past.Blob(tasks, file); blob != "" {
		if r, _ := t.past.Parse(archive.File{Path: file, ID: blob}); isHold(r) {
			return r.Task.State, true
		}
	}
	return hold, false
}

// endsOwn reports whether c, which ends a hold, is the holder's own commit, and no merge, squash or takeover.
func endsOwn(c *git.Commit, hold schema.State) bool {
	m, ok := message.Parse(c.Message)
	return ok && len(c.Parents) == 1 && m.Steps == nil && (m.Agent == message.Value(hold.Owner) || hold.Owner == Human)
}

// goesOnAt reports whether a hold that lasts is being worked on at tip.
func (t *tracer) goesOnAt(tip git.OID, e view.Entry) bool {
	if there := e.Elsewhere(); there != nil {
		return tip != t.v.Snap.Head().Commit && tip == t.tipOf(there.Branch) && !e.Heads.Landed
	}
	return tip == t.v.Snap.Head().Commit && heldHere(t.v, e)
}

func (t *tracer) tipOf(branch string) git.OID {
	ref, _ := t.past.Repo.Ref("refs/heads/" + branch) // it is "" for what is no local branch
	return ref.Commit
}

func (t *tracer) commitsOf(ctx context.Context, e view.Entry) ([]CodeCommit, error) {
	local, upstream := t.v.Snap.Heads.Defaults()
	tips := []git.OID{t.v.Snap.Head().Commit, local.Commit, upstream.Commit, t.tipOf(cmp.Or(e.Elsewhere(), new(Elsewhere)).Branch)}
	slices.Sort(tips)
	if tips = slices.DeleteFunc(slices.Compact(tips), func(id git.OID) bool { return id == "" }); len(tips) == 0 {
		return nil, nil
	}
	file := strings.TrimPrefix(t.v.Item(e).File, layout.Path(""))
	candidates, err := t.past.Naming(ctx, tips, message.Trailers(e.ID), e.CreatedAt)
	if err == nil && workedOn(e) {
		var changes []git.OID
		changes, err = t.past.Changing(ctx, tips, file, e.CreatedAt)
		candidates = append(candidates, changes...)
	}
	found, file := map[git.OID]*git.Commit{}, layout.FromTrash(file)
	for _, id := range candidates {
		err = cmp.Or(err, t.collect(ctx, found, id, e.ID, file))
	}
	for _, tip := range tips {
		if hold, held := t.holdAt(tip, file); held && hold.SameMove(e.State) && t.goesOnAt(tip, e) {
			err = cmp.Or(err, t.during(ctx, found, tip, file, hold, ""))
		}
	}
	return t.newestFirst(found), err
}

// sinceTake lists the code commits that HEAD has gained while e's hold has lasted. It starts no process, and leaves out what cannot be read.
func (t *tracer) sinceTake(ctx context.Context, e view.Entry) []CodeCommit {
	found, file := map[git.OID]*git.Commit{}, strings.TrimPrefix(t.v.Item(e).File, layout.Path(""))
	// The time of the take ends the walk, with a margin for clocks that differ.
	const mostRead, margin = 300, time.Hour
	for id, n := t.v.Snap.Head().Commit, 0; id != "" && n < mostRead && !e.Since.IsZero(); n++ {
		c, err := t.past.Classify(id)
		if err != nil || c.Time.Before(e.Since.Add(-margin)) {
			break
		}
		if id = cmp.Or(c.Parents...); !c.Code {
			continue
		}
		// A tidied branch has the take after its code, which then has the trailer.
		if slices.Contains(message.Implements(c.Message), message.Value(e.ID)) {
			found[c.ID] = c.Commit
		} else if now, _ := t.holdAt(c.ID, file); now.SameMove(e.State) {
			if silent, _ := t.isSilentCode(ctx, c); silent {
				found[c.ID] = c.Commit
			}
		}
	}
	return t.newestFirst(found)
}

// collect adds to found what one commit, which names a task or changes its file, tells of that task.
func (t *tracer) collect(ctx context.Context, found map[git.OID]*git.Commit, commit git.OID, id, file string) error {
	c, err := t.past.Classify(commit)
	if err != nil {
		return err
	}
	if c.Code {
		ids, err := t.told(ctx, c)
		if err != nil {
			return err
		} else if slices.Contains(ids, message.Value(id)) || slices.Contains(ids, id) {
			found[c.ID] = c.Commit
		}
	}
	hold, held := t.holdAt(cmp.Or(c.Parents...), file)
	if after, _ := t.holdAt(c.ID, file); !held || after.SameMove(hold) || !endsOwn(c.Commit, hold) {
		return nil
	}
	return t.during(ctx, found, c.Parents[0], file, hold, c.Email)
}

// during adds the commits of rule 3, going back from last while a hold lasts. author is "" for a hold that has not ended.
func (t *tracer) during(ctx context.Context, found map[git.OID]*git.Commit, last git.OID, file string, hold schema.State, author string) error {
	for id := last; ctx.Err() == nil; {
		if now, _ := t.holdAt(id, file); !now.SameMove(hold) {
			return nil
		}
		c, err := t.past.Classify(id)
		if err != nil {
			return err
		}
		if silent, err := t.isSilentCode(ctx, c); err != nil {
			return err
		} else if silent && cmp.Or(author, c.Email) == c.Email {
			found[id] = c.Commit
		}
		id = cmp.Or(c.Parents...)
	}
	return ctx.Err()
}

// isSilentCode reports whether c changes code, and tells of no task itself.
func (t *tracer) isSilentCode(ctx context.Context, c history.Commit) (bool, error) {
	if !c.Code || len(c.Parents) > 1 {
		return false, nil
	}
	ids, err := t.told(ctx, c)
	return ids == nil, err
}

// newestFirst puts a commit before its parent if they have the same time.
func (t *tracer) newestFirst(found map[git.OID]*git.Commit) (commits []CodeCommit) {
	sorted := slices.Collect(maps.Values(found))
	depth := func(c *git.Commit) (n int) {
		for c = found[cmp.Or(c.Parents...)]; c != nil && n < 100; c = found[cmp.Or(c.Parents...)] {
			n++
		}
		return n
	}
	slices.SortFunc(sorted, func(a, b *git.Commit) int {
		return cmp.Or(b.Authored.Compare(a.Authored), cmp.Compare(depth(b), depth(a)), cmp.Compare(a.ID, b.ID))
	})
	for _, c := range sorted {
		commits = append(commits, t.codeCommit(c))
	}
	return commits
}
