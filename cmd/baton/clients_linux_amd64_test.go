//go:build npm

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"baton/gitstore/gittest"
)

// These tests need `npm ci` in testdata/npm/clients. Each real client starts Baton from the files that init
// wrote, and a script stands in for its model.

// onLoopbackOnly runs the test again where there is no other network, and reports whether this is that run.
func onLoopbackOnly(t *testing.T) bool {
	const inside = "BATON_TEST_NO_NETWORK"
	if os.Getenv(inside) == "" {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
		cmd.Env = append(os.Environ(), inside+"=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
		return false
	}
	loopback, _ := unix.NewIfreq("lo") // the name is short enough
	loopback.SetUint16(unix.IFF_UP)
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil || unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback) != nil {
		t.Fatal("loopback could not be brought up")
	}
	return true
}

// realClient is how a client is run, by a user who has trusted the project and passes no flag that skips a
// permission. In its texts, URL stands for the model's and REPO for the repository's folder.
type realClient struct {
	name, program  string
	args, env      []string
	config, holds  string // a file in its home folder
	encode         func(io.Writer, int, turn)
	leavesWhenIdle bool // so that no reminder can reach it
	// subagent is the call that starts one, and waits for it.
	subagent turn
}

var (
	claude = realClient{
		name: "claude", program: "@anthropic-ai/claude-code-linux-x64/claude", args: []string{"-p", "Work."}, encode: asMessages,
		env:    []string{"ANTHROPIC_BASE_URL=URL", "ANTHROPIC_API_KEY=none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
		config: ".claude.json", holds: `{"projects": {"REPO": {"hasTrustDialogAccepted": true}}}`,
		subagent: turn{"!Agent", `{"description":"Help","prompt":"Help.","subagent_type":"general-purpose","run_in_background":false}`},
	}
	codex = realClient{
		name: "codex", program: ".bin/codex", args: []string{"exec", "Work."}, encode: asResponses,
		config: ".codex/config.toml",
		holds:  "model = 'script'\nmodel_provider = 'script'\n[model_providers.script]\nname = 'script'\nbase_url = 'URL'\n[projects.'REPO']\ntrust_level = 'trusted'\n",
	}
	copilot = realClient{
		name: "copilot", program: "@github/copilot-linux-x64/copilot", args: []string{"-p", "Work."}, encode: asChat("baton-"),
		env:    []string{"COPILOT_PROVIDER_BASE_URL=URL", "COPILOT_MODEL=gpt-4", "COPILOT_OFFLINE=true"},
		config: ".copilot/config.json", holds: `{"trustedFolders": ["REPO"]}`,
		subagent: turn{"!task", `{"description":"Help","prompt":"Help.","agent_type":"general-purpose","name":"helper","mode":"sync"}`},
	}
	gemini = realClient{
		name: "gemini", program: ".bin/gemini", args: []string{"--model", "gemini-2.5-pro", "--prompt", "Work."}, encode: asGemini,
		env:    []string{"GEMINI_API_KEY=none", "GOOGLE_GEMINI_BASE_URL=URL", "GEMINI_CLI_TRUST_WORKSPACE=true"},
		config: ".gemini/settings.json", holds: `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`,
	}
	opencode = realClient{
		name: "opencode", program: "opencode-linux-x64-baseline/bin/opencode", args: []string{"run", "Work."}, encode: asChat("baton_"), leavesWhenIdle: true,
		env:      []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "npm_config_offline=true", "npm_config_fetch_retries=0"},
		config:   ".config/opencode/opencode.json",
		holds:    `{"model": "script/script", "provider": {"script": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "URL"}, "models": {"script": {}}}}}`,
		subagent: turn{"!task", `{"description":"Help","prompt":"Help.","subagent_type":"general"}`},
	}
)

// project is a repository that has been set up for a client, and that client's home folder.
type project struct {
	realClient
	*gittest.Repo
	t    *testing.T
	home string
}

func (c realClient) setUp(t *testing.T, flags string) project {
	p := project{c, gittest.New(t), t, t.TempDir()}
	p.Write("AGENTS.md", "Indent with tabs.\n")
	runShell(t, p.Dir, "baton init --client "+c.name+" "+flags+"; baton remember Builds need Docker; baton init --check")
	p.Commit("Set Baton up")
	return p
}

