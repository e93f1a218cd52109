package mcp

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/gitstore/access"
	"baton/gitstore/board"
	"baton/gitstore/gittest"
	"baton/schema"
)

// site is a server with one place for a waiting call. Requests to /read come from a reader.
type site struct {
	t     *testing.T
	url   string
	repo  *gittest.Repo
	board *board.Board
}

func serveHTTP(t *testing.T) *site {
	t.Parallel()
	s := &site{t: t, repo: gittest.New(t)}
	s.board = openBoard(t, s.repo, board.Options{})
	handler := NewHTTPHandler(s.board, Options{MaxWaiting: 1}, func(r *http.Request) access.Caller {
		if r.URL.Path == "/read" {
			return access.Caller{Scopes: access.Read}
		}
		return readWrite
	})
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *site) connect(path, protocol string) *client {
	return &client{t: s.t, repo: s.repo, board: s.board, session: dial(s.t, &sdk.StreamableClientTransport{Endpoint: s.url + path}, protocol)}
}

// post sends a message as a client before protocol 2026-07-28 does.
func (s *site) post(ctx context.Context, path, body string) (status int, answer string) {
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.url+path, strings.NewReader(body))
	req.Host = "tasks.example.com"
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err.Error()
	}
	defer res.Body.Close()
	data, _ := io.ReadAll(res.Body)
	return res.StatusCode, string(data)
}

const (
	waitingArgs = `{"agent":"ada","wait_secs":120}`
	waitingPull = `{"jsonrpc":"2.0","id":41,"method":"tools/call","params":{"name":"task_pull","arguments":` + waitingArgs + `}}`
)

// wait starts pull, which returns its answer, and returns once that has the place for waiting.
func (s *site) wait(probe *client, pull func() string) <-chan string {
	answer := make(chan string, 1)
	go func() {
		text := pull()
		for strings.Contains(text, `"busy"`) { // the probe had the place just then
			text = pull()
		}
		answer <- text
	}()
	for {
		if r := probe.call("task_pull", `"agent":"bob", "wait_secs":0.001`); r.str("status") != "none" {
			r.ends("conflict", "busy").is(`"field":"wait_secs"`)
			return answer
		}
		select {
		case text := <-answer:
			s.t.Fatalf("the pull did not wait: %s", text)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func TestHTTPInEachProtocol(t *testing.T) {
	s := serveHTTP(t)
	for i, protocol := range []string{"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26"} {
		c := s.connect("/", protocol)
		if got := c.session.InitializeResult().ProtocolVersion; got != protocol {
			t.Errorf("asked for %s, got %s", protocol, got)
		}
		c.commits("task_create", `"agent":"ada", "title":%q`, protocol)
		reader := s.connect("/read", protocol)
		reader.call("todo", `"action":"list"`).is(`"total":%d`, i+1)
		reader.call("task_pull", `"agent":"ada"`).ends("invalid", "forbidden")
	}
	if status, answer := s.post(t.Context(), "/", `"`+strings.Repeat("x", schema.MaxRequest)+`"`); status != http.StatusRequestEntityTooLarge || !strings.Contains(answer, "4 MiB") {
		t.Errorf("an oversized request: %d %s", status, answer)
	}
}

func TestAWaitingPullWakes(t *testing.T) {
	s := serveHTTP(t)
	c := s.connect("/", "")
	answer := s.wait(c, func() string { _, text := s.post(t.Context(), "/", waitingPull); return text })
	// A call that need not wait is served although the place is taken.
	c.call("claim", `"agent":"bob", "paths":["a"], "reason":"r", "wait_secs":60`).ends("ok", "")
	id := c.add("At last")
	reply{t: t, value: parse(t, <-answer)}.is(`"result.structuredContent.task.id":%q`, id)
}

func TestACancelledPullTakesNothing(t *testing.T) {
	// Each way starts a pull, and returns how to cancel it.
	for name, way := range map[string]func(*site) (pull func() string, cancel func()){
		"current client": func(s *site) (func() string, func()) {
			ctx, cancel := context.WithCancel(s.t.Context())
			session := s.connect("/", "").session
			return func() string {
				res, _ := session.CallTool(ctx, &sdk.CallToolParams{Name: "task_pull", Arguments: parse(s.t, waitingArgs)})
				return string(encode(res))
			}, cancel
		},
		"older client hangs up": func(s *site) (func() string, func()) {
			ctx, cancel := context.WithCancel(s.t.Context())
			return func() string { _, text := s.post(ctx, "/", waitingPull); return text }, cancel
		},
		"older client notifies": func(s *site) (func() string, func()) {
			return func() string { _, text := s.post(s.t.Context(), "/", waitingPull); return text },
				func() {
					const cancelled = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`
					s.post(s.t.Context(), "/read", fmt.Sprintf(cancelled, 41))
					s.post(s.t.Context(), "/", fmt.Sprintf(cancelled, 42))
					// Neither another caller's notice nor one for another request has ended it.
					s.connect("/", "").call("task_pull", `"agent":"bob", "wait_secs":0.001`).ends("conflict", "busy")
					s.post(s.t.Context(), "/", fmt.Sprintf(cancelled, 41))
				}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := serveHTTP(t)
			c := s.connect("/", "")
			pull, cancel := way(s)
			answer := s.wait(c, pull)
			cancel()
			// The deadline is short of the pull's own wait, which would free its place too.
			deadline := time.After(board.MaxWait / 2)
			for c.call("task_pull", `"agent":"bob", "wait_secs":0.001`).str("status") != "none" {
				select {
				case <-deadline:
					t.Fatal("the pull still waits")
				case <-time.After(5 * time.Millisecond):
				}
			}
			<-answer
			c.call("todo", `"action":"get", "todo_id":%q`, c.add("Free")).is(`"item.status":"open"`)
		})
	}
}
