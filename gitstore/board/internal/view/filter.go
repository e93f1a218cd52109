package view

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/repopath"
	"baton/gitstore/internal/search"
	"baton/schema"
	"baton/schema/phrase"
)

// Filter picks tasks. What is empty does not narrow.
type Filter struct {
	// Status is a status in any spelling, "all" (outside the trash), "ready", "cancelled",
	// "ended" (done or cancelled), "review" (done, but not landed) or "deleted". "done" is only
	// what was achieved. Empty means every unfinished task, and each whose finish is on another branch and has not landed.
	Status string
	// NotInReview leaves out the tasks that are.
	NotInReview bool
	// Search needs every word, in the title, description, notes, labels or source, whatever its case and accents.
	// For a caller that may shorten ids, the start of an id will do too.
	Search string
	// Labels must all be there.
	Labels []string
	// LabelsInPart lets one that no task has stand for any label that contains it.
	LabelsInPart bool
	// Paths picks the tasks with a path that is, contains or lies in one of them.
	Paths []string
	// DueBefore is exclusive. A plain date means that day's start.
	DueBefore string
	// Since picks the tasks that have changed from that time on.
	Since string
	// Parent picks the parts of that task.
	Parent    string
	Assignee  string
	Owner     string
	Scope     string
	Bucket    string
	Team      string
	CreatedBy string
	// Source matches a whole source, or its part before the colon.
	Source string
}

// matcher is a Filter that has been read.
type matcher struct {
	Filter
	v                *View
	status           func(Entry) bool
	query            *search.Query
	dueBefore, since time.Time
	labelParts       []string // in lower case
}

func (v *View) ReadFilter(f Filter) (*matcher, error) {
	switch {
	case len(f.Labels) > schema.MaxList:
		return nil, answer.PastLimit("labels", schema.MaxList, "entries")
	case len(f.Search) > MaxSearch:
		return nil, answer.PastLimit("search", MaxSearch, "bytes")
	}
	m := &matcher{Filter: f, v: v, query: search.Exact(f.Search)}
	m.Labels, m.Search = phrase.Names(f.Labels), strings.Join(m.query.Words, " ")
	if f.LabelsInPart {
		m.Labels = slices.DeleteFunc(m.Labels, m.takeAsPart)
	}
	var err error
	if m.Paths, err = ReadPaths(v.Snap.Root(), f.Paths); err != nil {
		return nil, err
	}
	switch m.Status = strings.ToLower(strings.TrimSpace(f.Status)); m.Status {
	case "":
		m.status = Entry.pending
	case "all":
		m.status = func(e Entry) bool { return !e.Deleted }
	case "ready":
		m.status = v.Ready
	case "cancelled", "canceled":
		m.status = func(e Entry) bool { return !e.Deleted && e.Resolution != "" }
	case "review", "in_review", "in review", "in-review":
		m.status = v.InReview
	case "ended":
		m.status = func(e Entry) bool { return !e.Deleted && e.Status == schema.Done }
	case "deleted":
		m.status = func(e Entry) bool { return e.Deleted }
	default:
		status, err := schema.ParseStatus(f.Status)
		if err != nil {
			return nil, answer.Errorf(answer.Invalid, "status", "unknown status %q; use open, in_progress, blocked, review, done (or completed), cancelled, all, ready or deleted", phrase.Clip(f.Status, 80))
		}
		m.Status, m.status = string(status), func(e Entry) bool { return !e.Deleted && e.Status == status && e.Resolution == "" }
	}
	if !phrase.Blank(f.DueBefore) {
		due, err := v.readDue("due_before", f.DueBefore)
		if err != nil {
			return nil, err
		}
		m.dueBefore = due.Start(v.callZone())
	}
	if !phrase.Blank(f.Parent) {
		parent, err := v.Find("parent", f.Parent)
		if err != nil {
			return nil, err
		}
		m.Parent = parent.ID
	}
	m.since, err = v.ReadSince(f.Since)
	return m, err
}

const MaxSearch = 4096

// takeAsPart makes a label one of labelParts, and reports so, unless a task has it.
func (m *matcher) takeAsPart(label string) bool {
	for e := range m.v.Visible() {
		if hasLabel(e.Labels, label) {
			return false
		}
	}
	m.labelParts = append(m.labelParts, strings.ToLower(label))
	return true
}

func (m *matcher) hasLabelParts(e Entry) bool {
	return !slices.ContainsFunc(m.labelParts, func(part string) bool {
		return !slices.ContainsFunc(e.Labels, func(label string) bool { return strings.Contains(strings.ToLower(label), part) })
	})
}

func (m *matcher) matches(e Entry) bool {
	return m.status(e) &&
		is(m.Parent, e.Parent) && (m.Assignee == "" || strings.EqualFold(m.Assignee, e.Assignee)) && (m.since.IsZero() || !e.changedAt().Before(m.since)) &&
		m.ownedAsAsked(e) && is(m.Scope, e.Scope) && is(m.Bucket, e.Bucket) && is(m.Team, e.Team) && is(m.CreatedBy, e.CreatedBy) &&
		(is(m.Source, e.Source) || strings.HasPrefix(e.Source, m.Source+":")) &&
		HasLabels(e, m.Labels) && m.hasLabelParts(e) && Touches(e, m.Paths) && m.dueInTime(e) && m.isFound(e) && (!m.NotInReview || !m.v.InReview(e))
}

func (m *matcher) isFound(e Entry) bool {
	const shortest = 3 // with fewer letters, most words would begin some id
	return m.Search == "" || m.v.Prefixes && len(m.Search) >= shortest && phrase.HasPrefixFold(e.ID, m.Search) || m.query.Matches(m.v.SearchText(m.query, e), e.ID)
}

func (m *matcher) ownedAsAsked(e Entry) bool {
	return is(m.Owner, e.Owner) || m.Owner == live.Human && (m.v.PersonsHold(e) || m.v.Person && e.Owner == m.v.Agent)
}

func is(want, have string) bool { return want == "" || want == have }

func HasLabels(e Entry, labels []string) bool {
	for _, want := range labels {
		if !hasLabel(e.Labels, want) {
			return false
		}
	}
	return true
}

// Touches reports whether one of e's paths overlaps one of paths, or none is given.
func Touches(e Entry, paths []string) bool {
	return len(paths) == 0 || slices.ContainsFunc(e.Paths, func(p string) bool { return repopath.OverlapsAny(p, paths) })
}

func (m *matcher) dueInTime(e Entry) bool {
	switch {
	case m.dueBefore.IsZero():
		return true
	case e.Due.IsZero():
		return false
	case e.Due.Kind == schema.DueDate:
		// A day's end is the next day's start, and the day lies before that.
		return !m.v.deadline(e.Due).After(m.dueBefore)
	}
	return m.v.deadline(e.Due).Before(m.dueBefore)
}

// All yields the tasks that match, in no order.
func (m *matcher) All() iter.Seq[Entry] {
	if slices.Contains([]string{"", "ready", string(schema.Open), string(schema.InProgress), string(schema.Blocked)}, m.Status) {
		return m.v.visibleAmong(m.v.mayBePending(), m.matches)
	}
	return m.v.visibleAmong(m.v.Entries(), m.matches)
}

// SearchText is q.Text of e. Only a server searches often enough for keeping it to pay.
func (v *View) SearchText(q *search.Query, e Entry) []byte {
	if !v.Server || e.Heads != uncontested {
		return q.Text(e.Task)
	}
	return e.Local.Memo(func(t *schema.Task) []byte { return bytes.Clone(q.Text(t)) })
}
