package web

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"

	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
)

const (
	defaultLimit = 20
	maxLimit     = 200
)

// rest serves one route of the REST API.
func (s *Server) rest(action string, handle func(*request) (envelope, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, httpRequest *http.Request) {
		r := newRequest(httpRequest)
		status := http.StatusOK
		answer, err := handle(r)
		if err != nil {
			status, answer = s.failure(err)
			answer.Error.Field = r.argumentFor(answer.Error.Field)
			if answer.Error.Code == board.VersionConflict && !r.given["expected_version"] && !r.given["base"] {
				status = http.StatusPreconditionFailed
			}
		}
		if answer.Item != nil {
			w.Header().Set("ETag", fmt.Sprintf(`"%d"`, answer.Item.Version))
			if action == "create" && err == nil {
				w.Header().Set("Location", apiRoot+"/todos/"+url.PathEscape(answer.Item.ID))
			}
		}
		if answer.Status == "created" {
			status = http.StatusCreated
		}
		answer.Action, answer.Status, answer.Warnings = action, cmp.Or(answer.Status, "ok"), s.public(answer.Warnings)
		writeJSON(w, status, answer)
	}
}

// outcome is the answer to a write, whose status is changed if it made a commit.
func outcome(changed string, out board.Outcome, res wire.Result) envelope {
	return envelope{Status: wire.Status(changed, out), Result: res, Branch: out.Branch, Commit: out.Commit, Warnings: out.AllWarnings()}
}

// pageSize is the limit to ask the board for, which refuses a negative one.
func pageSize(asked int) (limit int, warnings []string) {
	if asked > maxLimit {
		return maxLimit, []string{fmt.Sprintf("limit was cut to %d; next_cursor leads to the rest", maxLimit)}
	}
	return cmp.Or(asked, defaultLimit), nil
}

// ifMatch reads the header that is another way to give expected_version. "*" asks for no check.
func (r *request) ifMatch(version *int) error {
	tag := strings.Join(r.Header.Values("If-Match"), ",")
	if tag == "" || tag == "*" {
		return nil
	}
	// A proxy that compresses answers makes their tags weak.
	n, err := strconv.Atoi(strings.Trim(strings.TrimPrefix(tag, "W/"), `"`))
	switch {
	case err != nil || n < 1:
		return wire.Invalid("If-Match", `If-Match takes one ETag of the task, such as "3", or *`)
	case *version != 0 && *version != n:
		return wire.Invalid("expected_version", "the header If-Match and the argument expected_version differ; give one")
	}
	*version, r.given["expected_version"] = n, false
	return nil
}

func (s *Server) list(r *request) (envelope, error) {
	var req board.ListRequest
	if err := r.read(filterArguments(&req.Filter), arguments{"limit": &req.Limit, "cursor": &req.Cursor, "sort": &req.Sort}); err != nil {
		return envelope{}, err
	}
	var cut []string
	req.Limit, cut = pageSize(req.Limit)
	page, err := s.board.List(r.Context(), r.call, req)
	return envelope{Result: wire.Listed(page), Warnings: append(cut, page.Warnings...)}, err
}

func (s *Server) get(r *request) (envelope, error) {
	if err := r.read(); err != nil {
		return envelope{}, err
	}
	d, err := s.board.Trace(r.Context(), r.call, board.TraceRequest{ID: r.PathValue("id"), IfWorkedOn: true})
	if err != nil {
		return envelope{}, err
	}
	return envelope{Result: wire.Detailed(d), Warnings: d.Warnings}, nil
}

func (s *Server) history(r *request) (envelope, error) {
	req := board.HistoryRequest{ID: r.PathValue("id")}
	if err := r.read(arguments{"limit": &req.Limit, "cursor": &req.Cursor}); err != nil {
		return envelope{}, err
	}
	if strings.TrimSpace(req.ID) == "" { // which the board takes for all tasks
		return envelope{}, wire.Invalid("id", "a task's id is required")
	}
	var cut []string
	req.Limit, cut = pageSize(req.Limit)
	page, err := s.board.History(r.Context(), r.call, req)
	return envelope{Result: wire.Result{Events: page.Events, NextCursor: page.Next}, Warnings: append(cut, page.Warnings...)}, err
}

