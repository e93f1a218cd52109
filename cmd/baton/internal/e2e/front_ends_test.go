package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/gitstore/gittest"
)

// update is a change to a task, with the arguments that REST and the tool task_update share.
type update struct {
	ID       string   `json:"task_id,omitempty"`
	Status   string   `json:"status,omitempty"`
	Note     string   `json:"note,omitempty"`
	Criteria []string `json:"criteria,omitempty"`
	Met      []int    `json:"met,omitempty"`
	Force    bool     `json:"force,omitempty"`
}

// frontEnd makes an update under one agent's name in one worktree. It returns the answer, and whether that is no refusal.
type frontEnd func(update) (answer string, ok bool)

// frontEnds starts the command line, both MCP profiles and REST.
func frontEnds(t *testing.T, repo *gittest.Repo, agent string) []frontEnd {
	t.Helper()
	return []frontEnd{commandLine(repo, agent), overMCP(t, repo, agent), overMCP(t, repo, agent, "--lean"), overREST(t, repo, agent)}
}

func run(repo *gittest.Repo, args ...string) (output string, ok bool) {
	out, err := exec.Command("baton", append([]string{"-C", repo.Dir}, args...)...).CombinedOutput()
	return string(out), err == nil
}

func commandLine(repo *gittest.Repo, agent string) frontEnd {
	return func(u update) (string, bool) {
		args := []string{"edit", u.ID, "--agent", agent}
		if u.Status != "" {
			args = append(args, "--status", u.Status)
		}
		if u.Note != "" {
			args = append(args, "--note", u.Note)
		}
		for _, text := range u.Criteria {
			args = append(args, "--criterion", text)
		}
		for _, n := range u.Met {
			args = append(args, "--met", strconv.Itoa(n))
		}
		if u.Force {
			args = append(args, "--force")
		}
		return run(repo, args...)
	}
}

func overMCP(t *testing.T, repo *gittest.Repo, agent string, flags ...string) frontEnd {
	t.Helper()
	server := exec.Command("baton", append([]string{"-C", repo.Dir, "--agent", agent, "mcp"}, flags...)...)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return func(u update) (string, bool) {
		res, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "task_update", Arguments: u})
		if err != nil {
			t.Fatal(err)
		}
		text := res.Content[0].(*mcp.TextContent).Text
		var full answer
		if json.Unmarshal([]byte(text), &full) == nil {
			return text, full.Status == "ok"
		}
		return text, strings.HasPrefix(text, "Saved") || strings.HasPrefix(text, "Took") || strings.HasPrefix(text, "Already")
	}
}

func overREST(t *testing.T, repo *gittest.Repo, agent string) frontEnd {
	t.Helper()
	token := cli[struct{ Token string }](t, repo, "token", "create", "--agent", agent).Token
	server := exec.Command("baton", "-C", repo.Dir, "--json", "serve", "--listen", "127.0.0.1:0")
	out, err := server.StdoutPipe()
	if err = cmp.Or(err, server.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	var listening struct{ URL string }
	if err := json.NewDecoder(out).Decode(&listening); err != nil {
		t.Fatal(err)
	}
	return func(u update) (string, bool) {
		url := listening.URL + "/api/v1/todos/" + u.ID
		u.ID = ""
		body, _ := json.Marshal(u) // texts and numbers cannot fail
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodPatch, url, bytes.NewReader(body))
		req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "If-Match": {"*"}}
		res, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = res.Body.Close() }()
		text, _ := io.ReadAll(res.Body) // a broken answer shows in the test's log
		return string(text), res.StatusCode == http.StatusOK
	}
}
