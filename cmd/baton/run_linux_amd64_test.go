//go:build npm

package main

import (
	"context"
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"baton/gitstore/gittest"
)

func TestRealClientsCompleteAPlanUnderRun(t *testing.T) {
	if !onLoopbackOnly(t) {
		return
	}
	for _, c := range []struct {
		realClient
		write turn
		args  []string
	}{
		{realClient: claude, write: turn{"!Write", `{"file_path":"PLACE/TASK.txt","content":"Done"}`}},
		// The sandbox lets it write its worktree, and not the git folder.
		{realClient: codex, write: turn{"!exec_command", `{"cmd":"git add -A || git commit --allow-empty -m Escaped || echo Done > TASK.txt"}`}},
		{gemini, turn{"!write_file", `{"file_path":"PLACE/TASK.txt","content":"Done"}`}, []string{"--model", "gemini-2.5-pro"}},
		{realClient: opencode, write: turn{"!write", `{"filePath":"PLACE/TASK.txt","content":"Done"}`}},
	} {
		for name, setUp := range map[string]string{"without init": "", "after init": "baton init --client " + c.name + " --hooks; git add .; git commit -qm Baton;"} {
			t.Run(c.name+" "+name, func(t *testing.T) {
				p := project{c.realClient, gittest.New(t), t, t.TempDir()}
				runShell(t, p.Dir, setUp+`baton init --verify "ls *.txt"; baton add Two --criterion Works --depends-on "$(baton add One --criterion Works)"`)
				finish := turn{"task_update", `{"agent":"run@TASK","task_id":"TASK","status":"done","met":[1],"note":"Over to you"}`}
				m := &model{repo: p.Repo, encode: p.encode, turns: []turn{c.write, finish, {}, c.write, finish}}
				server := httptest.NewServer(m)
				defer server.Close()
				ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
				defer cancel()

				fill := p.filler(server.URL)
				p.configure(fill(p.holds))
				client, bin := p.command(ctx), t.TempDir()
				if err := os.Symlink(client.Path, filepath.Join(bin, c.name)); err != nil {
					t.Fatal(err)
				}
				cmd := exec.CommandContext(ctx, "baton", append([]string{"run", "--json", "--attempts", "1", "--client", c.name, "--"}, c.args...)...)
				cmd.Dir, cmd.Env = p.Dir, append(client.Env, "PATH="+bin+":"+os.Getenv("PATH"))
				for _, setting := range p.env {
					if !strings.Contains(setting, "TRUST") {
						cmd.Env = append(cmd.Env, fill(setting))
					}
				}
				out, err := cmd.Output()
				var summary struct {
					Gathered []struct{ Title string }
					Tokens   int
				}
				if err != nil || json.Unmarshal(out, &summary) != nil || len(summary.Gathered) != 2 {
					t.Fatalf("%v: %s\n%s", err, out, runShell(t, p.Dir, "cat .git/baton/logs/*/* | cut -c -600"))
				}
				if summary.Tokens == 0 {
					t.Errorf("no tokens were counted in:\n%s", runShell(t, p.Dir, "cat .git/baton/logs/*/* | cut -c -900"))
				}
				expect(t, m.requests[len(m.requests)-1], "Handed off by", "Over to you")
				if files := p.Git("diff", "--name-only", "main", "baton/run", "--", ":!.tasks"); strings.Count(files+"\n", ".txt\n") != 2 || strings.Count(files, "\n") != 1 {
					t.Errorf("these were gathered:\n%s", files)
				}
			})
		}
	}
}
