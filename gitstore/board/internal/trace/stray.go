package trace

import (
	"context"

	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
)

// Strays lists, newest first, the code commits that a branch would bring to the default branch and that
// cannot be given to a task, such as one that was made after a finish.
func (m *Memo) Strays(ctx context.Context, v *view.View, branch string) ([]Found, error) {
	w := &Walker{v, v.Snap.History(), []git.OID{v.Snap.Heads.TipOf(branch)}}
	local, upstream := v.Snap.Heads.Defaults()
	var landed []git.OID
	for _, tip := range []git.OID{local.Commit, upstream.Commit} {
		if tip != "" {
			landed = append(landed, tip)
		}
	}
	if w.tips[0] == "" || landed == nil {
		return nil, nil
	}
	key := "strays"
	for _, tip := range append(landed, w.tips...) {
		key += " " + m.lastCodeOf(w.past, tip).String()
	}
	if found, known := m.found.Get(key); known {
		return found, nil
	}
	commits, err := w.past.Commits(ctx, w.tips[0], landed...)
	if err != nil {
		return nil, err
	}
	verdicts, err := w.Verdicts(ctx, commits)
	if err != nil {
		return nil, err
	}
	var found []Found
	for _, c := range commits {
		if verdict, isJudged := verdicts[c.ID]; isJudged && verdict.Sure == nil {
			found = append(found, Found{Commit: c.Commit})
		}
	}
	m.found.Put(key, found)
	return found, nil
}
