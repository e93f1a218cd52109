package board

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/layout"
	"baton/schema"
)

// Explained is the tasks behind some code, by the rules for a task's commits.
type Explained struct {
	// Place is the path from the top of the worktree, with its lines.
	Place string
	// Tasks has the one with the latest commit first.
	Tasks []Behind
	// Others are the commits that no task is behind.
	Others []CodeCommit
	// Uncommitted means that one of the lines is in no commit.
	Uncommitted bool
	Warnings    []string
}

// Behind is a task, with those of its commits that made the code in question.
type Behind struct {
	Item    Item
	Commits []CodeCommit
}

// mostExplained is how many of a file's or a folder's commits are looked at.
const mostExplained = 100

// Why gives the tasks behind a place: a file, a folder, FILE:LINE or FILE:FIRST-LAST.
func (b *Board) Why(ctx context.Context, call Call, place string) (Explained, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return Explained{}, err
	}
	return explain(v, ctx, place)
}

// CutLines parts a place into its path and the rest, which is "" or begins with a colon.
func CutLines(place string) (path, lines string) {
	at := strings.LastIndexByte(place, ':')
	if rest := place[at+1:]; at <= 0 || rest == "" || strings.Trim(rest, "0123456789-") != "" {
		return place, ""
	}
	return place[:at], place[at:]
}

func explain(v *view.View, ctx context.Context, place string) (res Explained, err error) {
	path, lines := CutLines(strings.TrimSpace(place))
	paths, err := view.ReadPaths(v.Snap.Root(), []string{path})
	switch {
	case v.Confined():
		return res, answer.Errorf(Forbidden, "path", "the holder of a mount capability may not look at the code's history")
	case err != nil:
		return res, err
	case len(paths) == 0:
		return res, answer.Errorf(Invalid, "path", "name a file, a folder or FILE:LINE")
	}
	t := &tracer{v: v, past: v.Snap.History()}
	res.Place, res.Warnings = paths[0]+lines, shallowWarnings(v)
	commits, err := t.commitsAt(ctx, &res, paths[0], lines)
	if errors.Is(err, history.ErrNoCode) {
		return res, answer.Errorf(NotFound, "path", "%s is %v", res.Place, err)
	}
	var behind map[git.OID][]string
	if err == nil {
		behind, err = t.tasksBehind(ctx, commits)
	}
	if err != nil {
		return res, answer.AsError(err)
	}
	for _, c := range commits {
		items := v.ItemsByID(behind[c.ID]...)
		for _, it := range items {
			at := slices.IndexFunc(res.Tasks, func(b Behind) bool { return b.Item.ID == it.ID })
			if at < 0 {
				at, res.Tasks = len(res.Tasks), append(res.Tasks, Behind{Item: it})
			}
			res.Tasks[at].Commits = append(res.Tasks[at].Commits, t.codeCommit(c.Commit))
		}
		if items == nil {
			res.Others = append(res.Others, t.codeCommit(c.Commit))
		}
	}
	return res, nil
}

func (t *tracer) commitsAt(ctx context.Context, res *Explained, path, lines string) (commits []history.Commit, err error) {
	var ids []git.OID
	if lines == "" {
		if ids, err = t.past.Touching(ctx, path, mostExplained); err == nil && ids == nil {
			err = fmt.Errorf("%w: no commit of this branch has it", history.ErrNoCode)
		} else if len(ids) == mostExplained {
			res.Warnings = append(res.Warnings, fmt.Sprintf("only its last %d commits were looked at; ask for a line to go further back", mostExplained))
		}
	} else {
		from, to, _ := strings.Cut(lines[1:], "-")
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(cmp.Or(to, from))
		if first < 1 || last < first {
			return nil, answer.Errorf(Invalid, "path", "lines count from 1, as in %s:12 or %[1]s:12-20", path)
		}
		ids, res.Uncommitted, err = t.past.Blame(ctx, path, first, last)
	}
	for i := 0; err == nil && i < len(ids); i++ {
		var c history.Commit
		c, err = t.past.Classify(ids[i])
		commits = append(commits, c)
	}
	slices.SortStableFunc(commits, func(a, b history.Commit) int { return b.Time.Compare(a.Time) })
	return commits, err
}

// tasksBehind finds the tasks of commits, which HEAD has.
func (t *tracer) tasksBehind(ctx context.Context, commits []history.Commit) (map[git.OID][]string, error) {
	var ids []git.OID
	for _, c := range commits {
		ids = append(ids, c.ID)
	}
	// Git walks the history meanwhile, and is stopped if no commit turns out to need that.
	walking, stop := context.WithCancel(ctx)
	successors := sync.OnceValues(func() (map[git.OID][]git.OID, error) { return t.past.Successors(walking, t.v.Snap.Head().Commit, ids) })
	defer func() { stop(); _, _ = successors() }()
	go func() { _, _ = successors() }()
	var files []string
	for r := range t.v.Snap.Tasks() {
		if r.Task.Held() {
			files = append(files, r.File)
		}
	}
	holds, err := t.past.HoldsAt(t.v.Snap.Head().Commit, files)
	behind, heldAt := map[git.OID][]string{}, map[git.OID][]string{}
	for i := 0; err == nil && i < len(commits); i++ {
		c := commits[i]
		if !c.Code || len(c.Parents) > 1 {
			continue
		}
		if behind[c.ID], err = t.told(ctx, c); err == nil && behind[c.ID] == nil {
			err = holds.GoTo(c.ID)
			for _, file := range slices.Sorted(maps.Keys(holds.Files)) {
				if _, held := t.holdAt(c.ID, file); held {
					heldAt[c.ID] = append(heldAt[c.ID], file)
				}
			}
		}
	}
	if err != nil || len(heldAt) == 0 {
		return behind, err
	}
	next, err := successors()
	for _, c := range commits {
		for _, file := range heldAt[c.ID] {
			if hold, _ := t.holdAt(c.ID, file); t.leadsToOwnEnd(ctx, c.Commit, next, file, hold) {
				behind[c.ID] = append(behind[c.ID], layout.Of(file).ID)
			}
		}
	}
	return behind, cmp.Or(err, ctx.Err())
}

// leadsToOwnEnd applies rule 3 to c, going forwards while the hold that it has lasts.
func (t *tracer) leadsToOwnEnd(ctx context.Context, c *git.Commit, next map[git.OID][]git.OID, file string, hold schema.State) bool {
	e, known := t.v.Entry(layout.Of(file).ID)
	for line := []git.OID{c.ID}; known && len(line) > 0 && ctx.Err() == nil; line = line[1:] {
		if now, _ := t.holdAt(line[0], file); now.SameMove(hold) {
			if line = append(line, next[line[0]]...); hold.SameMove(e.State) && t.goesOnAt(line[0], e) {
				return true
			}
		} else if end, err := t.past.Repo.ReadCommit(line[0]); err == nil && endsOwn(end, hold) && end.Email == c.Email {
			return true
		}
	}
	return false
}
