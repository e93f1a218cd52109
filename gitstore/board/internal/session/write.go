package session

import (
	"context"
	"slices"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/failpoint"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/share"
	"baton/gitstore/internal/store"
	"baton/schema"
)

// Write runs rule under the clone's lock and commits what it staged. rule may
// run more than once, so it keeps its side effects for afterwards. The view
// returned is the board after the write.
func (s *Session) Write(ctx context.Context, rule func(*change.Change) error) (*view.View, answer.Outcome, error) {
	defer s.leave()
	a := s.attempt(ctx, rule)
	if a.ask.Fetch {
		unheard := s.Machine.Sync(ctx, a.Snap.Remote, share.Wanted, true)
		s.fetched = true
		if a = s.attempt(ctx, rule); unheard != nil && a.err == nil && !a.ask.Pending() && !a.Shared.Announces() {
			a.Warnf("%s%v", StaleWarning, unheard)
		}
	}
	if a.ask.Pending() {
		err := s.Agree(ctx, a.Snap.Remote, func(share.Offer) share.Ask {
			a = s.attempt(ctx, rule)
			return a.ask
		})
		if a.ask.Pending() {
			return nil, answer.Outcome{}, err
		}
	}
	if a.err != nil {
		a.Refused()
		return nil, answer.Outcome{}, answer.AsError(a.err)
	}
	if a.Away() && a.Commit != "" {
		a.WarnToPush()
	}
	out := answer.Outcome{Branch: a.Snapshot.Branch, Commit: a.Commit, Away: a.Away(), Warnings: slices.Concat(a.Change.Warnings, a.Written.Warnings, s.publish(ctx, a.Change), a.LateWarnings())}
	switch {
	case a.Replayed:
		out.Effect = answer.Replayed
	case a.Changed:
		out.Effect = answer.Changed
	}
	v := s.viewAfter(ctx, a)
	out.FileWarnings = v.Problems
	if out.Commit != "" && !out.Away {
		out.Warnings = append(out.Warnings, s.hints(v)...)
	}
	return v, out, nil
}

// attempted is what came of one attempt at a write.
type attempted struct {
	*change.Change
	store.Written
	// ask is what the remote must do before the attempt can stand. While it is pending, nothing has happened.
	ask share.Ask
	// callers is the branch that the caller is on.
	callers string
	err     error
}

// run applies rule to tx, of which v is the view, and notes in a what the remote must do first.
func (s *Session) run(ctx context.Context, a *attempted, tx *store.Tx, v *view.View, rule func(*change.Change) error) (ruleErr error) {
	v.AsOf, a.ask = v.Now, share.Ask{}
	a.Change, ruleErr = change.Run(ctx, v, tx, a.callers, s.Live, rule)
	failedForGood := ruleErr != nil && answer.AsError(ruleErr).Code != answer.Held // the remote may know that a hold is over
	if a.Shared == nil || tx.IsDryRun() || failedForGood {
		a.Shared = nil
		return ruleErr
	}
	var err error
	if a.ask, err = a.Shared.Ask(ruleErr != nil, s.fetched, s.offer); err != nil {
		return answer.BadField("id", err)
	}
	if a.ask.Pending() || ruleErr != nil {
		tx.DryRun() // which frees the clone's lock while the remote is heard
		return ruleErr
	}
	return s.Machine.Mark(v.Snap.Remote, a.Shared)
}

// Agree lets try decide on the remote's current document, and repeats that with each newer one until try needs
// nothing more from the remote.
func (s *Session) Agree(ctx context.Context, setting store.Remote, try func(share.Offer) share.Ask) error {
	defer func() { s.offer = nil }()
	return answer.RemoteError(ctx, s.Machine.Agree(ctx, setting, func(offer share.Offer) share.Ask {
		s.offer, s.fetched = &offer, s.fetched || offer.Fetched
		return try(offer)
	}))
}

// publish tells the remote what is due after a write, and returns a warning if
// that was the write's own change and could not be done. Only then does it wait
// for its turn, and only then does a server wait at all.
func (s *Session) publish(ctx context.Context, c *change.Change) []string {
	machine, setting, own := s.Machine, c.Snap.Remote, c.Shared.Announces()
	if !own && machine.Nudge(setting) || !machine.Due(setting) {
		return nil
	}
	if !own {
		_ = machine.Sync(ctx, setting, share.Passing, false) // a failure is in the ledger
		return nil
	}
	err := failpoint.Hit("remote-publish")
	if err == nil {
		err = answer.RemoteError(ctx, machine.Sync(ctx, setting, share.Wanted, false))
	}
	if err != nil {
		return []string{"the change is committed, and other machines will be told later: " + err.Error()}
	}
	return c.Shared.Outbid(machine.Known(setting))
}

// Setting names the remote. It is none if git cannot be read, which other calls report.
func (s *Session) Setting() store.Remote {
	setting, _ := s.checkout.Remote()
	return setting
}

// Remote is Setting for a call that must not go on without knowing it.
func (s *Session) Remote() (store.Remote, error) { return s.checkout.Remote() }

// TellRemote publishes a change to the live state, if there is a remote.
func (s *Session) TellRemote(ctx context.Context) error {
	if setting := s.Setting(); s.Machine.Due(setting) {
		return answer.RemoteError(ctx, s.Machine.Sync(ctx, setting, share.Wanted, false))
	}
	return nil
}

// StaleWarning comes before the reason why the remote could not be heard.
const StaleWarning = "what other machines have done may be out of date: "

// Move takes the call's branch from one commit to another, and with it the files in which they differ.
func (s *Session) Move(ctx context.Context, from git.Head, onto git.OID, why string) error {
	return s.checkout.Move(ctx, from, onto, why)
}

// Repo is the call's worktree, for a verb that makes commits and moves branches by itself.
func (s *Session) Repo() *git.Repo { return s.checkout.Repo() }

// Secrets lists the texts that have been redacted. There are none if git cannot be read, which other calls report.
func (s *Session) Secrets() schema.Secrets {
	secrets, _ := s.checkout.Secrets()
	return secrets
}
