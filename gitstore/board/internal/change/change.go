// Package change is what a verb gets while it writes: a view, and a transaction. A task's
// file is staged only here, and its state is set only by [Change.Transition].
package change

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/code"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/record"
	"baton/gitstore/internal/share"
	"baton/gitstore/internal/store"
	"baton/schema"
)

// Change is one attempt at a write. Its view is the board before the write.
type Change struct {
	*view.View
	// Files is what a verb may stage by itself.
	Files stager
	// Shared is nil without a remote.
	Shared *share.Write
	// Replayed is set by a verb that finds the call's idempotency key used already.
	Replayed bool
	// Together is set by a verb that does the same to several tasks, to their ids.
	Together []string
	Warnings []string

	callers string // the branch that the caller is on
	ctx     context.Context
	tx      *store.Tx
	live    *live.State
	code    func() (code.Version, error) // this checkout's, which is hashed at most once
	filed   []string                     // the new tasks
	sights  []func(*live.Seen)
	stopped func(*live.Seen) error  // records why the write was refused
	moved   map[string]*schema.Task // by id, the drafts that have passed the gate
	// uncommitted is set if the result is to warn of uncommitted files, which the commit leaves behind.
	uncommitted func() (store.Uncommitted, error)
	travels     string // that write, in words
}

// stager is a [store.Tx] without the means to write a task, and so to set its state past the gate.
type stager interface {
	Describe(message.Message)
	DryRun()
	Progress(report func(done, total int))
	NewID() string
	Taken(id string) bool
	PutConfig(schema.Config) error
	Redact(store.Redaction) (changed, unfinished []string, err error)
	Rewrite(*record.Record, []byte) error
	Trash(id string) error
	Unite(id string) error
	Quote(file string) (*schema.Task, error)
	LayOut() (int, error)
}

// Run makes one attempt at rule on tx, of which v is the view. callers is the branch that the caller is on. state is
// written only once tx has been committed.
func Run(ctx context.Context, v *view.View, tx *store.Tx, callers string, state *live.State, rule func(*Change) error) (*Change, error) {
	c := &Change{callers: callers, ctx: ctx, View: v, Files: tx, tx: tx, live: state, moved: map[string]*schema.Task{}, Shared: share.NewWrite(v.Remote, v.Snap.Pushed(v.Snap.Remote), v.Agent, v.Snap.Branch, v.Now)}
	c.code = sync.OnceValues(func() (code.Version, error) { return v.Snap.Code(ctx) })
	if err := v.CheckProject(); err != nil && !c.Away() { // the caller's own config has passed
		return c, err
	}
	tx.Afterwards(c.rememberBranch)
	err := rule(c)
	if local, host := v.Snap.Heads.Defaults(); c.filed != nil && v.Snap.OnDefault() && host.Name != local.Name && !local.Ahead {
		c.Warnf("%s", v.HowToLand()) // once, until that is done
	}
	if c.Shared != nil {
		for id, task := range c.moved {
			_, known := c.Entry(id)
			c.Shared.Move(task, !known)
			if known && task.Held() && !c.Shared.Shares(id) {
				c.Warnf("%s has not been pushed to %s, so other machines hear of this hold only once it has", id, v.Snap.Remote.Name)
			}
		}
	}
	return c, err
}

// Warnf adds a warning to the result, once.
func (c *Change) Warnf(format string, args ...any) {
	if w := fmt.Sprintf(format, args...); !slices.Contains(c.Warnings, w) {
		c.Warnings = append(c.Warnings, w)
	}
}

// Afterwards runs do once the write has succeeded.
func (c *Change) Afterwards(do func() error) {
	c.tx.Afterwards(func(store.Written) error { return do() })
}

// Describe sets the commit's message, as [message.About] words it.
func (c *Change) Describe(verb, body string, tasks ...*schema.Task) {
	tasks = slices.Clone(tasks)
	for i, t := range tasks { // before their titles are cut short
		tasks[i] = c.Snap.Secrets().FromTask(t)
	}
	m := message.About(verb, body, tasks...)
	m.Agent = c.Agent
	c.tx.Describe(m)
}

// rememberBranch records a commit on a branch other than the default, and the tasks that it filed.
func (c *Change) rememberBranch(w store.Written) error {
	switch {
	case w.Commit == "", c.Snap.OnDefault() && c.Branches().Latest[c.Agent].Commit == "":
		return nil
	case c.Snap.OnDefault():
		return c.live.Branches.Update(func(b *live.Branches) error {
			delete(b.Latest, c.Agent)
			return nil
		})
	}
	return c.live.Branches.Update(func(b *live.Branches) error {
		b.SetLatest(c.Agent, live.Change{Branch: c.Snap.Branch, Commit: w.Commit})
		b.Commit(live.Branch{Name: c.Snap.Branch, Commit: w.Commit, Base: c.Snap.Heads.Own().Base.String()}, c.filed, c.Snap.StillHas)
		b.Tidy(w.Snapshot.Heads.HasBranch, c.Now)
		return nil
	})
}

// MemoryTitle stands in a commit's message where a task has its title. A memory's text stays out of messages, as a note's does.
const MemoryTitle = "(a memory)"
