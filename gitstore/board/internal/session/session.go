// Package session carries one call: it chooses the worktree, keeps the live state, hands
// out views, and runs a change under the clone's lock and past the remote.
package session

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/permit"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/share"
	"baton/gitstore/internal/store"
)

// Session is one call that has been checked, and given its checkout.
type Session struct {
	*permit.Permit
	*Clone
	// Unsaved is why the live state could not be saved.
	Unsaved error

	checkout *checkout
	// nameRoot is the worktree after which an agent without a name is called. It keeps that name when its client moves.
	nameRoot string
	// unproven is set when the connection is confined to a project, has no token, and may give any name.
	unproven bool
	// offer is set while a change is being agreed with the remote.
	offer *share.Offer
	// visited are the stores of other worktrees that a write has opened.
	visited []*store.Store
	// unnamed means that the agent has given no name, and writes that the call may change something.
	unnamed, writes bool
	// fetched means that this call has tried to bring the copy of the remote up to date.
	fetched bool
}

// Begin checks a call that needs the given scopes, and counts it as a sign of life.
func (c *Clone) Begin(call permit.Call, need access.Scopes) (*Session, error) {
	p, err := permit.Check(call, need, c.Keys.Verify)
	if err != nil {
		return nil, err
	}
	s := &Session{Permit: p, Clone: c, writes: need&access.Write != 0, unproven: call.Caller.Project != "" && p.Caller.Agent == "" && p.Caller.Token == ""}
	if err := s.checkName(); err != nil {
		return nil, err
	}
	if call.Worktree == "" && (s.Command || s.Person || s.unproven && s.usesOthersName(c.Live.Presence.Read().Agents[s.Agent])) {
		s.checkout = c.home // a command works where it is run, whatever its agent once told a server
	} else if s.checkout, s.Placed, err = c.route(call.Worktree, s.Agent); err != nil {
		if s.Confined() && answer.AsError(err).Field == "worktree" { // the names of other worktrees tell of other work
			err = answer.Errorf(answer.Invalid, "worktree", "there is no such worktree, or the one chosen earlier is gone; pass the path or branch of yours as worktree")
		}
		return nil, err
	}
	s.nameRoot = s.Root()
	if call.Worktree == "" && s.Caller.Token == "" {
		if s.checkout, err = c.follow(call.Directory, s.checkout); err != nil {
			return nil, err
		}
	}
	s.unnamed = s.Agent == "" || s.Agent == s.Caller.Token
	if s.Person {
		s.Agent = s.PersonName()
	} else if named := s.checkout.workplace.Read().Agent; s.Agent == "" && named != "" && !s.unproven {
		s.Agent, s.unnamed = named, false
	} else if s.Agent == "" {
		s.Agent = s.ownName()
	}
	if _, known := c.Live.Presence.Read().Agents[s.Agent]; s.unnamed && !known && !s.writes {
		return s, nil // a look by nobody in particular makes no agent
	}
	s.heartbeat()
	if errors.Is(s.Unsaved, errNameTaken) {
		return nil, s.nameInUse()
	}
	return s, nil
}

// Root is the top folder of the call's worktree.
func (s *Session) Root() string { return s.checkout.Root() }

// heartbeatEvery keeps a burst of calls from rewriting the live state for each.
const heartbeatEvery = 250 * time.Millisecond

// heartbeat records that the agent was heard from, which keeps its holds and extends its claims.
func (s *Session) heartbeat() {
	if s.Person {
		return
	}
	now, root := s.Live.Now(), s.Root()
	seen := func(a live.Agent) live.Agent {
		if s.usesOthersName(a) {
			return a
		}
		a.Checkout, a.Project, a.Token = root, s.Caller.Project, s.Caller.Token
		if s.Placed {
			a.Chosen = s.nameRoot
		}
		if s.writes && (s.Conversation != "" || !s.Command) {
			a.Conversation = s.Conversation
		}
		a.Servers = s.serversOf(a)
		if s.Caller.Attached {
			a.Unnamed = s.unnamed
		}
		return a
	}
	old := s.Live.Presence.Read().Agents[s.Agent]
	next := seen(old)
	samePlace := next.Checkout == old.Checkout && next.Chosen == old.Chosen && next.Project == old.Project && next.Token == old.Token &&
		next.Conversation == old.Conversation && slices.Equal(next.Servers, old.Servers)
	if samePlace && now.Sub(old.Heard).Abs() < heartbeatEvery {
		return
	}
	s.Unsaved = s.Live.UpdatePresence(func(p *live.Presence, now time.Time) error {
		if s.isAnothers(p.Agents[s.Agent]) { // two tokens have raced for the name
			return errNameTaken
		}
		a := seen(p.Agents[s.Agent])
		a.Heard = now
		p.Agents[s.Agent] = a
		p.Extend(s.Agent, now)
		return nil
	})
}

