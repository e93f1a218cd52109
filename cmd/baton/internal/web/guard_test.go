package web

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"baton/gitstore/gittest"
	"baton/schema"
)

// lines is one request line for each route.
func (s *site) lines() (lines []string) {
	for _, rt := range s.routes() {
		lines = append(lines, strings.NewReplacer("/mcp", "POST /mcp", "{$}", "", "{id}", "x", "{file}", "main.js", "{commit}", "HEAD").Replace(rt.pattern))
	}
	return lines
}

func TestEveryRouteChecksHostOriginAndSize(t *testing.T) {
	s := newSite(t)
	token := must(s.board.IssueOwnerToken(ownerCall(), signedInFor))(t).Token
	large := strings.Repeat(" ", schema.MaxRequest+1)
	for _, line := range s.lines() {
		s.want(403, line, token, "", "Host", "rebound.example")
		s.want(403, line, token, "", "Host", "rebound.example", "Origin", "http://rebound.example")
		for _, origin := range []string{"http://other.example", "null", "http://127.0.0.1:1"} {
			s.want(403, line, token, "", "Origin", origin)
		}
		r := s.want(413, line, token, large)
		equal(t, line+" names the limit", strings.Contains(r.Error.Message, "4 MiB"), true)
		equal(t, line+" has the policy", r.header.Get("Content-Security-Policy"), contentPolicy)
	}

	// A body of unknown length is sent in chunks.
	req := must(http.NewRequest("POST", s.URL()+todos, io.MultiReader(strings.NewReader(large), strings.NewReader(large))))(t)
	res, err := withToken{token, s.client.Transport}.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	equal(t, "a large body in chunks", res.StatusCode, 413)
}

func TestHostNames(t *testing.T) {
	t.Parallel()
	s := serve(t, gittest.New(t), Options{Hosts: []string{"Tasks.example"}})
	for host, code := range map[string]int{
		"localhost:7380": 200, "LOCALHOST": 200, "[::1]:80": 200, "192.0.2.1": 200, "tasks.example.:443": 200,
		"localhost.other.example": 403, "127.0.0.1.other.example": 403, "sub.tasks.example": 403,
	} {
		s.want(code, "GET /healthz", "", "", "Host", host)
	}
	s.want(200, "POST /mcp", s.token(), toolCall("status", "{}"), "Host", "tasks.example", "Origin", "https://tasks.example")
}

func TestSignInLinkWorksOnceAndForMinutes(t *testing.T) {
	t.Parallel()
	var late atomic.Int64
	next := make(chan string, 1)
	s := serve(t, gittest.New(t), Options{
		NewLink: func(link string, _ bool) { next <- link },
		Now:     func() time.Time { return time.Unix(late.Load(), 0) },
	})
	link := s.SignInLink()
	s.want(200, "GET "+strings.TrimPrefix(link, s.URL()), "", "") // which is only the page
	s.want(403, "POST /ui/signin", "", `{"code": "guess"}`)
	s.want(200, "POST /ui/signin/renew", "", "")
	equal(t, "a stranger has replaced a good link", s.SignInLink() != link, false)

	token := s.browser()
	equal(t, "the link that is announced", <-next, s.SignInLink())
	s.want(403, "POST /ui/signin", "", codeIn(link))
	late.Store(int64(linkLife.Seconds()))
	s.want(403, "POST /ui/signin", "", codeIn(s.SignInLink()))
	s.want(200, "POST /ui/signin/renew", "", "")
	equal(t, "a cookie", s.want(200, "POST /ui/signin", "", codeIn(<-next)).header.Get("Set-Cookie"), "")

	// The token outlives the server, for a restart on the same port.
	again := serve(t, s.repo, Options{})
	must(again.board.AddProject(t.Context(), ownerCall(), apple))(t)
	equal(t, "who filed it", again.want(201, "POST "+todos, token, `{"title": "x", "project_id": "apple"}`).Item.CreatedBy, "Test")
	again.want(200, "POST /ui/signout", token, "")
	again.want(401, "GET /ui/status", token, "")
}

func TestErrorsShowNoPathOfTheServers(t *testing.T) {
	s := newSite(t)
	s.repo.Worktree("side")
	token := s.token()
	bodies := s.want(400, "GET "+todos+"?worktree=nowhere", token, "").body + s.want(200, "POST /mcp", token, toolCall("task_list", `{"worktree": "nowhere"}`)).body
	s.repo.Write(".tasks", "a file in the folder's place")
	bodies += s.want(500, "GET "+todos, token, "").body + s.want(500, "GET /ui/status", s.browser(), "").body + s.want(200, "POST /mcp", token, toolCall("status", "{}")).body
	if strings.Contains(bodies, t.Name()) || strings.Count(bodies, "side (side)") < 2 {
		t.Errorf("the answers are %s", bodies)
	}
}

func TestAssetsAreRevalidated(t *testing.T) {
	s := newSite(t)
	token := s.token()
	r := s.want(200, "GET /static/main.js", token, "")
	equal(t, "type", r.header.Get("Content-Type"), "text/javascript; charset=utf-8")
	s.want(304, "GET /static/main.js", token, "", "If-None-Match", r.header.Get("ETag"))
	s.want(404, "GET /static/..%2Fopenapi.json", token, "")
}
