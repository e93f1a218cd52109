//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"baton/gitstore/gittest"
)

// notRun are the starts of the lines that a scratch repository cannot run. Package cli
// checks their baton commands against the command tree, and .ci/check-release installs.
var notRun = []string{
	"go ", ".ci/release", "sha256sum ", "tar ", "install ", // they need Baton's source or an archive
	"baton serve", "curl ", // a server
	`baton done "$(echo "$task" | jq`,   // jq
	"gh issue ", "--json number", "bd ", // other trackers
}

// failures are the commands that the manual shows failing, after their exit codes.
var failures = []string{"1 check", "3 next --agent ci --label nightly --json"}

// A failure inside a pipeline or a substitution would not stop the shell, so each is written down.
const noteFailures = `baton() { command baton "$@" || { code=$?; echo "$code $*" >>../failed; return $code; }; }` + "\n"

func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	world, ran := exampleWorld(t), 0
	for path, page := range readManual(t) {
		for i, script := range page.scripts {
			if script = runnable(script); !strings.Contains(script, "baton ") || filepath.Base(filepath.Dir(path)) == "guides" {
				continue
			}
			ran++
			t.Run(fmt.Sprint(filepath.Base(path), "#", i+1), func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				if err := os.CopyFS(dir, os.DirFS(world)); err != nil {
					t.Fatal(err)
				}
				out := runShell(t, filepath.Join(dir, "shop"), noteFailures+script)
				t.Logf("\n%s\n%s", script, out)
				failed, _ := os.ReadFile(filepath.Join(dir, "failed")) // there is none if all went well
				for line := range strings.Lines(string(failed)) {
					if line = strings.TrimSpace(line); !slices.Contains(failures, line) {
						t.Errorf("exit code and command: %s", line)
					}
				}
			})
		}
	}
	if ran < 10 {
		t.Errorf("only %d blocks were found", ran)
	}
}

func runnable(script string) (kept string) {
	for line := range strings.Lines(script) {
		if slices.ContainsFunc(notRun, func(start string) bool { return strings.HasPrefix(strings.TrimSpace(line), start) }) {
			line = ":\n"
		}
		kept += line
	}
	return kept
}

func runShell(t *testing.T, dir, script string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v in:\n%s\n%s", err, script, out)
	}
	return out
}

// exampleWorld returns a folder with the repositories, tasks and mishaps that the examples speak of.
func exampleWorld(t *testing.T) string {
	shop, world := gittest.New(t), t.TempDir()
	for name, text := range map[string]string{
		".tasks/config.yaml":   "format: 1\nprojects: [web]\n",
		".tasks/r7c2m9qd.yaml": "title: Rotate the signing key\ndue_at: 2026-09-04\nversion: 1\ncreated_at: 2026-08-24\n",
		".tasks/hvzz2njb.yaml": "title: Deploy to staging\nproject: web\nlabels: [nightly]\n",
		".tasks/fna09a8n.yaml": "title: Write the guide\ncreated_at: 2026-08-24\n",
		".tasks/deploy.yaml":   "title: Deploy\ndepends_on: [gone]\n",
		".tasks/wcxxxt78.yaml": "title: Patch the old client\ncreated_at: 2026-08-24\n",
		"auth/token.go":        strings.Repeat("\n", 60),
		".beads/issues.jsonl":  `{"id":"shop-1","title":"Checkout","status":"open","priority":1,"issue_type":"task"}` + "\n",
	} {
		shop.Write(name, text)
	}
	shop.Commit("Plan")
	runShell(t, shop.Dir, `
		git switch -q -c agent/keys
		id=$(baton rm wcx --json | sed -n 's/.*"deletion_id": *"\([^"]*\)".*/\1/p')
		sed "s/$id/dfsfyax0/" ".tasks/trash/log/$id.yaml" >.tasks/trash/log/dfsfyax0.yaml
		rm ".tasks/trash/log/$id.yaml"
		git add .tasks
		git commit -q --amend --no-edit
		baton done fna
		git reset -q --hard HEAD^`)
	for name, repo := range map[string]*gittest.Repo{"shop": shop, "web": gittest.New(t)} {
		if err := os.CopyFS(filepath.Join(world, name), os.DirFS(repo.Dir)); err != nil {
			t.Fatal(err)
		}
	}
	runShell(t, filepath.Join(world, "shop"), `
		git init -q --bare -b main ../origin.git
		git remote add origin ../origin.git
		git push -q -u origin main`)
	return world
}