// talk runs one conversation, and returns the requests that the model got.
func (p project) talk(turns ...turn) []string {
	m := &model{repo: p.Repo, encode: p.encode, turns: turns}
	server := httptest.NewServer(m)
	defer server.Close()
	fill := p.filler(server.URL)
	ctx, cancel := context.WithTimeout(p.t.Context(), 3*time.Minute)
	defer cancel()
	p.configure(fill(p.holds))
	if p.name == "codex" {
		p.configure(fill(p.holds) + p.trustInHooks(ctx))
	}
	cmd := p.command(ctx, p.args...)
	for _, setting := range p.env {
		cmd.Env = append(cmd.Env, fill(setting))
	}
	if out, err := cmd.CombinedOutput(); err != nil || len(m.turns) > 0 {
		p.t.Fatalf("%v after %d requests, with the commits:\n%s\n%s", err, len(m.requests), p.Git("log", "--all", "--oneline"), out)
	}
	return m.requests
}

// filler puts the model's address and the repository's folder into a client's texts.
func (p project) filler(url string) func(string) string {
	return strings.NewReplacer("=URL", "="+url, "'URL", "'"+url, `"URL`, `"`+url, "REPO", p.Dir).Replace
}

func (p project) configure(text string) {
	if path := filepath.Join(p.home, p.config); os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(text), 0o666) != nil {
		p.t.Fatal("the client's settings could not be written")
	}
}

func (p project) command(ctx context.Context, args ...string) *exec.Cmd {
	program, _ := filepath.Abs("../../testdata/npm/clients/node_modules/" + p.program) // the folder exists
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = p.Dir, 5*time.Second
	cmd.Env = []string{"HOME=" + p.home, "TMPDIR=" + p.t.TempDir(), "PATH=" + os.Getenv("PATH"), "PWD=" + p.Dir, "GORACE=atexit_sleep_ms=0", "GIT_AUTHOR_NAME=From the environment"}
	return cmd
}

