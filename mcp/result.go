package mcp

import (
	"context"
	"errors"
	"time"

	"baton/gitstore/board"
	"baton/mcp/wire"
)

// result is a struct that embeds envelope.
type result interface{ common() *envelope }

// envelope is the fields that any tool's result may have.
type envelope struct {
	Action  string `json:"action,omitempty"`
	Status  string `json:"status"` // "ok" if left empty
	Message string `json:"message,omitempty"`
	Branch  string `json:"branch,omitempty"`
	Commit  string `json:"commit,omitempty"`

	Warnings        []string `json:"warnings,omitempty"`
	WarningsOmitted int      `json:"warnings_omitted,omitempty"`
	notices
}

// notices are told once. The board gives no more than a result has room for, so they are never cut.
type notices struct {
	Lost         []board.Loss     `json:"lost,omitempty"`
	Changed      []board.TaskNews `json:"changed,omitempty"`
	NewsMore     int              `json:"news_more,omitempty"`
	Inbox        []letter         `json:"inbox,omitempty"`
	InboxMore    int              `json:"inbox_more,omitempty"`
	PersistError string           `json:"persist_error,omitempty"`
}

// letter is a message in the inbox.
type letter struct {
	ID      string `json:"id"`
	From    string `json:"from"`
	Text    string `json:"text"`
	At      string `json:"at"`
	ReplyTo string `json:"reply_to,omitempty"`
	Person  bool   `json:"person,omitempty"`
}

func (e *envelope) common() *envelope { return e }

func (e *envelope) tell(n board.Notices) {
	e.notices = notices{Lost: n.Lost, Changed: n.Changed, NewsMore: n.NewsMore, InboxMore: n.InboxMore, PersistError: n.PersistError}
	for _, m := range n.Inbox {
		e.Inbox = append(e.Inbox, letter{m.ID, m.From, m.Text, stamp(m.At), m.ReplyTo, m.Person})
	}
}

// wrote is the envelope of a call that may have made a commit.
func wrote(out board.Outcome) envelope {
	return envelope{Branch: out.Branch, Commit: out.Commit, Warnings: out.AllWarnings()}
}

// did is wrote for the todo family, whose status says what happened.
func did(changed string, out board.Outcome) envelope {
	e := wrote(out)
	e.Status = wire.Status(changed, out)
	return e
}

// family is a way of reporting failures.
type family uint8

const (
	// taskFamily has refusals as outcomes, and sets isError for real failures only.
	taskFamily family = iota
	// todoFamily has an error object with a code, and always sets isError.
	todoFamily
)

const statusCancelled = "cancelled"

// explain returns err as the board would, naming the tool's own argument.
func (c *call) explain(err error) board.Error {
	if e, ok := errors.AsType[*wire.ArgumentError](err); ok {
		return e.Refusal
	}
	if e, ok := errors.AsType[*board.Error](err); ok {
		named := *e
		named.Field = c.argumentFor(e.Field)
		return named
	}
	if errors.Is(err, context.Canceled) {
		return board.Error{Code: board.Cancelled, Message: "the call was cancelled, and changed nothing"}
	}
	return board.Error{Code: board.Storage, Message: err.Error()}
}

type todoFailure struct {
	envelope
	Error todoError  `json:"error"`
	Item  *wire.Task `json:"item,omitempty"`
}

type todoError struct {
	Code    board.Code `json:"code"`
	Message string     `json:"message"`
	Field   string     `json:"field,omitempty"`
	Owner   string     `json:"owner,omitempty"`
	Since   string     `json:"since,omitempty"`
}

type taskFailure struct {
	envelope
	Code       board.Code            `json:"code,omitempty"`
	Field      string                `json:"field,omitempty"`
	Owner      string                `json:"owner,omitempty"`
	Since      string                `json:"since,omitempty"`
	Lead       string                `json:"lead,omitempty"`
	Candidates []string              `json:"candidates,omitempty"`
	Conflicts  []board.ClaimConflict `json:"conflicts,omitempty"`
}

func (f family) failure(e board.Error) (res result, isError bool) {
	if f == todoFamily {
		out := &todoFailure{envelope: envelope{Status: "error"}, Error: todoError{e.Code, e.Message, e.Field, e.Owner, stamp(e.Since)}}
		if e.Code == board.Cancelled {
			out.Error.Code = board.Busy // of todo's codes, the one that means "try again"
		}
		if e.Item != nil {
			out.Item = wire.WholeTodo(*e.Item)
		}
		return out, true
	}
	out := &taskFailure{
		envelope: envelope{Status: "invalid", Message: e.Message},
		Field:    e.Field, Owner: e.Owner, Since: stamp(e.Since), Lead: e.Lead, Candidates: e.Candidates, Conflicts: e.Conflicts,
	}
	switch e.Code {
	case board.NotFound:
		out.Status = "not_found"
	case board.Held, board.Conflict, board.VersionConflict, board.IdempotencyConflict:
		out.Status = "conflict"
	case board.Cancelled:
		out.Status = statusCancelled
	case board.Busy:
		out.Status, out.Code = "conflict", e.Code
	case board.Forbidden, board.TooLarge, board.Storage:
		out.Code = e.Code
	}
	return out, out.Code != ""
}

// stamp is t in RFC 3339, or "" if it is not set.
func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}
