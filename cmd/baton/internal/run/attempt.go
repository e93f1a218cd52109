package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"baton/cmd/baton/internal/clients"
	"baton/cmd/baton/internal/work"
)

// Agent is what is started for each attempt: a client with further arguments, or else a command.
type Agent struct {
	Client string
	Args   []string
}

// Command returns how the agent is started under a name in the worktree at root. program is the path of baton.
func (a Agent) Command(program, root, name string) (start clients.Unattended, err error) {
	if a.Client != "" {
		if start, err = clients.StartUnattended(a.Client, []string{program, "-C", root, "--agent", name, "mcp", "--lean"}); err != nil {
			return start, err
		}
	}
	start.Argv = slices.Concat(start.Argv, a.Args)
	start.Argv[0], err = work.Program(start.Argv[0])
	return start, err
}

// idleError is that of an attempt which does not count.
type idleError struct{ *work.Failure }

func (e idleError) Is(target error) bool { return target == errIdle }

func (e idleError) Error() string {
	return strings.TrimSuffix(e.Reason+", and nothing had been done\n"+e.Excerpt(), "\n")
}

// attempt readies the worktree, runs one agent there, and commits what it has left. It returns nil if the agent has
// finished the task, and otherwise mostly a [*work.Failure] that says how it ended.
func (j *job) attempt(ctx context.Context) (err error) {
	j.log.End()
	ctx, stop := j.keepHold(ctx)
	defer func() {
		_, hasFailed := errors.AsType[*work.Failure](err)
		if (hasFailed || errors.Is(err, context.Canceled)) && errors.Is(context.Cause(ctx), errCalledOff) {
			err = errCalledOff
		}
		stop()
	}()
	if j.place.SetUp.IsZero() && j.site.Setup != "" {
		j.step(SettingUp, "")
	}
	if err := j.place.Prepare(ctx, j.site, j.log); err != nil {
		if failure, ok := errors.AsType[*work.Failure](err); ok { // which is no fault of the task's
			return idleError{failure}
		}
		return err
	}
	conflicts, err := j.catchUp(ctx)
	if err != nil {
		return err
	}
	before, err := j.place.Fingerprint()
	if err != nil {
		return err
	}
	ended, crashed, err := j.runAgent(ctx, conflicts)
	if err != nil {
		return err
	}
	it, lookErr := j.look(ctx)
	if crashed || !it.Achieved() {
		if after, err := j.place.Fingerprint(); err == nil && after == before {
			if err := j.settle(); err != nil {
				return err
			} else if crashed {
				return idleError{ended}
			}
			return ended
		}
	}
	j.worked = true
	if err := cmp.Or(j.commitLeftovers(ctx), lookErr); err != nil || it.Achieved() {
		return err
	}
	return ended
}

// catchUp gives a branch with earlier work all that has been gathered since, and returns the files that conflict.
func (j *job) catchUp(ctx context.Context) ([]string, error) {
	if j.place.New && !j.attempted {
		return nil, nil
	}
	if err := j.commitLeftovers(ctx); err != nil {
		if _, isTheAgents := errors.AsType[*work.Failure](err); isTheAgents { // to mend before anything is merged
			return nil, nil
		}
		return nil, err
	}
	site, err := j.place.Board.Site(ctx, j.place.Call)
	if err != nil {
		return nil, err
	}
	base, err := j.clone.BaseOf(site, j.Into)
	if err != nil {
		return nil, err
	}
	j.site = site
	j.record(updating)
	warnings, err := j.place.CatchUp(ctx, base)
	if j.warn(warnings...); err != nil {
		return nil, err
	}
	return j.place.Conflicts(base)
}

// runAgent returns how the agent has ended, in the words that apply if its task is not finished. crashed means
// that it exited with an error by itself.
func (j *job) runAgent(ctx context.Context, conflicts []string) (ended *work.Failure, crashed bool, err error) {
	p := j.place
	start, err := j.Agent.Command(j.clone.Program, p.Root, p.Agent)
	if err != nil {
		return nil, false, err
	}
	briefed, err := p.Board.Brief(ctx, p.Call, j.task.ID)
	if err != nil {
		return nil, false, err
	}
	words := &transcript{isClient: j.Agent.Client != ""}
	cmd := p.Command(start.Argv, io.MultiWriter(j.log, words))
	cmd.Stdin, cmd.Env = strings.NewReader(j.briefing(briefed, conflicts)), append(cmd.Env, start.Env...)
	if start.Entry != nil {
		takeBack, err := p.Lend(start.Entry.File, func(old []byte) ([]byte, error) {
			text, _, err := start.Entry.Install(old)
			return text, err
		})
		if err != nil {
			return nil, false, fmt.Errorf("%s cannot be given Baton's tools: %w", j.Agent.Client, err)
		}
		defer takeBack()
	}

	j.step(Started, fmt.Sprintf("attempt %d of %d", p.Failures+1, j.Attempts))
	fmt.Fprintf(j.log, "baton: attempt %d of %d, at %s, in %s\n", p.Failures+1, j.Attempts, j.Now().Format(time.RFC3339), p.Root)
	j.attempted, j.began = true, j.Now()
	limited, cancel := context.WithTimeout(ctx, j.Timeout)
	defer cancel()
	err = cmd.Run(limited)
	p.DropDeadLocks()
	words.flush()
	j.spent.Add(words.spent)
	ended = &work.Failure{Reason: "the agent ended without finishing the task", Output: words.said.String()}
	switch {
	case ctx.Err() != nil:
		ended.Reason = "the agent was stopped"
	case limited.Err() != nil:
		ended.Reason = "the agent was stopped after " + j.Timeout.String()
	case err != nil:
		ended.Reason, crashed = "the agent ended with an error ("+err.Error()+")", true
	}
	return ended, crashed, nil
}

// keepHold keeps the agent's hold alive until stop is called. The context that it returns ends early if someone
// else takes, blocks, cancels or deletes the task, so that the agent does not work on in vain.
func (j *job) keepHold(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	p, id, site, done := j.place, j.task.ID, j.site, make(chan struct{})
	b, call := p.Board, p.Call
	go func() {
		defer close(done)
		synced := time.Now()
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(min(site.Lease/4, 5*time.Second)):
			}
			if site.Shared && time.Since(synced) >= site.Lease/8 {
				_, _ = b.Sync(ctx, call) // the next one may get through
				synced = time.Now()
			}
			d, err := b.Get(ctx, call, id)
			if it := d.Item; err == nil && (it.Deleted != nil || it.Held() && it.Owner != call.Agent || whyWaits(it) != "" && !j.isOwnMove(ctx, it)) {
				cancel(errCalledOff)
				return
			}
		}
	}()
	return ctx, func() { cancel(nil); <-done }
}

// transcript keeps the end of what an agent has said. Of a client it also adds up what that reports as spent.
type transcript struct {
	isClient bool
	said     work.Tail
	spent    clients.Usage
	line     []byte
}

func (t *transcript) Write(p []byte) (int, error) {
	const longestEvent = 1 << 20
	if !t.isClient {
		return t.said.Write(p)
	}
	for piece := range bytes.Lines(p) {
		if len(t.line) < longestEvent {
			t.line = append(t.line, piece...)
		}
		if bytes.HasSuffix(piece, []byte("\n")) {
			t.flush()
		}
	}
	return len(p), nil
}

func (t *transcript) flush() {
	spent, said := clients.ReadEvent(t.line)
	t.spent.Add(spent)
	fmt.Fprint(&t.said, said)
	t.line = t.line[:0]
}
