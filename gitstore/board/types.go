package board

import (
	"errors"
	"slices"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/permit"
	"baton/gitstore/board/internal/session"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/store"
	"baton/schema"
)

// The types that many verbs share. Each is described where it is declared.
type (
	// Options configures a Board. The zero value suits a short-lived program.
	Options = store.Options
	// Call says who is asking, and where. Only its Caller is required.
	Call = permit.Call
	// Fields are the parts of a task that a call sets, as the user spelled them.
	Fields = schema.Input
	// Filter picks tasks.
	Filter = view.Filter
	// Item is a task as the board shows it.
	Item = answer.Item
	// Aim is what a parent wants, and Progress how many of its parts are done.
	Aim      = answer.Aim
	Progress = answer.Progress
	// Link is a task that another waits for, or has waited for.
	Link = answer.Link
	// Obstacle is a task that another still waits for.
	Obstacle = answer.Obstacle
	// Finish is what a finished task's proof is worth, and Verdict the word for that.
	Finish  = answer.Finish
	Verdict = answer.Verdict
	// Review says where a finished task waits to land.
	Review = answer.Review
	// Elsewhere says which branch a task's state comes from.
	Elsewhere = answer.Elsewhere
	// Event is what happened to one task or memory between two commits.
	Event = view.Event
	// Outcome is part of the result of every call that may write, and Effect what that call did.
	Outcome = answer.Outcome
	Effect  = answer.Effect
	// Error is a refused or failed call, and Code its kind.
	Error = answer.Error
	Code  = answer.Code
	// Loss is a hold or a claim that an agent no longer has, and TaskNews what others have done to its task.
	Loss     = answer.Loss
	TaskNews = answer.TaskNews
	// ClaimConflict is a path that another agent's claim overlaps.
	ClaimConflict = answer.ClaimConflict
)

// The codes of an Error.
const (
	Invalid             = answer.Invalid
	Forbidden           = answer.Forbidden
	Unsafe              = answer.Unsafe
	BadTimezone         = answer.BadTimezone
	BadProject          = answer.BadProject
	NotFound            = answer.NotFound
	VersionConflict     = answer.VersionConflict
	IdempotencyConflict = answer.IdempotencyConflict
	Held                = answer.Held
	Conflict            = answer.Conflict
	TooLarge            = answer.TooLarge
	Busy                = answer.Busy
	Storage             = answer.Storage
	Cancelled           = answer.Cancelled
)

// The effects of an Outcome, and the orders of a list.
const (
	Unchanged, Changed, Replayed      = answer.Unchanged, answer.Changed, answer.Replayed
	ByPriority, ByRecency, ByDeletion = view.ByPriority, view.ByRecency, view.ByDeletion
)

// The verdicts on a finish.
const (
	VerdictChecked         = answer.Checked
	VerdictNotChecked      = answer.NotChecked
	VerdictForced          = answer.Forced
	VerdictCriteriaChanged = answer.CriteriaChanged
)

// Human is the address of any person, and the name of one for whom git has no user.name. No agent may take it.
const Human = live.Human

// ErrCredential is wrapped by the refusal of a text that looks like a credential, which Call.AllowSecret gets past.
var ErrCredential = answer.ErrCredential

// ErrUnproven is wrapped by the refusal of a finish whose criteria or checks are not met, which Force gets past.
var ErrUnproven = answer.ErrUnproven

// Orders names the orders of a list.
var Orders = view.Orders

// MaxWait is the longest that a call waits; a longer wait is cut to it.
const MaxWait = session.MaxWait

// CheckAgent returns an *Error if an agent may not be called name.
func CheckAgent(name string) error { return permit.CheckAgent(name) }

// HasCode reports whether err is, or wraps, an [Error] of one of these kinds.
func HasCode(err error, codes ...Code) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(codes, e.Code)
}
