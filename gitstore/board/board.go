// Package board holds every rule of Baton, once: who may do what, how a task's
// state changes, what is ready, and when a retry is recognised. MCP, the CLI
// and REST only translate to and from it.
//
// A Board is one clone. Each method takes a Call, which says who is asking and
// in which worktree. Methods that change tasks make one commit or none. Every
// error they return is an *Error. A Board is safe for concurrent use, also
// beside other processes.
package board

import (
	"context"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/brief"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/session"
	"baton/gitstore/board/internal/trace"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/store"
	"baton/schema"
)

// Board is the task board of one clone.
type Board struct {
	clone  *session.Clone
	traces *trace.Memo
	told   brief.Told
}

// Open returns the board of the repository that contains dir.
func Open(dir string, opts Options) (*Board, error) {
	c, err := session.Open(dir, opts)
	if err != nil {
		return nil, err
	}
	return &Board{clone: c, traces: trace.NewMemo()}, nil
}

// ErrNoRepository is wrapped by the error of Open for a folder that is in no git repository.
var ErrNoRepository = store.ErrNoRepository

// Close releases the board's files and child processes.
func (b *Board) Close() error { return b.clone.Close() }

// Root is the top folder of the worktree that the board was opened in.
func (b *Board) Root() string { return b.clone.Home().Root() }

// read starts a verb that only reads.
func (b *Board) read(ctx context.Context, call Call) (*view.View, error) {
	_, v, err := b.look(ctx, call, access.Read)
	return v, err
}

// look starts a verb that reads before it changes anything, or that also needs the live state.
func (b *Board) look(ctx context.Context, call Call, need access.Scopes) (*session.Session, *view.View, error) {
	s, err := b.clone.Begin(call, need)
	if err != nil {
		return nil, nil, err
	}
	v, err := s.Look(ctx)
	return s, v, err
}

// write runs a verb that is one rule. It returns the board as it is afterwards.
func (b *Board) write(ctx context.Context, call Call, rule func(*change.Change) error) (*view.View, Outcome, error) {
	s, err := b.clone.Begin(call, access.Write)
	if err != nil {
		return nil, Outcome{}, err
	}
	return s.Write(ctx, rule)
}

// Result is the outcome of a call about one task, with the task as it is now.
type Result struct {
	Outcome
	Item Item
	// Similar, from Create, lists up to three tasks with nearly the same title.
	Similar []Item
	// PartOf is set for a call that takes a part.
	PartOf *Aim
	// Checks must pass before the finish, for a call that takes the task.
	Checks []schema.Check
	// Earlier is the work that has gone before, for a call that takes the task.
	Earlier []EarlierWork
	// Briefing is set for a take with Reserve.
	Briefing *Briefing
}

// writeOne is write for a rule about one task, whose id it returns.
func (b *Board) writeOne(ctx context.Context, call Call, rule func(*change.Change) (string, error)) (*view.View, Result, error) {
	var id string
	v, out, err := b.write(ctx, call, func(c *change.Change) (err error) {
		id, err = rule(c)
		return err
	})
	if err != nil {
		return nil, Result{}, err
	}
	e, ok := v.Entry(id)
	if !ok {
		return nil, Result{}, answer.Errorf(Busy, "", "git changed the checkout as %s was written (commit %s); `baton recover` finds it if it is gone", id, out.Commit)
	}
	return v, Result{Outcome: out, Item: v.Item(e)}, nil
}

// requireOwner refuses a call that is not the repository's owner's.
func requireOwner(call Call, to string) error {
	if !call.Caller.Owner {
		return answer.Errorf(Forbidden, "", "only the repository's owner may %s", to)
	}
	return nil
}
