package board

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/story"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/history"
	"baton/schema"
	"baton/schema/phrase"
)

// HistoryRequest asks for one page of what happened on the current branch. The history of one task also has
// what happened on the branches where it has been worked on.
type HistoryRequest struct {
	// ID picks one task or memory, which may be in the trash or gone. "" is the whole board.
	ID string
	// By and Since, if set, keep the events of one agent or person, and those from a time on.
	By, Since string
	// Limit is the most events on the page; 0 means all.
	Limit int
	// Cursor continues a history with the same ID.
	Cursor string
}

// HistoryPage is one page of events, newest first. Later commits don't disturb paging.
type HistoryPage struct {
	Events []Event `json:"events"`
	// Next is the cursor of the next page, or "".
	Next     string   `json:"next_cursor,omitempty"`
	Warnings []string `json:"warnings,omitempty"`

	after []historyCursor
	query string
}

// CursorAfter is the cursor that continues after Events[i], for a front end that has room for only part of the page.
func (p HistoryPage) CursorAfter(i int) string { return answer.Cursor(p.after[i], p.query) }

// historyCursor counts the commits from Tip, and the parts of the next one, that are behind.
type historyCursor struct {
	Tip     string `json:"t"`
	Commits uint32 `json:"c"`
	IDs     uint32 `json:"i"`
}

// History tells who changed what, and when. It follows a task through the trash.
func (b *Board) History(ctx context.Context, call Call, req HistoryRequest) (HistoryPage, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return HistoryPage{}, err
	}
	if req.Limit < 0 {
		return HistoryPage{}, answer.Errorf(Invalid, "limit", "limit cannot be negative")
	}
	page := HistoryPage{Events: []Event{}, Warnings: story.ShallowWarnings(v)}
	id, unknown := pastID(v, req.ID)
	if unknown != nil && (unknown.Code != NotFound || !schema.ValidID(id)) {
		return HistoryPage{}, unknown
	}
	var from historyCursor
	only, err := story.Select(v, req.By, req.Since)
	page.query = fmt.Sprintf("%q %q %q %q", id, v.Project, req.By, req.Since)
	if err == nil && req.Cursor != "" {
		from, err = answer.ReadCursor[historyCursor](req.Cursor, page.query)
	}
	if err == nil {
		err = fillHistory(ctx, v, &page, id, only, from, req.Limit)
	}
	switch {
	case errors.Is(err, history.ErrRevision):
		return HistoryPage{}, answer.Errorf(Invalid, "cursor", "the commit that this cursor starts from is gone; leave it out to start again")
	case err != nil:
		return HistoryPage{}, answer.AsError(err)
	case unknown != nil && len(page.Events) == 0 && req.Cursor == "":
		unknown.Message = strings.Join(append([]string{unknown.Message}, page.Warnings...), "; ")
		return HistoryPage{}, unknown
	}
	if e, ok := v.Entry(id); ok && v.Sees(e.Project) {
		if branches := unmergedBranches(e, v.HistoryOn(ctx, e)); len(branches) > 0 {
			page.Warnings = append(page.Warnings, fmt.Sprintf("%s has more history on %s, which this branch has not merged", id, phrase.Some(branches)))
		} else if len(page.Events)+len(page.Warnings) == 0 && req.Cursor+req.By+req.Since == "" {
			page.Warnings = append(page.Warnings, id+" has no history: its file is not committed yet")
		}
	}
	return page, nil
}

// unmergedBranches names the other branches whose state or notes show in e, but for those whose history is told.
func unmergedBranches(e view.Entry, told []string) (branches []string) {
	if there := e.Elsewhere(); there != nil {
		branches = append(branches, there.String())
	}
	for _, note := range e.Notes {
		branches = append(branches, note.Branch)
	}
	return phrase.Names(slices.DeleteFunc(branches, func(branch string) bool { return slices.Contains(told, branch) }))
}

// pastID resolves the id of anything that may have a history. With an error it returns the id as given.
func pastID(v *view.View, id string) (string, *Error) {
	id = strings.TrimSpace(id)
	memory := v.Snap.Memory(id)
	isMemory, isUnreadable := memory != nil && v.Sees(memory.Memory.Project), v.Snap.Unreadable(id) != nil && !v.Confined()
	if id == "" || isMemory || isUnreadable {
		return id, nil
	}
	e, err := v.Find("id", id)
	if err == nil {
		return e.ID, nil
	} else if r, none := v.FindMemory("id", id); none == nil {
		return r.Memory.ID, nil
	}
	return id, answer.AsError(err)
}

func fillHistory(ctx context.Context, v *view.View, page *HistoryPage, id string, only story.Selection, at historyCursor, limit int) (err error) {
	if at.Tip == "" {
		if at.Tip, err = v.Snap.History().Tip(); err != nil {
			return err
		}
		if e, ok := v.Entry(id); ok {
			for _, branch := range v.HistoryOn(ctx, e) {
				at.Tip = strings.TrimSpace(at.Tip + " " + v.Snap.Heads.TipOf(branch).String())
			}
		}
	}
	for rev, err := range v.Snap.History().Log(ctx, at.Tip, id, int(at.Commits)) {
		if err != nil || only.EndsAt(rev) {
			return err
		}
		for parts := story.PartsOf(rev); int(at.IDs) < len(parts); {
			ev, ok, err := parts[at.IDs].Event(v, rev)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			at.IDs++
			if !ok || !only.Has(ev) {
				continue
			}
			if limit > 0 && len(page.Events) == limit {
				page.Next = page.CursorAfter(limit - 1)
				return nil
			}
			page.Events, page.after = append(page.Events, ev), append(page.after, at)
		}
		at.Commits, at.IDs = at.Commits+1, 0
	}
	return nil
}
