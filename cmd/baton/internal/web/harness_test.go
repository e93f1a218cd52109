package web

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/gitstore/access"
	"baton/gitstore/board"
	"baton/gitstore/gittest"
)

const both = access.Read | access.Write

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

// site is a real server on loopback, over a real repository.
type site struct {
	*Server
	t      *testing.T
	repo   *gittest.Repo
	client *http.Client
	// stop shuts the server down and returns what Serve did.
	stop func() error
	// answered, if set, is told of each documented operation and status.
	answered func(operation string, status int)
}

func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	return serve(t, gittest.New(t), Options{})
}

func openBoard(t *testing.T, repo *gittest.Repo, now func() time.Time) *board.Board {
	t.Helper()
	b := must(board.Open(repo.Dir, board.Options{Watch: true, Now: now}))(t)
	t.Cleanup(func() { _ = b.Close() })
	return b
}

func serve(t *testing.T, repo *gittest.Repo, opts Options) *site {
	t.Helper()
	opts.Address, opts.Log = "127.0.0.1:0", log.New(t.Output(), "", 0)
	server := must(Listen(openBoard(t, repo, nil), opts))(t)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- server.Serve(ctx) }()
	s := &site{Server: server, t: t, repo: repo}
	s.client = &http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: 64},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	s.stop = sync.OnceValue(func() error { cancel(); return <-served })
	t.Cleanup(func() {
		s.client.CloseIdleConnections()
		if err := s.stop(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// must ends the test if a call failed: must(f())(t).
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	// Short of streamLife, or a stream would seem to end for any reason given.
	for deadline := time.Now().Add(streamLife - 5*time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came about that %s", what)
		}
	}
}

func (s *site) issue(req board.TokenRequest) board.Issued {
	s.t.Helper()
	req.TTL = time.Hour
	return must(s.board.IssueToken(s.t.Context(), ownerCall(), req))(s.t)
}

func (s *site) token() string { return s.issue(board.TokenRequest{Scopes: both}).Token }

func (s *site) add(f board.Fields) string {
	s.t.Helper()
	return must(s.board.Create(s.t.Context(), ownerCall(), board.CreateRequest{Fields: f}))(s.t).Item.ID
}

func (s *site) item(id string) board.Item {
	s.t.Helper()
	return must(s.board.Get(s.t.Context(), ownerCall(), id))(s.t).Item
}

// todo is what the tests read of a task.
type todo struct {
	ID, Content, Priority, Owner, Project, Scope, Bucket, Team, Source string
	Labels                                                             []string
	DueAt                                                              string `json:"due_at"`
	CreatedBy                                                          string `json:"created_by"`
	Version                                                            int
}

// reply is a whole response.
type reply struct {
	envelope
	Similar []todo `json:"similar"`
	Item    *todo  `json:"item"`
	Items   []todo `json:"items"`
	code    int
	header  http.Header
	body    string
}

// try sends a request such as "GET /healthz", with headers as pairs of name and
// value. Every answer of the REST API is held against the OpenAPI document.
func (s *site) try(line, token, body string, headers ...string) (reply, error) {
	method, path, _ := strings.Cut(line, " ")
	req, err := http.NewRequest(method, s.URL()+path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	res, err := s.client.Do(req)
	if err != nil {
		return reply{}, err
	}
	defer res.Body.Close()
	r := reply{code: res.StatusCode, header: res.Header}
	if res.Header.Get("Content-Type") == "text/event-stream" {
		return r, nil
	}
	data, err := io.ReadAll(res.Body)
	r.body = string(data)
	_ = json.Unmarshal(data, &r) // not every answer is an envelope
	s.holdAgainstDocument(req, r)
	return r, err
}

// want is try, but ends the test unless the answer has this status code.
func (s *site) want(code int, line, token, body string, headers ...string) reply {
	s.t.Helper()
	r := must(s.try(line, token, body, headers...))(s.t)
	if r.code != code {
		s.t.Fatalf("%s %.200s %q: got %d, want %d: %.500s", line, body, headers, r.code, code, r.body)
	}
	return r
}

// codeIn is the body with which the sign-in page hands in a link.
func codeIn(link string) string {
	_, code, _ := strings.Cut(link, "code=")
	return `{"code": "` + code + `"}`
}

// browser signs in, and returns the token that a browser then keeps.
func (s *site) browser() string {
	s.t.Helper()
	var issued signedIn
	if err := json.Unmarshal([]byte(s.want(200, "POST /ui/signin", "", codeIn(s.SignInLink())).body), &issued); err != nil {
		s.t.Fatal(err)
	}
	return issued.Token
}

type withToken struct {
	token string
	next  http.RoundTripper
}

func (w withToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+w.token)
	return w.next.RoundTrip(r)
}

// connect returns a real MCP client over HTTP, which speaks the newest protocol.
func (s *site) connect(token string) *sdk.ClientSession { return s.connectTo(s.URL(), token) }

func (s *site) connectTo(url, token string) *sdk.ClientSession {
	s.t.Helper()
	return s.session(&sdk.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: &http.Client{Transport: withToken{token, s.client.Transport}}})
}

func (s *site) session(transport sdk.Transport) *sdk.ClientSession {
	s.t.Helper()
	session := must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(s.t.Context(), transport, nil))(s.t)
	s.t.Cleanup(func() { _ = session.Close() })
	return session
}

// callTool returns the result as JSON.
func callTool(ctx context.Context, session *sdk.ClientSession, tool, arguments string) (string, error) {
	res, err := session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return "", err
	}
	return res.Content[0].(*sdk.TextContent).Text, nil
}

// toolCall is the body with which a client from before protocol 2026-07-28 calls a tool.
func toolCall(tool, arguments string) string {
	return `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + `}}`
}
