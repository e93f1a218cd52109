package web

import (
	"context"
	"net/http"
	"strings"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board"
	"baton/mcp"
)

const apiRoot = "/api/v1"

// audience is who gets as far as a route's handler.
type audience uint8

const (
	anyone     audience = iota
	tokens              // bearers of a token, which a browser that has signed in is too
	ownerAlone          // browsers that have signed in
)

type route struct {
	pattern  string // as http.ServeMux reads it
	audience audience
	timeout  time.Duration
	handle   http.HandlerFunc
}

func (s *Server) routes() []route {
	tools := mcp.NewHTTPHandler(s.board, mcp.Options{Version: s.opts.Version}, func(r *http.Request) access.Caller { return grantOf(r).Caller() })
	return []route{
		{"GET /healthz", anyone, callTimeout, health},
		{"/mcp", tokens, waitTimeout, s.endingWaits(tools)},

		{"GET " + apiRoot + "/openapi.json", tokens, callTimeout, openAPI},
		{"GET " + apiRoot + "/todos", tokens, callTimeout, s.rest("list", s.list)},
		{"POST " + apiRoot + "/todos", tokens, callTimeout, s.rest("create", s.create)},
		{"GET " + apiRoot + "/todos/{id}", tokens, callTimeout, s.rest("get", s.get)},
		{"PATCH " + apiRoot + "/todos/{id}", tokens, callTimeout, s.rest("update", s.update)},
		{"DELETE " + apiRoot + "/todos/{id}", tokens, callTimeout, s.rest("delete", s.delete)},
		{"POST " + apiRoot + "/todos/{id}/complete", tokens, callTimeout, s.rest("complete", s.complete)},
		{"POST " + apiRoot + "/todos/{id}/restore", tokens, callTimeout, s.rest("restore", s.restore)},
		{"GET " + apiRoot + "/todos/{id}/history", tokens, callTimeout, s.rest("history", s.history)},

		// These files are the same for every board, and hold nothing of this one.
		{"GET /signin", anyone, callTimeout, signInPage},
		{"GET /{$}", anyone, callTimeout, page},
		{"GET /task/{id}", anyone, callTimeout, page},
		{"GET /inbox", anyone, callTimeout, page},
		{"GET /plan", anyone, callTimeout, page},
		{"GET /agents", anyone, callTimeout, page},
		{"GET /messages", anyone, callTimeout, page},
		{"GET /trash", anyone, callTimeout, page},
		{"GET /static/{file}", anyone, callTimeout, asset},

		{"POST /ui/signin", anyone, callTimeout, ui(s, s.signIn)},
		{"POST /ui/signin/renew", anyone, callTimeout, s.renewLink},

		// What the pages read. They change tasks through REST.
		{"GET /ui/events", ownerAlone, streamLife, s.events},
		{"GET /ui/status", ownerAlone, callTimeout, ui(s, s.status)},
		{"GET /ui/cards", ownerAlone, callTimeout, ui(s, s.cards)},
		{"GET /ui/task/{id}", ownerAlone, callTimeout, ui(s, s.task)},
		{"GET /ui/task/{id}/commits", ownerAlone, callTimeout, ui(s, s.commits)},
		{"GET /ui/task/{id}/log", ownerAlone, callTimeout, ui(s, s.log)},
		{"GET /ui/commit/{commit}", ownerAlone, callTimeout, ui(s, s.commit)},
		{"POST /ui/merge", ownerAlone, callTimeout, ui(s, merge)},
		{"GET /ui/inbox", ownerAlone, callTimeout, ui(s, s.inbox)},
		{"GET /ui/plan", ownerAlone, callTimeout, ui(s, s.plan)},
		{"POST /ui/deletions/{id}/restore", ownerAlone, callTimeout, ui(s, s.restoreDeletion)},
		{"POST /ui/messages", ownerAlone, callTimeout, ui(s, s.send)},
		{"POST /ui/messages/read", ownerAlone, callTimeout, ui(s, s.readMessages)},
		{"POST /ui/signout", ownerAlone, callTimeout, s.signOut},
	}
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	for _, rt := range append(s.routes(), route{"/", tokens, callTimeout, noRoute(mux)}) {
		handle := s.admit(rt.audience, s.limitBody(rt.handle))
		mux.HandleFunc(rt.pattern, func(w http.ResponseWriter, r *http.Request) {
			if rt.pattern == "/" && wantsPage(r) {
				missingPage(w)
				return
			}
			ctx, cancel := context.WithTimeout(r.Context(), rt.timeout)
			defer cancel()
			handle(w, r.WithContext(ctx))
		})
	}
	return s.guard(mux)
}

// wantsPage reports whether a request is that of a browser in which someone has typed an address.
func wantsPage(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.HasPrefix(r.Header.Get("Accept"), "text/html") && tokenOf(r) == ""
}

func health(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, envelope{Status: "ok"})
}

// noRoute answers what no other route of mux does, in JSON and only after the token has been checked.
func noRoute(mux *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var allowed []string
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete} {
			if _, pattern := mux.Handler(&http.Request{Method: method, Host: r.Host, URL: r.URL}); pattern != "/" {
				allowed = append(allowed, method)
			}
		}
		if len(allowed) == 0 {
			refuse(w, http.StatusNotFound, board.NotFound, "there is no such route; "+apiRoot+"/openapi.json lists them")
			return
		}
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		refuse(w, http.StatusMethodNotAllowed, board.Invalid, "this route takes "+strings.Join(allowed, ", "))
	}
}
