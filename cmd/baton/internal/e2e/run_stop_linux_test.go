package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// These tests stop a run at a chosen point, do what a person might do next, and start the run again.

// stopAtHang starts a run, and signals it once something that it has started hangs.
func (p *scriptedPlan) stopAtHang(signal syscall.Signal) {
	p.t.Helper()
	cmd, out := p.start()
	p.awaitHang()
	_, _ = cmd.Process.Signal(signal), cmd.Wait()
	p.await("the end of the hang", func() bool { return p.processes() == nil })
	p.t.Log(out)
}

// runs makes a whole run, which must end with an exit code, and returns what it has said.
func (p *scriptedPlan) runs(code int, args ...string) string {
	p.t.Helper()
	cmd, said := p.command(append(args, "--timeout", "1m")...)
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != code {
		p.t.Fatalf("the run should exit with %d, and has exited with %d:\n%s", code, cmd.ProcessState.ExitCode(), said)
	}
	return said.String()
}

// hangsOnce returns a command that hangs the first time.
func (p *scriptedPlan) hangsOnce() string {
	p.script("hangs", "")
	p.script("once", `if rm "$SCRIPTS/hangs" 2>/dev/null; then sleep 1000 & sleep 1000; fi`)
	return "bash " + filepath.Join(p.scripts, "once")
}

// typeIn saves a file in a task's worktree, as a person would.
func (p *scriptedPlan) typeIn(id, file string) {
	if err := os.WriteFile(filepath.Join(p.worktree(id), file), []byte("precious"), 0o666); err != nil {
		p.t.Fatal(err)
	}
}

func (p *scriptedPlan) deleteWorktree(id string) {
	if err := os.RemoveAll(p.worktree(id)); err != nil {
		p.t.Fatal(err)
	}
}

func TestAnInterruptedRunEndsItsAgentsAndKeepsTheirWork(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGHUP, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			p := newScriptedPlan(t)
			id := p.add([]string{"hang"})
			cmd, out := p.start()
			p.awaitHang()
			if second, said := p.command(); second.Run() == nil || !strings.Contains(said.String(), "another run") {
				t.Errorf("a second run said: %s", said)
			}
			_, _ = cmd.Process.Signal(signal), cmd.Wait()
			if signal == syscall.SIGKILL {
				p.await("the end of the agent", func() bool { return p.processes() == nil })
			} else if got := cli[task](t, p.Repo, "show", id); cmd.ProcessState.ExitCode() != 130 || got.Status != "open" || p.processes() != nil {
				t.Errorf("the task is %+v, and %q are running, after:\n%s", got, p.processes(), out)
			}
			p.script(id, "succeed")
			if again, said := p.command(); again.Run() != nil {
				t.Errorf("the next run said: %s", said)
			}
			p.verify()
		})
	}
}

func TestTheNextRunCommitsWhatAKillHasLeftWhateverBecameOfTheTask(t *testing.T) {
	for name, act := range map[string]string{
		"blocked":   `baton block $BATON_TASK "Which way?"`,
		"cancelled": `baton cancel $BATON_TASK --reason "Not needed"`,
		"deleted":   `baton rm $BATON_TASK`,
		"put off":   `baton edit $BATON_TASK --defer 2999-01-01 && baton reopen $BATON_TASK`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newScriptedPlan(t)
			id := p.add([]string{"act"})
			p.script(id+".act", act)
			p.stopAtHang(syscall.SIGKILL)
			uncommitted := func() string {
				again, said := p.command("--timeout", "1s")
				if _ = again.Run(); strings.Contains(said.String(), "attempt") {
					t.Errorf("an agent was started again:\n%s", said)
				}
				return p.Git("-C", p.worktree(id), "status", "--porcelain")
			}
			if left := uncommitted(); left != "?? .env" {
				t.Errorf("the next run has left uncommitted:\n%s", left)
			}
			p.typeIn(id, "mine")
			if left := uncommitted(); left != "?? .env\n?? mine" {
				t.Errorf("a person's file should stay uncommitted, and there is:\n%s", left)
			}
		})
	}
}

func TestWhatAKilledCheckHasWrittenDoesNotLand(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	cli[struct{}](t, p.Repo, "init", "--verify", "touch coverage.out; "+p.hangsOnce())
	id := p.add(nil)
	p.stopAtHang(syscall.SIGKILL)
	if again, said := p.command(); again.Run() != nil || !strings.Contains(said.String(), "coverage.out appeared while the checks ran") {
		t.Errorf("the next run said: %s", said)
	}
	if files := p.Git("diff", "--name-only", "main", "baton/run", "--", ":!.tasks"); files != id+".txt" {
		t.Errorf("these files were gathered:\n%s", files)
	}
}

