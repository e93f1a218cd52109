package cli

import (
	"time"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/schema"
	"baton/schema/phrase"
)

// when is a time in the local zone: in words on a terminal, in RFC 3339 in a pipe.
func (a *app) when(t time.Time) string {
	now := a.now()
	switch t = t.In(now.Location()); {
	case t.IsZero():
		return ""
	case !a.out.IsTerminal():
		return t.Format(time.RFC3339)
	}
	return dayName(t, now) + t.Format(" 15:04")
}

func (a *app) ago(t time.Time) string { return phrase.Ago(t, a.now()) }

// dayName names the calendar day of t, each time being read in its own zone.
func dayName(t, now time.Time) string {
	midnight := func(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC) }
	switch days := midnight(t).Sub(midnight(now)) / (24 * time.Hour); {
	case days == -1:
		return "yesterday"
	case days == 0:
		return "today"
	case days == 1:
		return "tomorrow"
	case t.Year() == now.Year() || days > 0 && days < 90:
		return t.Format("Jan 2")
	}
	return t.Format(time.DateOnly)
}

// dueOf is when a task is due. Overdue is marked in words, for those who see no colour.
func (a *app) dueOf(it board.Item) terminal.Span {
	text := a.when(it.Deadline)
	if it.Due.Kind == schema.DueDate {
		text = it.Due.String()
		if a.out.IsTerminal() {
			text = dayName(it.Due.At, a.now())
		}
	}
	if it.Overdue {
		return terminal.Red.Of(text + " (overdue)")
	}
	return terminal.Plain.Of(text)
}
