package web

import (
	"encoding/json"
	"errors"
	"net/http"

	"baton/gitstore/board"
	"baton/mcp/wire"
)

// envelope is every JSON answer but a page's. It has the keys of the todo tool's result.
type envelope struct {
	Action string   `json:"action,omitempty"`
	Status string   `json:"status"`
	Error  *problem `json:"error,omitempty"`

	wire.Result

	Branch   string   `json:"branch,omitempty"`
	Commit   string   `json:"commit,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

type problem struct {
	Code    board.Code `json:"code"`
	Message string     `json:"message"`
	Field   string     `json:"field,omitempty"`
	// Collisions are the fields that an update with a base could not merge.
	Collisions []string `json:"collisions,omitempty"`
	// Credential marks the refusal of a text that looks like one, which a person gets past with allow_secret.
	Credential bool `json:"credential,omitempty"`
	// Unproven marks the refusal of a finish whose criteria or checks are not met, which force gets past.
	// Missing then says what it lacks.
	Unproven bool     `json:"unproven,omitempty"`
	Missing  []string `json:"missing,omitempty"`
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // it fails only if the caller has gone
}

func refuse(w http.ResponseWriter, status int, code board.Code, message string) {
	writeJSON(w, status, envelope{Status: "error", Error: &problem{Code: code, Message: message}})
}

func (s *Server) fail(w http.ResponseWriter, err error) {
	status, answer := s.failure(err)
	writeJSON(w, status, answer)
}

// public returns warnings without the server's paths.
func (s *Server) public(warnings []string) (public []string) {
	for _, warning := range warnings {
		public = append(public, s.board.Public(warning))
	}
	return public
}

func (s *Server) failure(err error) (status int, answer envelope) {
	e, ok := errors.AsType[*board.Error](err)
	if !ok {
		e = &board.Error{Code: board.Storage, Message: err.Error()}
	}
	answer = envelope{Status: "error", Error: &problem{e.Code, s.board.Public(e.Message), e.Field, e.Collisions, errors.Is(err, board.ErrCredential), errors.Is(err, board.ErrUnproven), s.public(e.Missing)}}
	if e.Item != nil {
		answer.Item = wire.WholeTodo(*e.Item)
	}
	switch e.Code {
	case board.Invalid, board.BadTimezone, board.BadProject:
		return http.StatusBadRequest, answer
	case board.Forbidden, board.Unsafe:
		return http.StatusForbidden, answer
	case board.NotFound:
		return http.StatusNotFound, answer
	case board.VersionConflict, board.IdempotencyConflict, board.Held, board.Conflict:
		return http.StatusConflict, answer
	case board.TooLarge:
		return http.StatusRequestEntityTooLarge, answer
	case board.Busy, board.Cancelled: // a caller that is still there was timed out, or met a shutdown
		answer.Error.Code = board.Busy
		return http.StatusServiceUnavailable, answer
	}
	return http.StatusInternalServerError, answer
}