// trustInHooks is what Codex adds to its settings when a user trusts the project's hooks.
func (p project) trustInHooks(ctx context.Context) (settings string) {
	cmd := p.command(ctx, "app-server")
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		p.t.Fatal(err)
	}
	defer func() { _, _ = in.Close(), cmd.Wait() }()
	fmt.Fprintf(in, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}`+"\n"+`{"method":"initialized"}`+"\n"+`{"id":2,"method":"hooks/list","params":{"cwds":[%q]}}`+"\n", p.Dir)
	var answer struct {
		Result struct {
			Data []struct {
				Hooks []struct{ Key, CurrentHash string }
			}
		}
	}
	for answers := json.NewDecoder(out); answer.Result.Data == nil; {
		if err := answers.Decode(&answer); err != nil {
			p.t.Fatal(err)
		}
	}
	for _, hook := range answer.Result.Data[0].Hooks {
		settings += fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash)
	}
	return settings
}

// committed fails the test unless a branch's commits for tasks fit a pattern.
func (p project) committed(branch, pattern string) {
	p.t.Helper()
	log := p.Git("log", "--reverse", "--format=%s by %an", "--extended-regexp", "--grep=^task: (add|take|note|finish)", branch)
	if !regexp.MustCompile(`\A` + pattern + `\z`).MatchString(log) {
		p.t.Errorf("%s has the commits:\n%s", branch, log)
	}
}

func expect(t *testing.T, request string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(request, text) {
			t.Errorf("the request lacks %q, and ends with: %s", text, request[max(0, len(request)-500):])
		}
	}
}

func TestRealClients(t *testing.T) {
	if !onLoopbackOnly(t) {
		return
	}
	const whole = `task: add \w+ Tidy up by From the environment\ntask: take .*\ntask: finish .*`
	create, pull := turn{"task_create", `{"agent":"ada","title":"Tidy up"}`}, turn{"task_pull", `{"agent":"ada"}`}
	finish := turn{"task_update", `{"agent":"ada","task_id":"ID","status":"done"}`}
	for _, c := range []realClient{claude, codex, copilot, gemini, opencode} {
		t.Run(c.name, func(t *testing.T) {
			p := c.setUp(t, "--lean --hooks")
			first := p.talk(create, pull)
			expect(t, first[0], "Builds need Docker", "## Tasks", "task_list", "remember")
			expect(t, first[2], "Took ")
			if c.name != "gemini" {
				expect(t, first[0], "Indent with tabs")
			}
			if !c.leavesWhenIdle && len(first) != 4 {
				t.Fatalf("the holder's conversation had %d requests, and not one for the reminder", len(first))
			} else if !c.leavesWhenIdle {
				expect(t, first[3], "still held")
			}
			if other := p.talk(); len(other) != 1 {
				t.Errorf("a conversation that holds nothing had %d requests", len(other))
			}
			p.talk(finish)
			p.committed("main", whole)
			if changed := p.Git("status", "--porcelain", "--untracked-files=no"); changed != "" {
				t.Errorf("the client has rewritten %s", changed)
			}
		})
	}
	for _, c := range []realClient{claude, copilot, opencode} {
		t.Run(c.name+" with a subagent", func(t *testing.T) {
			p := c.setUp(t, "--lean --hooks")
			runShell(t, p.Dir, "baton add One; baton add Two")
			requests := p.talk(turn{"task_pull", "{}"}, c.subagent, turn{"task_pull", "{}"})
			expect(t, requests[3], "Took ", "Two")
			if c.name != "copilot" {
				expect(t, requests[2], "you are the agent")
			}
		})
	}
	t.Run("gemini with a subagent", func(t *testing.T) {
		requests := gemini.setUp(t, "--lean --hooks").talk(turn{"!invoke_agent", `{"agent_name":"generalist","prompt":"Help"}`}, turn{"!complete_task", `{"result":{"response":"Done"}}`})
		expect(t, requests[1], "you are the agent")
	})
	t.Run("opencode beside a client that needs AGENTS.md", func(t *testing.T) {
		p := opencode.setUp(t, "--lean --hooks")
		runShell(t, p.Dir, "rm AGENTS.md; echo Indent with spaces > CLAUDE.md; baton init --client codex --hooks")
		expect(t, p.talk()[0], "Indent with spaces")
	})
	t.Run("claude in a worktree", func(t *testing.T) {
		p := claude.setUp(t, "--lean --hooks")
		requests := p.talk(create, turn{"!EnterWorktree", `{"name":"work"}`}, turn{"task_pull", "{}"})
		expect(t, requests[len(requests)-1], "still held")
		p.committed("main", `task: add .*`)
		p.committed("worktree-work", `task: add .*\ntask: take .*`)
	})
	t.Run("codex with all tools", func(t *testing.T) {
		p := codex.setUp(t, "")
		p.talk(turn{"todo", `{"agent":"ada","action":"create","content":"Tidy up","client_mutation_id":"1"}`}, pull, finish)
		p.committed("main", whole)
	})
	t.Run("gemini with all tools", func(t *testing.T) {
		p := gemini.setUp(t, "")
		if offered := p.talk(create, pull, finish)[0]; strings.Contains(offered, "mcp_baton_forget") {
			t.Error("a tool that can destroy needs no approval")
		}
		p.committed("main", whole)
	})
}

func TestPrettierAndInitLeaveEachOthersWork(t *testing.T) {
	prettier, _ := filepath.Abs("../../testdata/npm/node_modules/.bin/prettier") // the folder exists
	for _, flags := range []string{"--hooks", "--hooks --lean"} {
		repo := gittest.New(t)
		repo.Write("AGENTS.md", "# Ours\n")
		init := "baton init --client claude,codex,copilot,cursor,gemini,opencode,vscode " + flags
		runShell(t, repo.Dir, "echo .tasks > .prettierignore; "+init+"; "+prettier+" --check .; "+
			prettier+" --write --no-semi --single-quote --use-tabs --prose-wrap always --print-width 40 .; git add -A; "+init+"; git diff --exit-code; baton init --check")
	}
}
