// Package demo plays a short story of agents at work, with real baton processes
// in a scratch repository. What it prints is read from their answers and from
// git, and it fails if they do not bear the story out.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"baton/cmd/baton/internal/terminal"
)

// Options configures the demo.
type Options struct {
	// Baton is the path of this program.
	Baton string
	// Keep leaves the scratch folder in place.
	Keep bool
	// Machines is 0 for the story of a run. Otherwise agents race over MCP in that many clones, up to MaxMachines.
	Machines int
}

// Run plays the demo.
func Run(ctx context.Context, out *terminal.Writer, opts Options) (err error) {
	root, err := os.MkdirTemp("", "baton-demo-")
	if err != nil {
		return err
	}
	s := &stage{ctx: ctx, out: out, baton: opts.Baton, root: root}
	// Maintenance would run on in the background while the folder is removed.
	s.check(os.WriteFile(filepath.Join(root, ".gitconfig"), []byte("[user]\nname = you\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"), 0o666))
	if opts.Machines > 0 {
		s.playMachines(&clones{count: opts.Machines})
	} else {
		s.playRun()
	}
	for _, a := range s.cast {
		s.check(a.stop())
	}
	if opts.Keep {
		out.Printf("\nThe repository is kept in %s\n", filepath.Join(root, project))
	} else {
		s.check(os.RemoveAll(root))
	}
	if s.err != nil {
		return fmt.Errorf("the demo stopped: %w", cmp.Or(ctx.Err(), s.err))
	}
	if !opts.Keep {
		out.Printf("\n%s\n", terminal.Dim.Of("The scratch repository is removed; --keep keeps it."))
	}
	out.Printf("In your own repository, add tasks and then: %s\n", terminal.Bold.Of("baton run --client claude"))
	return nil
}

// stage is what the story is played on. After the first failure every step does
// nothing, so that the story reads without a check on each line.
type stage struct {
	ctx   context.Context
	out   *terminal.Writer
	baton string
	root  string // the scratch folder
	cast  []*agent
	scene int

	mu  sync.Mutex
	err error
}

// check records err, and reports whether all has gone well so far.
func (s *stage) check(err error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = cmp.Or(s.err, err)
	return s.err == nil
}

func (s *stage) ok() bool { return s.check(nil) }

func (s *stage) expect(holds bool, otherwise string) bool {
	if holds {
		return s.ok()
	}
	return s.check(errors.New(otherwise))
}

func (s *stage) heading(text string) {
	s.scene++
	if s.ok() {
		s.out.Printf("\n%s\n", terminal.Bold.Of(fmt.Sprintf("%d. %s", s.scene, text)))
	}
}

// say prints what an agent did and what came of it. A nil agent continues the last line's.
func (s *stage) say(a *agent, did string, outcome terminal.Span) {
	if !s.ok() {
		return
	}
	var name terminal.Span
	if a != nil {
		name = a.style.Of(a.name)
	}
	name.Text = fmt.Sprintf("%-4s", name.Text)
	s.out.Printf("   %s  %s  %s\n", name, terminal.Dim.Of(fmt.Sprintf("%-11s", did)), outcome)
}
