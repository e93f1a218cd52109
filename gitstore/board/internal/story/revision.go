package story

import (
	"errors"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/history"
)

const shallowWarning = "this is a shallow clone, so its history is cut; `git fetch --unshallow` gets the rest"

// ShallowWarnings has a warning if the clone lacks the start of its history.
func ShallowWarnings(v *view.View) []string {
	if v.Snap.History().Shallow() {
		return []string{shallowWarning}
	}
	return nil
}

// BadRevision gives a revision that names no commit its code.
func BadRevision(field string, err error) *answer.Error {
	e := answer.AsError(err)
	if errors.Is(err, history.ErrRevision) {
		e.Code, e.Field = answer.NotFound, field
	}
	return e
}