func (s *Server) create(r *request) (envelope, error) {
	var req board.CreateRequest
	err := cmp.Or(r.read(fieldArguments(&req.Fields), arguments{"client_mutation_id": &req.Key, "force": &req.Force, "allow_secret": &r.call.AllowSecret}),
		r.fromHeader("Idempotency-Key", "client_mutation_id", &req.Key))
	if err != nil {
		return envelope{}, err
	}
	res, err := s.board.Create(r.Context(), r.call, req)
	if err != nil {
		return envelope{}, err
	}
	return outcome("created", res.Outcome, wire.Written(res)), nil
}

func (s *Server) update(r *request) (envelope, error) {
	var req board.UpdateRequest
	if err := r.readChange(&req, fieldArguments(&req.Fields), arguments{"clear": &req.Clear, "unmet": (*wire.Numbers)(&req.Unmet), "add_criteria": &req.AddCriteria, "duplicate_of": &req.DuplicateOf}); err != nil {
		return envelope{}, err
	}
	// A note by itself can undo nothing, so it needs no version.
	onlyNote := req.Note != "" && reflect.DeepEqual(req, board.UpdateRequest{ID: req.ID, Key: req.Key, Force: req.Force, Fields: board.Fields{Note: req.Note}})
	if req.ExpectedVersion == 0 && req.Base == nil && r.Header.Get("If-Match") == "" && !onlyNote {
		return envelope{}, wire.Invalid("expected_version", "an update needs the version that you last read, as If-Match or expected_version; If-Match: * changes the task whatever its version")
	}
	req.Blank = r.blank()
	return s.change(r, "updated", req)
}

func (s *Server) complete(r *request) (envelope, error) {
	req := board.UpdateRequest{Fields: board.Fields{Status: string(schema.Done)}}
	if err := r.readChange(&req, arguments{"note": &req.Note}); err != nil {
		return envelope{}, err
	}
	return s.change(r, "completed", req)
}

func (r *request) readChange(req *board.UpdateRequest, own ...arguments) error {
	req.ID = r.PathValue("id")
	own = append(own, arguments{"met": (*wire.Numbers)(&req.Met), "expected_version": &req.ExpectedVersion, "base": &req.Base, "client_mutation_id": &req.Key, "force": &req.Force, "allow_secret": &r.call.AllowSecret})
	return cmp.Or(r.read(own...), r.fromHeader("Idempotency-Key", "client_mutation_id", &req.Key), r.ifMatch(&req.ExpectedVersion))
}

func (s *Server) change(r *request, changed string, req board.UpdateRequest) (envelope, error) {
	res, err := s.board.Update(r.Context(), r.call, req)
	if err != nil {
		return envelope{}, err
	}
	return outcome(changed, res.Outcome, wire.Written(res)), nil
}

func (s *Server) delete(r *request) (envelope, error) {
	req := board.DeleteRequest{IDs: []string{r.PathValue("id")}}
	err := cmp.Or(r.read(arguments{"reason": &req.Reason, "note": &req.Reason, "expected_version": &req.ExpectedVersion, "base": &req.Base, "force": &req.Force, "allow_secret": &r.call.AllowSecret}),
		r.ifMatch(&req.ExpectedVersion))
	if err != nil {
		return envelope{}, err
	}
	m, err := s.board.Delete(r.Context(), r.call, req)
	return moved("deleted", m), err
}

func (s *Server) restore(r *request) (envelope, error) {
	if err := r.read(); err != nil {
		return envelope{}, err
	}
	if tag := r.Header.Get("If-Match"); tag != "" && tag != "*" {
		return envelope{}, wire.Invalid("If-Match", "a task in the trash cannot change, so restoring takes no If-Match")
	}
	m, err := s.board.Restore(r.Context(), r.call, board.RestoreRequest{IDs: []string{r.PathValue("id")}})
	return moved("restored", m), err
}

// moved has no item if the id was a memory's.
func moved(changed string, m board.Moved) envelope {
	answer := outcome(changed, m.Outcome, wire.Result{DeletionID: m.DeletionID})
	if len(m.Items) > 0 {
		answer.Item = wire.WholeTodo(m.Items[0])
	}
	return answer
}
