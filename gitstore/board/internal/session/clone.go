package session

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/keyring"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/share"
	"baton/gitstore/internal/store"
	"baton/schema/phrase"
)

// Clone is all that a board keeps open. It is safe for concurrent use.
type Clone struct {
	Live    *live.State
	Keys    *keyring.Keyring
	Machine *share.Machine

	opts      store.Options
	home      *checkout // the worktree that it was opened in
	mu        sync.Mutex
	checkouts map[string]*checkout // by root
	names     map[string]string    // that this server has reserved, by the first choice
	nameLocks []*flock.Flock
	running   *live.Server // nil until an attached caller has called

	hinted        map[string]bool // by root, the worktrees that no hint is due for
	authorChecked atomic.Bool
}

// checkout is one worktree's store, with what was last derived from it.
type checkout struct {
	*store.Store
	latest    atomic.Pointer[view.Resolver]
	workplace *live.File[live.Workplace]
}

// Open returns the clone that contains dir.
func Open(dir string, opts store.Options) (*Clone, error) {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	home, err := openCheckout(dir, opts)
	if err != nil {
		return nil, err
	}
	state := live.Open(home.StateDir(), func() time.Time { return opts.Now().UTC().Truncate(time.Millisecond) })
	c := &Clone{
		Live: state, Keys: keyring.New(home.StateDir(), opts.Now), Machine: share.New(home.Store, state, opts.Watch),
		opts: opts, home: home, checkouts: map[string]*checkout{home.Root(): home}, names: map[string]string{},
	}
	if opts.Watch {
		c.hinted = unremarkable(home.Store)
	}
	return c, nil
}

func openCheckout(dir string, opts store.Options) (*checkout, error) {
	files, err := store.Open(dir, opts)
	if err != nil {
		return nil, answer.AsError(err)
	}
	return &checkout{Store: files, workplace: live.WorkplaceOf(files.GitDir())}, nil
}

// Close releases the files and child processes.
func (c *Clone) Close() (err error) {
	c.Machine.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, at := range c.checkouts {
		err = errors.Join(err, at.Close())
	}
	for _, lock := range c.nameLocks {
		err = errors.Join(err, lock.Unlock())
	}
	if c.running != nil {
		err = errors.Join(err, c.running.Stop())
	}
	return err
}

// Server marks this process as running until Close, so that others can tell when it has ended.
func (c *Clone) Server() live.Server {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running == nil {
		c.running = new(c.Live.StartServer())
	}
	return *c.running
}

// Home is the store of the worktree that c was opened in.
func (c *Clone) Home() *store.Store { return c.home.Store }

// route picks the checkout for a call: the one it asks for, the one that its
// agent asked for earlier, or the board's own. placed is false in the last case.
func (c *Clone) route(asked, agent string) (at *checkout, placed bool, err error) {
	if asked != "" {
		at, err = c.findCheckout(asked)
		return at, true, err
	}
	chosen := c.Live.Presence.Read().Agents[agent].Chosen
	if chosen == "" {
		return c.home, false, nil
	}
	if at, err = c.findCheckout(chosen); err != nil {
		// Falling back would commit the agent's work to somebody else's branch.
		return nil, false, answer.Errorf(answer.Invalid, "worktree", "the worktree that %s chose earlier, %s, is gone; pass worktree to choose another (%s is this server's own)",
			agent, chosen, c.home.Root())
	}
	return at, true, nil
}

// follow returns the other worktree of the clone that has the folder dir, which may be "". If there is none, it returns otherwise.
func (c *Clone) follow(dir string, otherwise *checkout) (*checkout, error) {
	if dir == "" {
		return otherwise, nil
	}
	trees, _ := c.home.Worktrees() // without them, the call stays where it is
	dir, _ = filepath.EvalSymlinks(dir)
	root := ""
	for _, w := range trees { // one worktree may lie inside another
		if rel, err := filepath.Rel(w.Root, dir); err == nil && filepath.IsLocal(rel) && len(w.Root) > len(root) {
			root = w.Root
		}
	}
	if root == "" || c.home.IsAt(root) {
		return otherwise, nil
	}
	return c.findCheckout(root)
}

func (c *Clone) findCheckout(asked string) (*checkout, error) {
	trees, err := c.home.Worktrees()
	if err != nil {
		return nil, answer.AsError(err)
	}
	c.closeRemoved(trees)
	var names []string
	for _, w := range trees {
		if w.Branch != "" && w.Branch == strings.TrimPrefix(asked, "refs/heads/") {
			return c.checkoutAt(w.Root)
		}
		names = append(names, w.Root+" ("+view.BranchName(w.Branch)+")")
	}
	path := asked
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.home.Root(), path)
	}
	if want, err := os.Stat(path); err == nil {
		for _, w := range trees {
			if root, err := os.Stat(w.Root); err == nil && os.SameFile(root, want) {
				return c.checkoutAt(w.Root)
			}
		}
	}
	return nil, answer.Errorf(answer.Invalid, "worktree", "%q is not the path or branch of a worktree of this repository; there are: %s", phrase.Clip(asked, 200), phrase.Some(names))
}

func (c *Clone) checkoutAt(root string) (*checkout, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := c.checkouts[root]; at != nil {
		return at, nil
	}
	at, err := openCheckout(root, c.opts)
	if err == nil {
		c.checkouts[root] = at
	}
	return at, err
}

// closeRemoved keeps a long-running server from holding on to every worktree it has ever served.
func (c *Clone) closeRemoved(trees []store.Worktree) {
	c.mu.Lock()
	defer c.mu.Unlock()
	present := map[string]bool{c.home.Root(): true}
	for _, w := range trees {
		present[w.Root] = true
	}
	for root, at := range c.checkouts {
		if !present[root] {
			_ = at.Close() // its folder is gone, and with it anything to save
			delete(c.checkouts, root)
		}
	}
}
