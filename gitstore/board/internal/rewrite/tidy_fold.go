package rewrite

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"sort"

	"baton/gitstore/board/internal/story"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/message"
	"baton/schema"
)

// ownCommit is one of Baton's commits, with what the log tells of it, oldest first.
type ownCommit struct {
	history.Commit
	events  []view.Event
	steps   []message.Step
	redacts bool
}

// foldWaiting places the waiting commits. Each new commit stands for as many as it can.
func (t *tidying) foldWaiting() error {
	for len(t.waiting) > 0 {
		count, err := t.foldable()
		if err != nil {
			return err
		}
		run := t.waiting[:count]
		t.waiting = t.waiting[count:]
		_, differs, err := t.past.Differ(t.tasks.ID, run[count-1].ID)
		if err != nil {
			return err
		} else if !differs {
			continue
		}
		commit := TidyCommit{Kind: "tasks", like: run[0].Commit.Commit, message: run[0].Message}
		if count > 1 || run[0].Code {
			commit.like, commit.message = nil, t.foldedMessage(run)
		}
		for _, c := range run {
			if !c.Code { // which lives on in the commit that has its code
				commit.replaces = append(commit.replaces, c.ID)
			}
		}
		t.tasks = run[count-1].Commit.Commit
		t.place(commit)
	}
	return nil
}

// foldable counts the first waiting commits that one commit can stand for. All up to a redaction
// are folded whatever the log loses, since the commits before it have the secret.
func (t *tidying) foldable() (count int, err error) {
	for i, c := range slices.Backward(t.waiting) {
		if c.redacts && i > 0 {
			return i + 1, nil
		}
	}
	fits := func(n int) bool {
		same, readErr := t.tellsTheSame(t.waiting[:n])
		err = cmp.Or(err, readErr)
		return same
	}
	// Doubling keeps the cost of a short run from growing with the number of commits that wait.
	for count = 1; count < len(t.waiting); {
		next := min(2*count, len(t.waiting))
		if !fits(next) {
			return count + sort.Search(next-count-1, func(i int) bool { return !fits(count + i + 1) }), err
		}
		count = next
	}
	return count, err
}

// tellsTheSame reports whether the log would have the same events for one commit in the place of run.
func (t *tidying) tellsTheSame(run []ownCommit) (bool, error) {
	rev, err := t.past.Folded(t.tasks.ID, run[len(run)-1].ID, t.foldedMessage(run))
	if err != nil {
		return false, err
	}
	var want, got []view.Event
	for _, c := range run {
		want = append(want, c.events...)
	}
	for _, p := range slices.Backward(story.PartsOf(rev)) {
		ev, ok, err := p.Event(t.v, rev)
		if err != nil {
			return false, err
		} else if ok {
			got = append(got, ev)
		}
	}
	return slices.EqualFunc(want, got, sameEvent), nil
}

// sameEvent compares two events as callers get them, but for their commits.
func sameEvent(a, b view.Event) bool {
	a.Commit = b.Commit
	first, _ := json.Marshal(a) // an event has nothing that could fail
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}

func (t *tidying) foldedMessage(run []ownCommit) string {
	var steps []message.Step
	var ids []string
	for _, c := range run {
		for _, s := range c.steps {
			steps, ids = append(steps, s), append(ids, s.Task)
		}
	}
	slices.Sort(ids)
	var tasks []*schema.Task
	for _, id := range slices.Compact(ids) {
		if r := t.past.TaskAt(run[len(run)-1].ID.String(), id); r != nil {
			tasks = append(tasks, r.Task)
		}
	}
	m := message.About("tidy", "", tasks...)
	m.Agent, m.Steps = t.v.Agent, steps
	return m.Text(t.style)
}
