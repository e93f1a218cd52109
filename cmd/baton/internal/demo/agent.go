package demo

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/cmd/baton/internal/terminal"
)

// agent is a scripted agent, with a checkout and a server of its own.
type agent struct {
	*stage
	name    string
	style   terminal.Style
	dir     string
	session *sdk.ClientSession
}

// arguments and answer are the parts of the task tools that the story uses.
type arguments struct {
	Agent  string `json:"agent"`
	TaskID string `json:"task_id,omitempty"`
	Status string `json:"status,omitempty"`
	Note   string `json:"note,omitempty"`
	Met    []int  `json:"met,omitempty"`
	Tasks  []job  `json:"tasks,omitempty"`
}

type answer struct {
	Status, Message, Owner string
	IDs                    map[string]string
	Task                   task
	Handoff                []task
	TasksOpen              int `json:"tasks_open"`
	TasksDone              int `json:"tasks_done"`
}

type task struct {
	ID, Title, File string
	Notes           []struct{ By, Text string }
}

func (s *stage) newAgent(name string, style terminal.Style, folder string) *agent {
	a := &agent{stage: s, name: name, style: style, dir: filepath.Join(s.root, folder)}
	s.cast = append(s.cast, a)
	return a
}

// command runs in the agent's checkout, under its name, and apart from the user's settings.
func (a *agent) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(a.ctx, program, args...)
	cmd.Dir = a.dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "GIT_") || strings.HasPrefix(pair, "BATON_")
	})
	cmd.Env = append(cmd.Env, "GIT_CONFIG_GLOBAL="+filepath.Join(a.root, ".gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "HOME="+a.root, "XDG_CONFIG_HOME="+a.root)
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		cmd.Env = append(cmd.Env, role+"_NAME="+a.name, role+"_EMAIL="+a.name+"@example.com")
	}
	return cmd
}

func (a *agent) git(args ...string) string {
	if !a.ok() {
		return ""
	}
	out, err := a.command("git", args...).CombinedOutput()
	if err != nil {
		a.check(fmt.Errorf("git %s: %w\n%s", strings.Join(args, " "), err, out))
	}
	return strings.TrimRight(string(out), "\n")
}

// cli runs a baton command in the agent's checkout, as a person would.
func (a *agent) cli(args ...string) string {
	if !a.ok() {
		return ""
	}
	out, err := a.command(a.baton, args...).CombinedOutput()
	if err != nil {
		a.check(fmt.Errorf("baton %s: %w\n%s", strings.Join(args, " "), err, out))
	}
	return string(out)
}

// commit is the agent's real work: it adds a line to a file.
func (a *agent) commit(file, line, message string) {
	path := filepath.Join(a.dir, file)
	old, _ := os.ReadFile(path) // it may be new
	if a.ok() && a.check(os.WriteFile(path, fmt.Appendln(old, line), 0o666)) {
		a.git("add", file)
		a.git("commit", "-q", "-m", message)
	}
}

// start starts the agent's server, as its client would.
func (a *agent) start() {
	if !a.ok() {
		return
	}
	cmd := a.command(a.baton, "mcp")
	cmd.Stderr = os.Stderr
	var err error
	a.session, err = sdk.NewClient(&sdk.Implementation{Name: "demo"}, nil).Connect(a.ctx, &sdk.CommandTransport{Command: cmd}, nil)
	a.check(err)
}

func (a *agent) stop() error {
	if a.session == nil {
		return nil
	}
	return a.session.Close()
}

// call calls a tool, whose answer must have one of the statuses in want.
func (a *agent) call(tool string, args arguments, want ...string) (got answer) {
	if !a.ok() {
		return got
	}
	args.Agent = a.name
	res, err := a.session.CallTool(a.ctx, &sdk.CallToolParams{Name: tool, Arguments: args})
	if !a.check(err) {
		return got
	}
	text := res.Content[0].(*sdk.TextContent).Text
	if a.check(json.Unmarshal([]byte(text), &got)) {
		a.expect(slices.Contains(want, got.Status), fmt.Sprintf("%s called %s and was answered %s", a.name, tool, text))
	}
	return got
}
