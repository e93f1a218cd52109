package board

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/story"
	"baton/gitstore/board/internal/view"
)

// ListRequest asks for one page of tasks.
type ListRequest struct {
	Filter
	Order view.Order
	// Sort, if set, is one of Orders, and takes the place of Order.
	Sort string
	// Limit is the most tasks on the page; 0 means all.
	Limit int
	// Cursor continues a list with the same filter. ByRecency also takes an
	// RFC 3339 time, and lists what was last updated before it.
	Cursor string
}

// Page is one page of a list. Paging shows each unchanged task exactly once, while others write.
type Page struct {
	Items []Item
	// Total counts the matches on all pages.
	Total int
	// Next is the cursor of the next page, or "".
	Next     string
	Warnings []string

	ranks []view.Rank
	query string
}

// CursorAfter is the cursor that continues after Items[i], for a front end that has room for only part of the page.
func (p Page) CursorAfter(i int) string { return answer.Cursor(p.ranks[i], p.query) }

// List returns the tasks that match, in order.
func (b *Board) List(ctx context.Context, call Call, req ListRequest) (Page, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return Page{}, err
	}
	return listPage(v, req)
}

func listPage(v *view.View, req ListRequest) (Page, error) {
	if req.Limit < 0 {
		return Page{}, answer.Errorf(Invalid, "limit", "limit cannot be negative")
	}
	m, err := v.ReadFilter(req.Filter)
	if err != nil {
		return Page{}, err
	}
	if req.Sort != "" {
		if req.Order, err = view.ReadOrder(req.Sort); err != nil {
			return Page{}, err
		}
	} else if m.Status == "ready" && req.Order == ByPriority {
		req.Order = view.ByOffer
	}
	page := Page{query: fmt.Sprintf("%#v %d %q", m.Filter, req.Order, v.Project)}
	after, err := readCursor(req, page.query)
	if err != nil {
		return Page{}, err
	}
	first, remaining := view.Best{Limit: req.Limit}, 0
	for e := range m.All() {
		page.Total++
		if r := v.Rank(e, req.Order); after == nil || r.Compare(*after) > 0 {
			remaining++
			first.Add(e, r)
		}
	}
	entries := first.Entries()
	page.Items = v.Items(entries)
	for _, r := range first.Kept {
		page.ranks = append(page.ranks, r.Rank)
	}
	if remaining > len(entries) {
		page.Next = page.CursorAfter(len(entries) - 1)
	}
	page.Warnings = slices.Concat(v.Problems(), v.CycleWarnings(v.CyclesBehind(slices.Values(entries))), v.RemarksOn(entries...))
	return page, nil
}

func readCursor(req ListRequest, query string) (*view.Rank, error) {
	if req.Cursor == "" {
		return nil, nil
	}
	if t, err := time.Parse(time.RFC3339, req.Cursor); err == nil && req.Order == ByRecency {
		return &view.Rank{Keys: [3]int64{-t.UnixMilli(), math.MaxInt64}}, nil
	}
	rank, err := answer.ReadCursor[view.Rank](req.Cursor, query)
	return &rank, err
}

// ListAt is List for the board as a revision has it, without the other heads. What
// is overdue or has lapsed is judged at the time of that commit.
func (b *Board) ListAt(ctx context.Context, call Call, revision string, req ListRequest) (Page, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return Page{}, err
	}
	records, at, err := v.Snap.History().RecordsAt(ctx, revision, v.Snap.At)
	if err != nil {
		return Page{}, story.BadRevision("at", err)
	}
	snap, err := v.Snap.SnapshotOf(records)
	if err != nil {
		return Page{}, answer.AsError(err)
	}
	return listPage(v.At(snap, at), req)
}
