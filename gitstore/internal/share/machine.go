package share

import (
	"context"
	"errors"
	"sync"
	"time"

	"baton/gitstore/internal/live"
	"baton/gitstore/internal/remote"
	"baton/gitstore/internal/store"
	"baton/schema"
)

const (
	// restAfterTimeout is how long calls that can do without the remote leave a silent one alone.
	restAfterTimeout = time.Minute
	// PollEvery is how often a clone fetches while a call waits, and how soon it tries a failed remote again.
	PollEvery = 5 * time.Second
)

// Machine is one clone's part in sharing. It is safe for concurrent use. It never holds the clone's lock while
// it waits for the network.
type Machine struct {
	store *store.Store // any of the clone's worktrees would do
	live  *live.State
	background

	mu      sync.Mutex
	setting remote.Setting
	kept    *remote.Files
	known   *Known
}

// New returns the machine of the clone that s belongs to. A server talks to the remote in the background.
func New(s *store.Store, state *live.State, server bool) *Machine {
	return &Machine{store: s, live: state, background: background{stopped: !server}}
}

func (m *Machine) files(setting remote.Setting) *remote.Files {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.kept == nil || m.setting.Name != setting.Name || m.setting.Ref != setting.Ref {
		m.kept, m.setting = remote.FilesOf(m.store.StateDir(), setting), setting
	}
	return m.kept
}

// Known is nil if setting names no remote, and the same for as long as nothing new is known.
func (m *Machine) Known(setting remote.Setting) *Known {
	if setting.Name == "" {
		return nil
	}
	files := m.files(setting)
	now := Known{Ledger: files.Ledger.Read(), Copy: files.Copy.Read()}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known == nil || *m.known != now {
		m.known = &now
	}
	return m.known
}

// Urge says how much a call depends on the remote.
type Urge uint8

// The urges.
const (
	// Passing does not even wait for its turn.
	Passing Urge = iota
	// Wanted waits for its turn, but leaves alone a remote that was silent just now.
	Wanted
	// Needed is for a call that fails without the remote, and so tries longer.
	Needed
)

// Sync publishes what this clone has to say. With fetch it first brings the copy up to date in any case.
func (m *Machine) Sync(ctx context.Context, setting remote.Setting, urge Urge, fetch bool) error {
	return m.exchange(ctx, setting, urge, fetch, nil)
}

// Agree gets the remote to accept what try asks for, and then runs try again to take it into effect.
func (m *Machine) Agree(ctx context.Context, setting remote.Setting, try func(Offer) Ask) error {
	return m.exchange(ctx, setting, Needed, false, try)
}

func (m *Machine) exchange(ctx context.Context, setting remote.Setting, urge Urge, fetch bool, try func(Offer) Ask) error {
	ledger := m.Known(setting).Ledger
	if left := time.Until(ledger.Rest); urge != Needed && left > 0 && left <= restAfterTimeout {
		return errors.New(ledger.Problem)
	}
	link, err := remote.Open(m.store.Root(), setting)
	if err != nil {
		return m.failed(ctx, setting, err)
	}
	defer link.Close()
	patience := link.Timeout / 2
	if urge == Needed {
		patience = link.Timeout * 5 / 4
	}
	if err := link.Turn(ctx, patience*time.Duration(min(urge, Wanted))); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	t := &turn{Machine: m, link: link}
	if err = t.run(limited, fetch, try); err == nil {
		return nil
	}
	if try != nil && ctx.Err() != nil && m.Known(setting).Ledger.Unsure {
		t.withdraw(ctx) // a cancelled call takes nothing
	}
	return m.failed(ctx, setting, err)
}

// failed records why the remote could not be used, and returns that.
func (m *Machine) failed(ctx context.Context, setting remote.Setting, cause error) error {
	if ctx.Err() != nil {
		return cause
	}
	_ = m.files(setting).Ledger.Update(func(l *remote.Ledger) error { // the caller is told of the first failure
		l.Tried, l.Problem = time.Now(), cause.Error()
		if errors.Is(cause, remote.ErrTimeout) {
			l.Rest = l.Tried.Add(restAfterTimeout)
		}
		return nil
	})
	return cause
}

// Due reports whether this machine has something to push.
func (m *Machine) Due(setting remote.Setting) bool {
	known := m.Known(setting)
	return known != nil && Due(known, m.liveClone(setting))
}

// Refresh syncs if something is due, or if the last contact is older than age. It does nothing while another
// process has the turn. A failure is recorded in the ledger.
func (m *Machine) Refresh(ctx context.Context, setting remote.Setting, age time.Duration) {
	known := m.Known(setting)
	if known == nil {
		return
	}
	since := time.Since(known.Ledger.Tried).Abs()
	mayRetry := known.Ledger.Problem == "" || since >= PollEvery
	if old := since >= age; old || mayRetry && m.Due(setting) {
		_ = m.Sync(ctx, setting, Passing, old)
	}
}

// Mark records what w has to tell the other machines. It is called before the commit, so that the next process
// can still tell them if this one is killed. A mark for a commit that is never made does no harm.
func (m *Machine) Mark(setting remote.Setting, w *Write) error {
	if !w.Announces() {
		return nil
	}
	return m.note(setting, News{Marks: w.later})
}

// GiveUp ends the holds and claims that the others may take by now, if the last contact failed.
func (m *Machine) GiveUp(ctx context.Context, setting remote.Setting) error {
	known := m.Known(setting)
	if known == nil || known.Ledger.Problem == "" {
		return nil
	}
	clone, err := m.clone(ctx, setting)
	if err != nil {
		return nil // the call itself has reported it
	}
	return m.note(setting, CutOff(known, clone))
}

// Redact takes a secret out of the remote's document.
func (m *Machine) Redact(ctx context.Context, setting remote.Setting, secret schema.Secret) error {
	return m.Agree(ctx, setting, func(offer Offer) Ask {
		switch {
		case offer.Granted != nil:
			return Ask{Used: true}
		case !offer.Fetched:
			return Ask{Fetch: true}
		}
		return Ask{Redact: secret}
	})
}