// serversOf lists the running servers through which a works, now that it has made this call. An agent that has
// only read through one does not depend on it.
func (s *Session) serversOf(a live.Agent) []string {
	if !s.Caller.Attached || !s.writes && a.Servers == nil {
		return s.Live.Running(a.Servers)
	}
	own := s.Server().ID
	if slices.Contains(a.Servers, own) {
		return a.Servers
	}
	return append(s.Live.Running(a.Servers), own)
}

// usesOthersName reports whether the caller, confined to a project, only says
// that it is a, who works outside it. It must not get a's messages or worktree.
func (s *Session) usesOthersName(a live.Agent) bool {
	return s.unproven && !a.Heard.IsZero() && a.Project != s.Caller.Project
}

// Look returns the board as it is now.
func (s *Session) Look(ctx context.Context) (*view.View, error) {
	snap, err := s.checkout.View(ctx, (*store.Snapshot).Sweep)
	if err != nil {
		return nil, answer.AsError(err)
	}
	v := s.viewOf(snap)
	s.Machine.Nudge(snap.Remote)
	return v, v.CheckProject()
}

// LookAt returns the board as a clean worktree would show it on a local branch, or at any other revision.
func (s *Session) LookAt(ctx context.Context, revision string) (*view.View, error) {
	snap, err := s.checkout.ViewOf(ctx, revision)
	if err != nil {
		return nil, err
	}
	v := s.viewFrom(nil, snap)
	v.Workplace = live.Workplace{}
	return v, v.CheckProject()
}

// Glance is Look for a call that uses only a few files. It does not check the others for uncommitted edits.
func (s *Session) Glance(ctx context.Context) (*view.View, error) {
	snap, err := s.checkout.View(ctx, func(*store.Snapshot) {})
	if err != nil {
		return nil, answer.AsError(err)
	}
	return s.viewOf(snap), nil
}

// WhenDue runs settle, while no write is under way, if due returns true for the board. It reads only the files
// that those two ask for. If the board cannot be read, it does nothing.
func (s *Session) WhenDue(ctx context.Context, due func(*view.View) bool, settle func(*view.View)) {
	var is bool
	if _, err := s.checkout.View(ctx, func(snap *store.Snapshot) { is = due(s.viewOf(snap)) }); err == nil && is {
		_, _ = s.checkout.ViewLocked(ctx, func(snap *store.Snapshot) { settle(s.viewOf(snap)) })
	}
}

// viewOf returns the view of a snapshot of the call's checkout. The next one reuses what that has derived.
func (s *Session) viewOf(snap *store.Snapshot) *view.View {
	v := s.viewFrom(s.checkout.latest.Load(), snap)
	s.checkout.latest.Store(v.Resolver)
	return v
}

// viewFrom returns the view of any snapshot. earlier may be nil.
func (s *Session) viewFrom(earlier *view.Resolver, snap *store.Snapshot) *view.View {
	v := &view.View{
		Permit: s.Permit, Root: s.Root(), Now: s.Live.Now(), Presence: s.Live.Presence.Read(),
		Branches: sync.OnceValue(s.Live.Branches.Read), HasLeft: s.Live.HasLeft, Server: s.opts.Watch, Workplace: *s.checkout.workplace.Read(),
	}
	remote, seen := s.Machine.Known(snap.Remote), s.Live.Seen.Read()
	if s.offer != nil {
		remote, v.Now = s.offer.Known, s.offer.Now
	}
	if remote != nil {
		v.AsOf, v.Presence = remote.Ledger.Fetched, &live.Presence{Agents: v.Presence.Agents, Claims: slices.Concat(v.Presence.Claims, remote.OthersClaims(v.Now))}
	}
	v.Resolver = earlier.Next(snap, remote, seen, v.Branches)
	return v
}

// MaxWait is the longest that a call waits; a longer wait is cut to it.
const MaxWait = 120 * time.Second

// Await calls try until it reports that it is done, or wait has passed. It
// holds no lock in between. Other processes change the board, so it polls, at a
// pace that keeps the polling to a small share of one core.
func (s *Session) Await(ctx context.Context, wait time.Duration, try func() (done bool, err error)) error {
	if wait < 0 {
		return answer.Errorf(answer.Invalid, "wait", "the time to wait cannot be negative")
	}
	deadline := time.Now().Add(min(wait, MaxWait))
	for {
		began := time.Now()
		if done, err := try(); done || err != nil || !time.Now().Before(deadline) {
			return err
		}
		pause := min(max(50*time.Millisecond, 20*time.Since(began)), time.Second, time.Until(deadline))
		select {
		case <-ctx.Done():
			return answer.AsError(ctx.Err())
		case <-time.After(pause):
		}
		s.heartbeat()
		// The clone's waiting calls share one pace at the remote.
		polling, cancel := context.WithDeadline(ctx, deadline)
		s.Machine.Refresh(polling, s.Setting(), share.PollEvery)
		cancel()
	}
}