func TestWhatIsTypedAfterASetupWasCutOffIsSetAside(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	p.Write("tracked", "as it was")
	p.Git("add", "tracked")
	p.Git("commit", "-qm", "Add a file")
	cli[struct{}](t, p.Repo, "init", "--setup", `cp -n "$BATON_MAIN/.env" .; `+p.hangsOnce())
	id := p.add(nil)
	p.stopAtHang(syscall.SIGKILL)
	p.typeIn(id, "new")
	p.typeIn(id, "tracked")
	if said := p.runs(0); !strings.Contains(said, "is left out") {
		t.Errorf("the next run said: %s", said)
	}
	for _, file := range []string{"new", "tracked"} {
		p.wantSetAside(file)
	}
	if got := p.Git("show", "baton/run:tracked"); got != "as it was" {
		t.Errorf("%q was gathered", got)
	}
	p.verify()
}

func TestWhatIsTypedDuringAnInterruptedSetupIsSetAside(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	cli[struct{}](t, p.Repo, "init", "--setup", "printf precious > typed; "+p.hangsOnce())
	p.add(nil)
	p.stopAtHang(syscall.SIGINT)
	p.wantSetAside("typed")
}

func (p *scriptedPlan) wantSetAside(file string) {
	p.t.Helper()
	found, _ := filepath.Glob(filepath.Join(p.Dir, ".git/baton/set-aside/*", file))
	if len(found) != 1 {
		p.t.Fatalf("%s was set aside as %q", file, found)
	}
	if text, _ := os.ReadFile(found[0]); string(text) != "precious" {
		p.t.Errorf("%s was set aside with %q", file, text)
	}
}

func TestARunGoesOnFromTheBranchOfADeletedWorktree(t *testing.T) {
	const commit = `git add $BATON_TASK.txt && git commit -qm Work; `
	for name, c := range map[string]struct {
		act, fate string
		code      int
	}{
		"held":     {commit, "gathered", 0},
		"finished": {commit + `baton done $BATON_TASK --met 1`, "gathered", 0},
		"blocked":  {commit + `baton block $BATON_TASK "Which way?"`, "blocked", 4},
	} {
		for _, prunes := range []string{"never", "now"} {
			t.Run(name+", pruned "+prunes, func(t *testing.T) {
				t.Parallel()
				p := newScriptedPlan(t)
				id := p.add([]string{"act"})
				p.script(id+".act", c.act)
				p.stopAtHang(syscall.SIGKILL)
				p.deleteWorktree(id)
				p.Git("worktree", "prune", "--expire", prunes)
				p.script(id, "succeed")
				if c.fate == "gathered" {
					if said := p.runs(0, "--dry-run"); !strings.Contains(said, id) {
						t.Errorf("a dry run said: %s", said)
					}
				}
				if said := p.runs(c.code); c.fate == "blocked" {
					if !strings.Contains(said, "Which way?") {
						t.Errorf("the next run said: %s", said)
					}
					p.Git("worktree", "prune") // which a refusal asks for
					cli[task](t, p.Repo, "reopen", id, "--note", "This way")
					p.runs(0)
				}
				p.verify()
			})
		}
	}
}

func TestARunStaysOutOfAPersonsCheckout(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			p := newScriptedPlan(t)
			id := p.add([]string{"hang"})
			p.stopAtHang(signal)
			p.script(id, "succeed")
			p.Git("worktree", "remove", "--force", p.worktree(id))
			p.Git("switch", "-q", "task/"+id+"-step-0")
			if said := p.runs(4); !strings.Contains(said, "switch to another branch there") {
				t.Errorf("the next run said: %s", said)
			}
			if changed := p.Git("status", "--porcelain"); changed != "?? .env" {
				t.Errorf("the checkout has:\n%s", changed)
			}
			p.Git("switch", "-q", "main")
			p.runs(0)
		})
	}
}

func TestAConflictOutlastsItsWorktree(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	id := p.add([]string{"act"})
	p.script(id+".act", `echo agent > both; printf 'agent\0' > binary`)
	p.stopAtHang(syscall.SIGINT)
	p.Write("both", "person\n")
	p.Write("binary", "person\x00")
	p.Git("add", "both", "binary")
	p.Git("commit", "-qm", "Add two files")
	p.script(id+".act", "")
	p.stopAtHang(syscall.SIGKILL)
	p.deleteWorktree(id)
	p.script(id, "succeed")
	if said := p.runs(4, "--attempts", "1"); !strings.Contains(said, "conflict markers are still in both") {
		t.Errorf("the next run said: %s", said)
	}
	if briefing, _ := os.ReadFile(filepath.Join(p.scripts, id+".briefing")); !strings.Contains(string(briefing), "\n\nbinary\nboth\n") {
		t.Errorf("the last agent was told:\n%s", briefing)
	}
	if both := p.Git("show", "task/"+id+"-step-0:both"); !strings.Contains(both, "agent") || !strings.Contains(both, "person") {
		t.Errorf("the branch has:\n%s", both)
	}
}

