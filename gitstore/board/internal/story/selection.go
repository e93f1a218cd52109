package story

import (
	"strings"
	"time"

	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/message"
)

// Selection picks events by who did them and when. What is empty does not narrow.
type Selection struct {
	By    string
	since time.Time
}

// Select reads a name and a time in the past, either of which may be "".
func Select(v *view.View, by, since string) (Selection, error) {
	from, err := v.ReadSince(since)
	return Selection{strings.TrimSpace(by), from.Truncate(time.Second)}, err // as commits are dated
}

// Has reports whether s picks an event.
func (s Selection) Has(ev view.Event) bool {
	return (s.By == "" || ev.By == s.By || ev.By == message.Value(s.By)) && !ev.At.Before(s.since)
}

// EndsAt reports whether s picks nothing from rev or the commits before it.
func (s Selection) EndsAt(rev *history.Revision) bool { return rev.Committed.Before(s.since) }
