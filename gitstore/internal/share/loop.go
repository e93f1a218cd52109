package share

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"baton/gitstore/internal/failpoint"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/remote"
	"baton/schema"
)

// Offer is the document on which a caller of Agree decides. A decision is tried twice: once to find what to
// push, and once to commit it. Both tries get the same Known and Now, so that the commit has exactly the state
// that was pushed.
type Offer struct {
	*Known
	Now time.Time
	// Fetched means that the document was fetched during this call.
	Fetched bool
	// Granted is set for the second try, once the remote has accepted what the first asked for.
	Granted *Ask
}

// Ask is what a try needs of the remote. The zero value needs nothing more.
type Ask struct {
	// Fetch asks for a try on an up-to-date document.
	Fetch bool
	// Tasks and Claims must be on the remote before they count here.
	Tasks  map[string]remote.Entry
	Claims []live.Claim
	// Redact is a text to take out of the document.
	Redact schema.Secret
	// Used means that what was granted has taken effect here. If not, it is withdrawn.
	Used bool
}

// Proposes reports whether a has something to push.
func (a Ask) Proposes() bool { return len(a.Tasks)+len(a.Claims)+len(a.Redact) > 0 }

// Pending reports whether the try has yet to take effect, or to fail for good.
func (a Ask) Pending() bool { return a.Fetch || a.Proposes() }

var errContended = errors.New("other machines kept pushing first; try again, and if that happens often let the agents share one `baton serve`")

// turn is one call's turn at the remote.
type turn struct {
	*Machine
	link    *remote.Link
	fetched bool
	// raced and failed count the pushes that were refused, and those that broke off.
	raced, failed int
}

// round is one try at replacing the remote's document.
type round struct {
	known *Known
	clone Clone
	next  *remote.Document
	news  News
}

// run is the loop: fetch if need be, step, let try (which may be nil) ask for more, push.
// It starts from the last known document, so that without contention there is one push and no fetch.
func (t *turn) run(ctx context.Context, fetch bool, try func(Offer) Ask) error {
	for {
		began := time.Now()
		r, err := t.begin(ctx, fetch)
		if err != nil {
			return t.explain(ctx, err)
		}
		var offer Offer
		var ask Ask
		if try != nil {
			if offer, ask = t.decide(r, try); !ask.Pending() {
				return nil
			}
			r.propose(ask)
		}
		fetch = true
		if ask.Fetch {
			continue
		}
		if again, err := t.send(ctx, r, began); err != nil {
			return t.explain(ctx, err)
		} else if again {
			continue
		}
		if try == nil {
			return nil
		}
		if done, err := t.deliver(ctx, offer, ask, try); done {
			return err
		}
		fetch = false // the next step withdraws what was pushed
	}
}

// begin makes the next round, after a fetch if one is asked for or the last known document cannot be trusted.
func (t *turn) begin(ctx context.Context, fetch bool) (r *round, err error) {
	known := t.Known(t.link.Setting)
	if l := known.Ledger; fetch || l.Unsure || l.Machine == "" || l.Twinned(&known.Document) {
		if err := t.fetch(ctx); err != nil {
			return nil, err
		}
	}
	r = &round{known: t.Known(t.link.Setting)}
	if r.clone, err = t.clone(ctx, t.link.Setting); err != nil {
		return nil, err
	}
	r.clone.Default = t.landed(t.link, t.link.Default)
	r.next, r.news = Step(r.known, r.clone)
	return r, nil
}

