package view

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/fold"
	"baton/schema"
	"baton/schema/phrase"
)

// Order is the order of a list.
type Order uint8

// The orders.
const (
	ByPriority Order = iota // then due time, then age
	ByRecency               // most recently updated first
	ByAge                   // oldest first
	ByDue                   // then priority, then age
	ByTitle
	// ByOffer is the order in which tasks are handed out. It is like ByPriority, but a task that an urgent one
	// waits for counts as urgent too.
	ByOffer
	ByDeletion // the latest first, with the tasks of one deletion together
)

// Rank is a task's place in an order: the smaller comes first. In every order except ByOffer it depends on
// that task alone, so a cursor stays good while others write.
type Rank struct {
	Keys [3]int64 `json:"k"`
	ID   string   `json:"i"`
}

func (a Rank) Compare(b Rank) int {
	for i, key := range a.Keys {
		if key != b.Keys[i] {
			return cmp.Compare(key, b.Keys[i])
		}
	}
	return cmp.Compare(a.ID, b.ID)
}

func (v *View) Rank(e Entry, order Order) Rank {
	due, priority := int64(math.MaxInt64), e.Priority
	if !e.Due.IsZero() {
		due = v.deadline(e.Due).UnixMilli()
	}
	switch order {
	case ByRecency:
		return Rank{[3]int64{-e.changedAt().UnixMilli()}, e.ID}
	case ByAge:
		return Rank{[3]int64{e.CreatedAt.UnixMilli()}, e.ID}
	case ByDue:
		return Rank{[3]int64{due, ^int64(priority), e.CreatedAt.UnixMilli()}, e.ID}
	case ByTitle:
		return Rank{ID: fold.String(phrase.Clip(e.Title, 200)) + "\x00" + e.ID}
	case ByDeletion:
		d := v.Deletions()[e.ID].Deleted()
		return Rank{[3]int64{-d.At.UnixMilli()}, d.ID + " " + e.ID}
	case ByOffer:
		if inherited, ok := v.urgency()[e.ID]; ok {
			priority = max(priority, inherited)
		}
	}
	return Rank{[3]int64{^int64(priority), due, e.CreatedAt.UnixMilli()}, e.ID}
}

func (e Entry) changedAt() time.Time { return schema.Later(e.UpdatedAt, e.CreatedAt) }

// ReadOrder finds the order that has a name; "" is ByPriority.
func ReadOrder(name string) (Order, error) {
	if i := slices.Index(Orders, strings.ToLower(strings.TrimSpace(cmp.Or(name, Orders[0])))); i >= 0 {
		return Order(i), nil
	}
	return 0, answer.Errorf(answer.Invalid, "sort", "there is no order %q; use one of: %s", phrase.Clip(name, 80), strings.Join(Orders, ", "))
}

// Orders names those that a caller may ask for.
var Orders = []string{ByPriority: "priority", ByRecency: "updated", ByAge: "created", ByDue: "due", ByTitle: "title"}

type Ranked struct {
	Entry
	Rank Rank
}

// Best keeps the first limit of the entries added to it, or all if limit is 0.
type Best struct {
	Limit int
	Kept  []Ranked
	full  bool // kept[limit-1] is a bound that later entries must beat
}

func (b *Best) Add(e Entry, r Rank) {
	if b.full && r.Compare(b.Kept[b.Limit-1].Rank) > 0 {
		return
	}
	b.Kept = append(b.Kept, Ranked{e, r})
	if b.Limit > 0 && len(b.Kept)/2 > b.Limit {
		b.sorted()
		b.full = true
	}
}

func (b *Best) sorted() []Ranked {
	slices.SortFunc(b.Kept, func(x, y Ranked) int { return x.Rank.Compare(y.Rank) })
	if b.Limit > 0 && len(b.Kept) > b.Limit {
		b.Kept = b.Kept[:b.Limit]
	}
	return b.Kept
}

func (b *Best) Entries() []Entry {
	entries := make([]Entry, len(b.sorted()))
	for i, r := range b.Kept {
		entries[i] = r.Entry
	}
	return entries
}

func (v *View) InListOrder(entries []Entry) []Entry {
	var all Best
	for _, e := range entries {
		all.Add(e, v.Rank(e, ByPriority))
	}
	return all.Entries()
}

// TrueFirst is a key that sorts what is true before what is false.
func TrueFirst(b bool) int {
	if b {
		return 0
	}
	return 1
}
