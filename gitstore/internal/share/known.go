// Package share lets the clones of a team agree, through one document on a git remote,
// on who holds each task and path.
//
// [Step] and [Receive] are pure: they go from the document and this clone to the next
// document and what to tell. A [Machine] runs the one loop that fetches, steps and
// pushes by compare-and-swap. A [Write] is what one write of the board asks of that loop.
package share

import (
	"fmt"
	"time"

	"baton/gitstore/internal/live"
	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/remote"
	"baton/schema"
)

// maxSkew is how far the machines' clocks may differ without a hold or a claim ending early.
const maxSkew = 30 * time.Minute

// Known is what this clone knows of the other machines without the network. It never changes.
type Known struct {
	*remote.Copy
	Ledger *remote.Ledger
}

// with returns k with a draft in the place of its document.
func (k *Known) with(doc *remote.Document) *Known {
	return &Known{&remote.Copy{Document: *doc, Tip: k.Tip, Seen: k.Seen}, k.Ledger}
}

// Entry returns the remote's entry for a task as the rule takes it, or nil. k may be nil.
func (k *Known) Entry(id string) *overlay.Remote {
	if k == nil {
		return nil
	}
	e, ok := k.Tasks[id]
	if !ok {
		return nil
	}
	return &overlay.Remote{State: e.State, Machine: e.Machine, Branch: e.Branch, Note: e.Note, Own: k.Ledger.Owns(e), Pending: k.Ledger.Marks[id].Pushed, Released: e.Released}
}

func holdKey(id string, e remote.Entry) string {
	return fmt.Sprint(id, " ", e.Since.UnixMilli(), " ", e.Renewed.UnixMilli())
}

func claimKey(c live.Claim) string { return fmt.Sprint(c.ID, " ", c.Renewed.UnixMilli()) }

// heard returns when another machine renewed a hold or a claim, by this machine's clock and erring on the late
// side. That is when this machine first saw the renewal, but at most maxSkew after the time that the other
// machine gave it. The other machine counts from its own time, so it always gives the hold up before this one
// takes it.
func (k *Known) heard(key string, renewed time.Time) time.Time {
	return schema.Earlier(k.Seen[key], renewed.Add(maxSkew))
}

// firstSeen returns, for each hold and claim in a document that has just been fetched or pushed, when this
// machine first saw its latest renewal.
func (k *Known) firstSeen(doc *remote.Document, now time.Time) map[string]time.Time {
	seen := map[string]time.Time{}
	see := func(key string) { seen[key] = schema.Earlier(k.Seen[key], now) }
	for id, e := range doc.Tasks {
		if e.Held() {
			see(holdKey(id, e))
		}
	}
	for _, c := range doc.Claims {
		see(claimKey(c))
	}
	return seen
}

// Lapsed reports whether another machine's hold had lapsed at a time, if it has not been renewed since the last fetch.
func (k *Known) Lapsed(id string, at time.Time) bool {
	e := k.Tasks[id]
	return e.Held() && e.Lease > 0 && at.Sub(k.heard(holdKey(id, e), e.Renewed)) > e.Lease
}

// expires is when another machine's claim runs out, by this machine's clock.
func (k *Known) expires(c live.Claim) time.Time {
	return k.heard(claimKey(c), c.Renewed).Add(c.Expires.Sub(c.Renewed))
}

// OthersClaims lists the other machines' live claims, with times by this machine's clock.
func (k *Known) OthersClaims(now time.Time) (claims []live.Claim) {
	for _, c := range k.Claims {
		if c.Expires = k.expires(c); c.Machine != k.Ledger.Machine && c.Expires.After(now) {
			claims = append(claims, c)
		}
	}
	return claims
}

// overdue reports whether e is a hold of this machine's that the others may take by now.
func (k *Known) overdue(e remote.Entry, now time.Time) bool {
	return k.Ledger.Owns(e) && e.Held() && e.Lease > 0 && now.Sub(e.Renewed) > e.Lease
}

// Status is how this clone stands with the remote.
type Status struct {
	Name string `json:"name"`
	Ref  string `json:"ref"`
	// Machine is this clone's name; "" before the first contact.
	Machine string `json:"machine,omitempty"`
	// Fetched is how recent the knowledge of other machines is; zero if there is none.
	Fetched time.Time `json:"fetched_at,omitzero"`
	// Problem is why the last contact failed, if it did.
	Problem string `json:"trouble,omitempty"`
}

// Status returns how this clone stands with the remote of that setting.
func (k *Known) Status(setting remote.Setting) Status {
	return Status{setting.Name, setting.Ref, k.Ledger.Machine, k.Ledger.Fetched, k.Ledger.Problem}
}