// decide runs try on the round's document. The remote drops a task's entry once its state has landed, and this
// clone may not have fetched that state yet. If try asks for such a task, its entry is put back from the
// remote's default branch, and try runs again.
func (t *turn) decide(r *round, try func(Offer) Ask) (Offer, Ask) {
	for {
		offer := Offer{Known: r.known.with(r.next.Clone()), Now: r.clone.Now, Fetched: t.fetched}
		ask, recalled := try(offer), false
		for id := range ask.Tasks {
			if _, there := r.next.Tasks[id]; there || r.next.Landed.Branch == "" {
				continue
			}
			landed := t.landed(t.link, r.next.Landed.Branch).Task(id)
			if landed != nil && landed.Task.Status != schema.InProgress && landed.Task.Replaces(r.clone.Task(id).State) {
				e := entryFor(r.known, id, landed.Task.State, schema.Note{}, r.next.Landed.Branch, r.clone.Now)
				e.Machine, e.Released = label(t.link.Name), true
				r.next.Tasks[id], recalled = e, true
			}
		}
		if !recalled {
			return offer, ask
		}
	}
}

// propose puts into the next document what must be pushed before it counts here.
func (r *round) propose(ask Ask) {
	for id, e := range ask.Tasks {
		r.news.Marks[id] = remote.Mark{Since: e.Since, At: r.clone.Now, Pushed: true, Was: r.next.Tasks[id]}
		r.next.Tasks[id] = e
	}
	for _, c := range ask.Claims {
		c.Machine = r.known.Ledger.Machine
		renewed := func(old live.Claim) bool { return old.Machine == c.Machine && old.Path == c.Path }
		r.next.Claims = append(slices.DeleteFunc(r.next.Claims, renewed), c)
	}
	sortClaims(r.next.Claims)
	if ask.Redact != "" {
		r.next.Redact(ask.Redact)
	}
}

// send pushes the round's document, and reports whether another round is needed.
func (t *turn) send(ctx context.Context, r *round, began time.Time) (again bool, err error) {
	// A push that went unanswered may still land. Another on the same commit rules that out.
	if r.next.Same(&r.known.Document) && !r.known.Ledger.Unsure {
		return false, t.note(t.link.Setting, r.news)
	}
	if detour, err := t.link.Detour(ctx); err != nil {
		return false, err
	} else if detour != "" && detour != r.known.Ledger.Proven {
		return true, t.prove(ctx, detour)
	}
	switch err := t.push(ctx, r.known, r.next, r.news); {
	case err == nil:
		return false, nil
	case errors.Is(err, remote.ErrRaced):
		// The first refusal mostly means an old copy. Later ones mean a crowd, which is thinned out.
		t.raced++
		if t.raced > 1 {
			select {
			case <-ctx.Done():
				return false, ctx.Err()
			case <-time.After(rand.N(min(time.Since(began)<<min(t.raced-1, 4), t.link.Timeout/5) + 1)):
			}
		}
		return true, nil
	case ctx.Err() != nil, errors.Is(err, remote.ErrTimeout), errors.Is(err, remote.ErrFull):
		return false, err
	default: // only the answer may have been lost, which the next fetch shows
		t.failed++
		if t.failed < 3 {
			return true, nil
		}
		return false, err
	}
}

// deliver runs try a second time, now that the remote has accepted what it asked for. done is false if try
// asks for something else.
func (t *turn) deliver(ctx context.Context, offer Offer, granted Ask, try func(Offer) Ask) (done bool, err error) {
	var after Ask
	if err = failpoint.Hit("remote-pushed"); err == nil {
		offer.Granted = &granted
		after = try(offer)
	}
	if after.Used {
		// If this fails, the next step finds the commit and clears the marks.
		_ = t.files(t.link.Setting).Ledger.Update(func(l *remote.Ledger) error {
			maps.DeleteFunc(l.Marks, func(_ string, m remote.Mark) bool { return m.Pushed })
			return nil
		})
	} else if !after.Pending() {
		t.withdraw(ctx)
	}
	return !after.Pending(), err
}

// withdraw takes back whatever was pushed and not committed. If it cannot, the marks leave that to a later call.
func (t *turn) withdraw(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), t.link.Timeout/2)
	defer cancel()
	_ = t.run(ctx, false, nil)
}

// explain returns errContended if the time ran out while other machines kept winning the push. The remote
// itself is then not at fault.
func (t *turn) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil && t.raced > 1 {
		return errContended
	}
	return err
}
