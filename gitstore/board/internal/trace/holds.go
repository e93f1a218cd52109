package trace

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/index"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/message"
	"baton/schema"
)

// evidence is how well history shows that a holder was at work on some line of commits.
type evidence uint8

const (
	none evidence = iota
	// lapsed means that the holder had been silent for its lease by then.
	lapsed
	// doubtful means that the commit is older than the hold, or that the hold came with the default branch and
	// its holder has done nothing on this one.
	doubtful
	shown
)

// candidate is a task as a commit has it, in progress.
type candidate struct {
	*schema.Task
	file     string
	evidence evidence
}

// workedOn lists, for each of commits, the tasks that were being worked on when it was made.
func (w *Walker) workedOn(ctx context.Context, commits []history.Commit) (map[git.OID][]candidate, error) {
	held, err := w.heldAt(commits)
	if err != nil || len(held) == 0 {
		return nil, err
	}
	var starts []git.OID
	for _, c := range commits {
		if held[c.ID] != nil {
			starts = append(starts, c.ID)
		}
	}
	next, err := w.past.Successors(ctx, w.tips, starts)
	if err != nil {
		return nil, err
	}
	for _, c := range commits {
		for i, task := range held[c.ID] {
			held[c.ID][i].evidence = w.follow(ctx, c, task, next)
			if c.Authored.Before(task.Since.Truncate(time.Second)) { // a rebase or a cherry-pick has brought it here
				held[c.ID][i].evidence = min(held[c.ID][i].evidence, doubtful)
			}
		}
		held[c.ID] = slices.DeleteFunc(held[c.ID], func(task candidate) bool { return task.evidence == none })
	}
	return held, ctx.Err()
}

// heldAt lists the tasks that each of commits has in progress. It starts from this checkout's, and reads only the files that differ.
func (w *Walker) heldAt(commits []history.Commit) (map[git.OID][]candidate, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	var files []string
	for _, id := range w.v.Snap.Having(1, index.InProgress) {
		if r := w.v.Snap.Task(id); r != nil && r.Task.Status == schema.InProgress {
			files = append(files, r.File)
		}
	}
	holds, err := w.past.HoldsAt(w.v.Snap.Head().Commit, files)
	held := map[git.OID][]candidate{}
	for i := 0; err == nil && i < len(commits); i++ {
		id := commits[i].ID
		err = holds.GoTo(id)
		for _, file := range slices.Sorted(maps.Keys(holds.Files)) {
			if task := w.holdAt(id, file); task != nil {
				held[id] = append(held[id], candidate{Task: task, file: file})
			}
		}
	}
	return held, err
}

// holdAt returns the task in a file of a commit if it is held there, and otherwise nil. What cannot be read holds nothing.
func (w *Walker) holdAt(commit git.OID, file string) *schema.Task {
	tasks, _ := w.past.TasksOf(commit)
	blob, _ := w.past.Blob(tasks, file)
	if blob == "" {
		return nil
	}
	r, _ := w.past.Parse(archive.File{Path: file, ID: blob})
	if r == nil || r.Task == nil || r.Trashed || !r.Task.Held() {
		return nil
	}
	return r.Task
}

// lastsAt reports whether a commit has the same hold as task.
func (w *Walker) lastsAt(commit git.OID, task candidate) bool {
	now := w.holdAt(commit, task.file)
	return now != nil && now.SameMove(task.State)
}

// follow goes forwards from c, along every line of first parents, for as long as the hold on task lasts.
func (w *Walker) follow(ctx context.Context, c history.Commit, task candidate, next map[git.OID][]git.OID) (found evidence) {
	e, known := w.v.Entry(task.ID)
	if !known {
		return none
	}
	// A hold that is still in force has lasted wherever it leads, so the commits on the way need not be read.
	inForce := e.SameMove(task.State)
	for line := []git.OID{c.ID}; len(line) > 0 && ctx.Err() == nil; line = line[1:] {
		id := line[0]
		if !inForce && !w.lastsAt(id, task) {
			if end, err := w.past.Repo.ReadCommit(id); err == nil && end.Email == c.Email && isHoldersOwn(end, task.Owner) {
				return shown
			}
			continue
		}
		line = append(line, next[id]...)
		if inForce && slices.Contains(w.tips, id) && w.lastsAt(id, task) && w.isByThisClone(c) {
			found = max(found, w.atTip(id, e, task.file))
		}
	}
	if w.v.LapsedAt(e, c.Authored) {
		return min(found, lapsed)
	}
	return found
}

// isHoldersOwn reports whether the holder itself made a commit that ends its hold, which is then no merge, squash or takeover.
func isHoldersOwn(c *git.Commit, holder string) bool {
	m, ok := message.Parse(c.Message)
	return ok && len(c.Parents) == 1 && m.Steps == nil && (m.Agent == message.Value(holder) || holder == live.Human)
}

// isByThisClone reports whether c has the author that this clone's agents commit as.
func (w *Walker) isByThisClone(c history.Commit) bool {
	author, _ := w.past.Repo.Author() // a config that cannot be read has failed the call
	return strings.HasSuffix(author, "<"+c.Email+">")
}

// atTip tells whether the holder of e, whose hold is in force, works at a tip that has this hold.
func (w *Walker) atTip(tip git.OID, e view.Entry, file string) evidence {
	switch {
	case tip != w.v.Snap.Head().Commit:
		if there := e.Elsewhere(); there != nil && tip == w.v.Snap.Heads.TipOf(there.Branch) && !e.Heads.Landed {
			return shown
		}
		return none
	case !w.v.HeldHere(e):
		return none
	case w.v.Snap.OnDefault() || !w.v.Landed(e):
		return shown
	}
	local, _ := w.v.Snap.Heads.Defaults()
	landed := w.holdAt(local.Commit, file)
	if landed != nil && schema.ZonesChanged(landed, w.holdAt(tip, file))&schema.HoldersZone == 0 {
		return doubtful
	}
	return shown
}
