package answer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/remote"
	"baton/gitstore/internal/share"
	"baton/gitstore/internal/store"
	"baton/schema"
)

// Code is the kind of an Error.
type Code string

// The codes.
const (
	Invalid             Code = "invalid"
	Forbidden           Code = "forbidden" // a scope or capability is missing
	Unsafe              Code = "unsafe"    // a bulk deletion that is unconfirmed or not this caller's to make
	BadTimezone         Code = "timezone"
	BadProject          Code = "project"
	NotFound            Code = "not_found"
	VersionConflict     Code = "version_conflict"
	IdempotencyConflict Code = "idempotency_conflict"
	Held                Code = "held"     // another agent holds the task
	Conflict            Code = "conflict" // paths are claimed, changes collide, or a finish lacks its proof
	TooLarge            Code = "too_large"
	Busy                Code = "busy"
	Storage             Code = "storage"
	Cancelled           Code = "cancelled"
)

// Error is a refused or failed call. Nothing was changed.
type Error struct {
	Code    Code
	Message string // what is wrong and what to do next
	// Field is the input at fault: a key of the task file, or "id", "key",
	// "expected_version", "agent" and the like.
	Field string

	Item       *Item           // VersionConflict, Held: the task as it is now
	Owner      string          // Held
	Since      time.Time       // Held: when that hold began
	Lead       string          // Held, despite force: who has the sole right to it
	Missing    []string        // Conflict, Held: what a finish lacks
	Candidates []string        // Invalid: the ids that a shortened id fits
	Collisions []string        // VersionConflict, with a base: the fields that both have changed
	Batches    [][]string      // Invalid: the ids of a call, parted so that each part has one home
	Conflicts  []ClaimConflict // Conflict, from Claim

	cause error
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the error of a lower layer, if one caused e.
func (e *Error) Unwrap() error { return e.cause }

// Errorf returns an Error about the input called field, which may be "".
func Errorf(code Code, field, format string, args ...any) *Error {
	return &Error{Code: code, Field: field, Message: fmt.Sprintf(format, args...)}
}

// BadField is the refusal of a value that could not be read.
func BadField(field string, err error) *Error {
	e := AsError(err)
	if e.Code == Storage {
		e.Code = Invalid
	}
	e.Field = field
	return e
}

// Within says which part of a request an error is about, such as one item of a list.
func Within(part string, err error) *Error {
	e := AsError(err)
	e.Message = part + ": " + e.Message
	return e
}

// AsError gives an error of any layer its code. err is not nil.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	e := &Error{Code: Storage, Message: git.WithCure(err).Error(), cause: err}
	if limit, ok := errors.AsType[*schema.LimitError](err); ok {
		e.Code, e.Field = TooLarge, limit.Field
	} else if _, ok := errors.AsType[*schema.ZoneError](err); ok {
		e.Code = BadTimezone
	} else if errors.Is(err, live.ErrMailFull) || errors.Is(err, share.ErrMailFull) {
		e.Code, e.Field = TooLarge, "text"
	} else if _, ok := errors.AsType[*git.Refusal](err); ok {
		e.Code = Conflict
	} else if errors.Is(err, store.ErrBusy) {
		e.Code = Busy
	} else if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		e.Code, e.Message = Cancelled, "the call was cancelled, and changed nothing"
	}
	return e
}

// ErrCredential is wrapped by the refusal of a text that holds a credential.
var ErrCredential = errors.New("a credential")

// Credential is the refusal of a field that holds a credential of that kind.
func Credential(field, kind string) *Error {
	e := Errorf(Invalid, field, "the %s holds what looks like %s, so nothing was saved; say where it is kept instead", field, kind)
	e.cause = ErrCredential
	return e
}

// ErrUnproven is wrapped by the refusal of a finish whose criteria or checks are not met.
var ErrUnproven = errors.New("not shown to be done")

// Unproven is such a refusal. missing has a clause for each thing that the finish lacks.
func Unproven(message string, missing []string) *Error {
	return &Error{Code: Conflict, Field: "status", Message: message, Missing: missing, cause: ErrUnproven}
}

// AlsoUnproven adds to the refusal of a finish for another reason that it lacks its proof too.
func AlsoUnproven(refusal error, missing []string) *Error {
	e := AsError(refusal)
	e.Message += ". It also lacks its proof: " + strings.Join(missing, "; and ")
	e.Missing, e.cause = missing, ErrUnproven
	return e
}

// ErrUnheardNews is wrapped by the refusal of a write whose agent has news to hear first. The same write then goes through.
var ErrUnheardNews = errors.New("there is news")

// UnheardNews is such a refusal.
func UnheardNews(message string) *Error {
	return &Error{Code: Conflict, Message: message, cause: ErrUnheardNews}
}

// PastLimit is the refusal of a field that is past its limit.
func PastLimit(field string, limit int, unit string) *Error {
	return AsError(&schema.LimitError{Field: field, Limit: limit, Unit: unit})
}

// ClaimConflict is a path that another agent's claim overlaps.
type ClaimConflict struct {
	Path      string    `json:"path"`
	Overlaps  string    `json:"overlaps"`
	Owner     string    `json:"owner"`
	Reason    string    `json:"reason"`
	ExpiresAt time.Time `json:"expires_at"`
	Machine   string    `json:"machine,omitempty"` // if the owner works in another clone
}

// RemoteError gives a failure to use the remote its code. It is nil if err is.
func RemoteError(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return AsError(ctx.Err())
	case errors.Is(err, remote.ErrFull):
		return Errorf(TooLarge, "", "the state that machines share has reached its limit of %d MiB; merge finished work into the default branch, fetch, and release claims", remote.MaxSize>>20)
	}
	return &Error{Code: Busy, Message: err.Error(), cause: err}
}