func TestARunStartsNoAgentForAKilledRunsTaskThatItWouldNotChoose(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	cutOff := p.add([]string{"hang"})
	p.stopAtHang(syscall.SIGKILL)
	p.script(cutOff, "succeed")
	chosen := p.add(nil)
	cli[task](t, p.Repo, "edit", chosen, "--label", "wanted")
	p.runs(0, "--label", "wanted", "--max-tasks", "1")
	for id, want := range map[string]string{cutOff: "open", chosen: "done"} {
		if got := cli[task](t, p.Repo, "show", id).Status; got != want {
			t.Errorf("%s is %s, and should be %s", id, got, want)
		}
	}
	p.runs(0)
	p.verify()
}

func TestTheNextRunCommitsWhatAHookHasRefusedAtAnInterrupt(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	id := p.add([]string{"act"})
	p.script(id+".act", `baton done $BATON_TASK --met 1`)
	p.hook("pre-commit", "exit 1")
	p.stopAtHang(syscall.SIGINT)
	p.hook("pre-commit", "")
	p.runs(0)
	p.verify()
}

func (p *scriptedPlan) hook(name, script string) {
	path := filepath.Join(p.Dir, ".git/hooks", name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o777)); err != nil {
		p.t.Fatal(err)
	}
}

func TestTheNextRunWaitsForAKilledOnesGit(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	p.add(nil)
	p.hook("post-checkout", `if mkdir "$SCRIPTS/slow" 2>/dev/null; then sleep 2; fi`)
	cmd, _ := p.start()
	p.await("the hook", func() bool { return slices.Contains(p.processes(), "sleep 2 ") })
	_, _ = cmd.Process.Kill(), cmd.Wait()
	p.runs(0)
	p.verify()
}

// conflicted has an agent commit a file and hang, stops its run, and commits another such file on main.
func (p *scriptedPlan) conflicted(signal syscall.Signal) (id string) {
	id = p.add([]string{"act"})
	p.script(id+".act", `echo agent > both; git add both $BATON_TASK.txt; git commit -qm Work`)
	p.stopAtHang(signal)
	p.script(id, "succeed")
	p.Write("both", "person\n")
	p.Git("add", "both")
	p.Git("commit", "-qm", "Add a file")
	return id
}

func TestARunLeavesAloneWhatAPersonIsDoingInAWorktree(t *testing.T) {
	for name, c := range map[string]struct {
		signal syscall.Signal
		git    []string
	}{
		"a rebase":               {syscall.SIGINT, []string{"rebase", "main"}},
		"a merge":                {syscall.SIGINT, []string{"merge", "main"}},
		"a branch":               {syscall.SIGINT, []string{"switch", "-c", "mine"}},
		"a branch, after a kill": {syscall.SIGKILL, []string{"switch", "-c", "mine"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newScriptedPlan(t)
			id := p.conflicted(c.signal)
			root := p.worktree(id)
			_, _ = p.Try(append([]string{"-C", root}, c.git...)...) // which fails at a conflict
			if err := os.WriteFile(filepath.Join(root, "both"), []byte("precious"), 0o666); err != nil {
				t.Fatal(err)
			}
			state := func() string { return p.Git("-C", root, "status") + p.Git("-C", root, "diff", "HEAD") }
			before := state()
			if said := p.runs(4); !strings.Contains(said, root) || state() != before {
				t.Errorf("the worktree has gone from\n%s\nto\n%s\nand the run said: %s", before, state(), said)
			}
		})
	}
}

func TestARebaseThatIsCalledOffAfterAKillLosesNothing(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	id := p.conflicted(syscall.SIGKILL)
	root := p.worktree(id)
	_, _ = p.Try("-C", root, "rebase", "main") // which fails at the conflict
	if err := os.WriteFile(filepath.Join(root, "both"), []byte("precious"), 0o666); err != nil {
		t.Fatal(err)
	}
	p.runs(4, "--attempts", "1")
	p.wantSetAside("both")
}

func TestALockThatAStoppedAgentsGitHasLeftDoesNotStallItsTask(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			p := newScriptedPlan(t)
			id := p.add([]string{"act"})
			p.script(id+".act", `touch "$(git rev-parse --git-path index.lock)"`)
			p.stopAtHang(signal)
			p.script(id, "succeed")
			p.runs(0)
			p.verify()
		})
	}
}
