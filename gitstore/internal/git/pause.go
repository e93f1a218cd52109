package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Git fails at once where it finds a lock, and between its own locks it counts on nobody
// moving HEAD. So a write takes git's locks only while no git command that cares is running
// in the worktree, and has those that start meanwhile wait. Linux allows both.

// pause keeps git commands from starting. It is a lease on the clone's config, which each
// of them opens before it does anything else. The kernel ends it if the process dies.
type pause struct {
	mu    sync.Mutex
	file  *os.File // nil while git may start
	limit *time.Timer
	// clear is set once a look during this pause has found no git command running. A command that has started
	// since is waiting at its start, so there is no need to look again.
	clear bool
}

// pauseGit begins a pause or prolongs it, where that can be done, and answers busy if a command is running all the same.
func (r *Repo) pauseGit() (err error) {
	config, _ := r.settings() // a config that cannot be read has failed the call
	r.config.mu.Lock()        // a goroutine that is about to open the config would wait with this held
	defer r.config.mu.Unlock()
	p := &r.pause
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.file != nil {
		p.limit.Reset(r.timing.pause)
	} else if p.file = lease(filepath.Join(r.CommonDir, "config")); p.file != nil {
		p.limit = time.AfterFunc(r.timing.pause, p.end)
	}
	if !p.clear {
		err = r.checkNoCommand(config)
		p.clear = err == nil && p.file != nil
	}
	return err
}

func (p *pause) on() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.file != nil
}

func (p *pause) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.file != nil {
		p.limit.Stop()
		endLease(p.file)
		p.file, p.clear = nil, false
	}
}

// awaitTurn waits for a moment at which no git command is running in this worktree, pauses new ones, and runs
// enter. If a command is running or enter answers busy, it tries again for a short while.
func (r *Repo) awaitTurn(ctx context.Context, enter func() error) error {
	for deadline := time.Now().Add(r.timing.turn); ; {
		err := r.pauseGit()
		if err == nil {
			err = enter()
		}
		if err == nil {
			return nil
		}
		r.pause.end()
		if busy, ok := errors.AsType[*BusyError](err); !ok || !busy.await(ctx, deadline) {
			return cmp.Or(ctx.Err(), err)
		}
	}
}

// process is a running program.
type process struct {
	id   int
	args []string
}

// checkNoCommand answers busy while a git command is running that a commit could disturb.
func (r *Repo) checkNoCommand(config settings) error {
	for _, p := range processesIn(r.Root) {
		verb := p.gitVerb()
		if verb == "" {
			continue
		}
		busy := &BusyError{Cause: "`git " + verb + "` is running in this worktree"}
		switch waitsForUs, finished := config.isHookOf(p); {
		case finished:
			continue
		case waitsForUs:
			busy.cure = "a task commit from a program that it waits for would make it fail, so write once it has ended"
		default:
			busy.over = p.ended
		}
		return busy
	}
	return nil
}

// gitVerb returns the subcommand if p is a git command that a commit at this moment could disturb, and
// otherwise "". A pull counts even while it only waits for the network: by then it has read HEAD and the
// index, and it fails if they change.
func (p process) gitVerb() string {
	name := p.subcommand()
	switch name {
	case "stash":
		if slices.Contains(p.args, "list") || slices.Contains(p.args, "show") { // which may sit in a pager for hours
			return ""
		}
	case "add", "am", "apply", "checkout", "checkout-index", "cherry-pick", "clean", "commit", "merge", "mv", "pull",
		"read-tree", "rebase", "reset", "restore", "revert", "rm", "sparse-checkout", "stage", "switch", "update-index":
	default:
		return ""
	}
	return name
}

// subcommand is "" unless p is git.
func (p process) subcommand() string {
	program := filepath.Base(p.args[0])
	if name, dashed := strings.CutPrefix(program, "git-"); dashed {
		return name
	} else if program == "git" {
		return verb(p.args[1:])
	}
	return ""
}
