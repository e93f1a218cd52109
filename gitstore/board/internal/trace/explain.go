package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/story"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/message"
)

// CodeCommit is a commit that changed code.
type CodeCommit struct {
	Commit  string    `json:"commit"`
	At      time.Time `json:"at"`
	Author  string    `json:"author"`
	Subject string    `json:"subject"`
	// Patch is its diff, if that was asked for.
	Patch string `json:"patch,omitempty"`
}

// Show is c as a caller is shown it.
func Show(v *view.View, c *git.Commit) CodeCommit {
	return CodeCommit{Commit: c.ID.String(), At: c.Authored.UTC(), Author: c.Author, Subject: v.Snap.Secrets().From(message.FirstLine(c.Message))}
}

// Explained is the tasks behind some code, by the rules for a task's commits.
type Explained struct {
	// Place is the path from the top of the worktree, with its lines.
	Place string
	// Tasks has the one with the latest commit first.
	Tasks []Behind
	// Possible are the tasks that a commit may have been made for, where history does not tell.
	Possible []Behind
	// Others are the commits that no task is behind.
	Others []CodeCommit
	// Uncommitted means that one of the lines is in no commit.
	Uncommitted bool
	Warnings    []string
}

// Behind is a task, with those of its commits that made the code in question.
type Behind struct {
	Item    answer.Item
	Commits []CodeCommit
}

// mostExplained is how many of a file's or a folder's commits are looked at.
const mostExplained = 100

// CutLines parts a place into its path and the rest, which is "" or begins with a colon.
func CutLines(place string) (path, lines string) {
	at := strings.LastIndexByte(place, ':')
	if rest := place[at+1:]; at <= 0 || rest == "" || strings.Trim(rest, "0123456789-") != "" {
		return place, ""
	}
	return place[:at], place[at:]
}

// Explain finds the tasks behind a place: a file, a folder, FILE:LINE or FILE:FIRST-LAST.
func Explain(ctx context.Context, v *view.View, place string) (res Explained, err error) {
	path, lines := CutLines(strings.TrimSpace(place))
	paths, err := view.ReadPaths(v.Snap.Root(), []string{path})
	switch {
	case v.Confined():
		return res, answer.Errorf(answer.Forbidden, "path", "the holder of a mount capability may not look at the code's history")
	case err != nil:
		return res, err
	case len(paths) == 0:
		return res, answer.Errorf(answer.Invalid, "path", "name a file, a folder or FILE:LINE")
	}
	res.Place, res.Warnings = paths[0]+lines, story.ShallowWarnings(v)
	commits, err := commitsAt(ctx, v.Snap.History(), &res, paths[0], lines)
	if errors.Is(err, history.ErrNoCode) {
		return res, answer.Errorf(answer.NotFound, "path", "%s is %v", res.Place, err)
	}
	var verdicts map[git.OID]Verdict
	if err == nil {
		verdicts, err = OnHead(v).Verdicts(ctx, commits)
	}
	if err != nil {
		return res, answer.AsError(err)
	}
	for _, c := range commits {
		sure, maybe, commit := v.ItemsByID(verdicts[c.ID].Sure...), v.ItemsByID(verdicts[c.ID].Maybe...), Show(v, c.Commit)
		res.Tasks, res.Possible = withCommit(res.Tasks, sure, commit), withCommit(res.Possible, maybe, commit)
		if sure == nil && maybe == nil {
			res.Others = append(res.Others, commit)
		}
	}
	return res, nil
}

// withCommit adds a commit to each of items in list, and those that list lacks to its end.
func withCommit(list []Behind, items []answer.Item, c CodeCommit) []Behind {
	for _, it := range items {
		at := slices.IndexFunc(list, func(b Behind) bool { return b.Item.ID == it.ID })
		if at < 0 {
			at = len(list)
			list = append(list, Behind{Item: it})
		}
		list[at].Commits = append(list[at].Commits, c)
	}
	return list
}

func commitsAt(ctx context.Context, past *history.History, res *Explained, path, lines string) (commits []history.Commit, err error) {
	var ids []git.OID
	if lines == "" {
		if ids, err = past.Touching(ctx, path, mostExplained); err == nil && ids == nil {
			err = fmt.Errorf("%w: no commit of this branch has it", history.ErrNoCode)
		} else if len(ids) == mostExplained {
			res.Warnings = append(res.Warnings, fmt.Sprintf("only its last %d commits were looked at; ask for a line to go further back", mostExplained))
		}
	} else {
		from, to, _ := strings.Cut(lines[1:], "-")
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(cmp.Or(to, from))
		if first < 1 || last < first {
			return nil, answer.Errorf(answer.Invalid, "path", "lines count from 1, as in %s:12 or %[1]s:12-20", path)
		}
		ids, res.Uncommitted, err = past.Blame(ctx, path, first, last)
	}
	for i := 0; err == nil && i < len(ids); i++ {
		var c history.Commit
		c, err = past.Classify(ids[i])
		commits = append(commits, c)
	}
	slices.SortStableFunc(commits, func(a, b history.Commit) int { return b.Time.Compare(a.Time) })
	return commits, err
}
