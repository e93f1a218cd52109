package e2e

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"baton/gitstore/gittest"
)

const (
	runAttempts = 3
	// runCheck fails on a liar's file, and if two tasks have taken one port.
	runCheck = `test -z "$(ls | grep '[.]bad$')" && test -z "$(ls | grep '^port' | cut -d- -f1 | uniq -d)"`
)

var runSeed = flag.Uint64("run-seed", 1, "decides what the agents of a run do, and when it is killed")

// scriptedPlan is a board whose agents do what a seed has decided.
type scriptedPlan struct {
	*gittest.Repo
	t       *testing.T
	scripts string
	ids     []string
	// fate has what must become of each task: gathered, blocked or waiting.
	fate map[string]string
}

func newScriptedPlan(t *testing.T) *scriptedPlan {
	p := &scriptedPlan{Repo: gittest.New(t), t: t, scripts: t.TempDir(), fate: map[string]string{}}
	p.Write(".env", "SECRET=1\n")
	cli[struct{}](t, p.Repo, "init", "--verify", runCheck, "--setup", `cp "$BATON_MAIN/.env" .`)
	return p
}

func (p *scriptedPlan) script(name, text string) {
	if err := os.WriteFile(filepath.Join(p.scripts, name), []byte(text+"\n"), 0o666); err != nil {
		p.t.Fatal(err)
	}
}

func (p *scriptedPlan) add(steps []string, dependsOn ...string) string {
	args := []string{"add", fmt.Sprint("Step ", len(p.ids)), "--criterion", "It works"}
	fate := "gathered"
	if slices.Contains(steps, "ask") || len(steps) >= runAttempts && steps[runAttempts-1] != "commit" {
		fate = "blocked"
	}
	for _, dep := range dependsOn {
		if args = append(args, "--depends-on", dep); p.fate[dep] != "gathered" {
			fate = "waiting"
		}
	}
	id := cli[task](p.t, p.Repo, args...).ID
	p.script(id, strings.Join(steps, " "))
	p.ids, p.fate[id] = append(p.ids, id), fate
	return id
}

// fill adds tasks of every kind. Two neighbours may conflict, or break each other's checks, which costs one of
// them an attempt.
func (p *scriptedPlan) fill(rng *rand.Rand, tasks int) {
	failures := []string{"lie", "boast", "crash", "lie", "boast", "crash", "hang"}
	p.add(nil)
	for n := 0; len(p.ids) < tasks; n++ {
		var steps, deps []string
		for range []int{0, 0, 1, 2}[rng.IntN(4)] {
			deps = append(deps, p.ids[rng.IntN(len(p.ids))])
		}
		switch kind := n % 10; kind {
		case 0, 5:
			for range 2 {
				p.script(p.add(nil, deps...)+".pair", fmt.Sprint(map[int]string{0: "conflict", 5: "clash"}[kind], " ", n))
			}
			continue
		case 1:
			steps = []string{failures[len(failures)-1-n/10%len(failures)]}
		case 2, 3:
			steps = []string{failures[rng.IntN(len(failures))], failures[rng.IntN(3)]}[:kind-1]
		case 4:
			steps = []string{"commit"}
		case 6:
			steps = []string{"lie", "ask"}[rng.IntN(2):]
		case 7:
			steps = []string{"crash", "boast", "lie"}
		}
		if id := p.add(steps, deps...); n%10 == 8 {
			p.script(id+".limit", "")
		}
	}
}

// output is what a run has printed, which a test may read while it runs.
type output struct {
	mu   sync.Mutex
	text []byte
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text = append(o.text, p...)
	return len(p), nil
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(o.text)
}

func (p *scriptedPlan) command(args ...string) (*exec.Cmd, *output) {
	agent, _ := filepath.Abs("testdata/agent.sh")                                                    // the folder exists
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(size(4, 15))*time.Minute) // for a run that never ends
	p.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "baton", slices.Concat([]string{"-C", p.Dir, "run"}, args, []string{"--", agent})...)
	out := new(output)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "SCRIPTS="+p.scripts), out, out
	return cmd, out
}

func (p *scriptedPlan) start(args ...string) (*exec.Cmd, *output) {
	cmd, out := p.command(args...)
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() {
		if _, _ = cmd.Process.Kill(), cmd.Wait(); p.t.Failed() && out.String() != "" {
			p.t.Logf("a run has said:\n%s", out)
		}
	})
	return cmd, out
}

// processes lists those that the plan's runs have started, and that are still there.
func (p *scriptedPlan) processes() (found []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		if env, _ := os.ReadFile(path); bytes.Contains(env, []byte("SCRIPTS="+p.scripts+"\x00")) {
			line, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
			found = append(found, strings.ReplaceAll(string(line), "\x00", " "))
		}
	}
	return found
}

func (p *scriptedPlan) await(what string, holds func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("%s did not happen; these are running: %q", what, p.processes())
		}
	}
}

func (p *scriptedPlan) awaitHang() {
	p.t.Helper()
	p.await("a hang", func() bool { return strings.Count(fmt.Sprint(p.processes()), "sleep 1000") == 2 })
}

func (p *scriptedPlan) worktree(id string) string {
	return p.Git("branch", "--list", "--format=%(worktreepath)", "task/"+id+"*")
}

// wantAllWrittenIn wants a text to have each line that an agent has recorded as written.
func (p *scriptedPlan) wantAllWrittenIn(kept string) {
	p.t.Helper()
	written, _ := os.ReadFile(filepath.Join(p.scripts, "written"))
	lines := strings.Fields(kept)
	for _, line := range strings.Fields(string(written)) {
		if !slices.Contains(lines, line) {
			p.t.Errorf("the line %s is lost", line)
		}
	}
}

// verify checks all that a run promises.
func (p *scriptedPlan) verify() {
	t := p.t
	t.Helper()
	if left := p.processes(); left != nil {
		t.Errorf("still running: %q", left)
	}
	if crowded, _ := os.ReadFile(filepath.Join(p.scripts, "crowded")); crowded != nil {
		t.Errorf("two agents worked at once on %s", crowded)
	}
	landings := p.Git("reflog", "--format=%H %gs", "baton/run")
	worktrees, branches := p.Git("worktree", "list"), p.Git("branch", "--format=%(refname:short)")
	kept := p.Git("grep", "-h", "", "baton/run", "--", "*.txt")
	for _, id := range p.ids {
		shown := cli[struct {
			Status, Reason string
			Review         struct{ Branch string }
			Proof          struct{ Verdict string }
		}](t, p.Repo, "show", id)
		got := map[string]string{"done": "gathered", "blocked": "blocked", "open": "waiting"}[shown.Status]
		if got != p.fate[id] || got == "blocked" && shown.Reason == "" || got == "gathered" && (shown.Review.Branch != "baton/run" || shown.Proof.Verdict != "checked") {
			t.Errorf("%s should be %s, and is %+v", id, p.fate[id], shown)
		}
		if n := strings.Count(landings, " "+id); n != map[string]int{"gathered": 1}[got] {
			t.Errorf("%s is %s, and was gathered %d times", id, got, n)
		}
		if isBlocked := got == "blocked"; strings.Contains(worktrees, id) != isBlocked || strings.Contains(branches, id) != isBlocked {
			t.Errorf("%s is %s, and there are:\n%s\n%s", id, got, worktrees, branches)
		} else if isBlocked {
			kept += "\n" + p.Git("show", p.Git("branch", "--list", "--format=%(refname)", "task/"+id+"*")+":"+id+".txt")
		}
	}
	p.wantAllWrittenIn(kept)
	for line := range strings.Lines(landings) {
		check := exec.Command("bash", "-c", `ls() { git ls-tree --name-only `+strings.Fields(line)[0]+`; }; `+runCheck)
		if check.Dir = p.Dir; check.Run() != nil {
			t.Errorf("the check fails after %s", line)
		}
	}
	if _, err := p.Try("grep", "-q", "^>>>>>>>", "baton/run"); err == nil {
		t.Error("conflict markers were gathered")
	}
	if leaked := p.Git("log", "--all", "--oneline", "--", ".env"); leaked != "" {
		t.Errorf("what the setup put there was committed: %s", leaked)
	}
	cli[struct{}](t, p.Repo, "land", "baton/run")
	cli[struct{}](t, p.Repo, "check")
	if warnings := cli[struct{ Warnings []string }](t, p.Repo, "status").Warnings; warnings != nil {
		t.Errorf("status warns: %q", warnings)
	}
}

func TestARunGathersAllThatCanBeDone(t *testing.T) {
	for _, kills := range []int{0, size(6, 40)} {
		t.Run(fmt.Sprint(kills, " kills"), func(t *testing.T) {
			t.Parallel()
			rng, p := rand.New(rand.NewPCG(*runSeed, uint64(kills))), newScriptedPlan(t)
			p.fill(rng, size(13, 100))
			flags := []string{"-j", "4", "--timeout", "10s", "--attempts", fmt.Sprint(runAttempts)}
			for range kills {
				cmd, _ := p.start(flags...)
				time.Sleep(time.Duration(rng.IntN(1500)) * time.Millisecond) // which chooses the point of the kill
				_, _ = cmd.Process.Kill(), cmd.Wait()
			}
			cmd, out := p.command(flags...)
			_ = cmd.Run()
			// After a kill, the first agent may be one that meets its limit, and the run then stops at once.
			for tries := 0; kills > 0 && cmd.ProcessState.ExitCode() == 1 && strings.Contains(out.String(), "usage limit") && tries < 10; tries++ {
				cmd, out = p.command(flags...)
				_ = cmd.Run()
			}
			if code := cmd.ProcessState.ExitCode(); kills == 0 && code != 4 && slices.Contains(slices.Collect(maps.Values(p.fate)), "blocked") {
				t.Errorf("the exit code is %d", code)
			}
			t.Log(out)
			p.verify()
		})
	}
}

func TestRunsOnTwoMachinesDoNoTaskTwice(t *testing.T) {
	t.Parallel()
	host := newScriptedPlan(t)
	for range 8 {
		host.add(nil)
	}
	host.Git("remote", "add", "origin", host.Dir)
	cli[struct{}](t, host.Repo, "init", "--remote", "origin")
	var runs []*exec.Cmd
	var outs []*output
	for range 2 {
		machine := *host
		machine.Repo = host.Clone()
		machine.Write(".env", "SECRET=2\n")
		cmd, out := machine.start("-j", "2")
		runs, outs = append(runs, cmd), append(outs, out)
	}
	for i, cmd := range runs {
		if err := cmd.Wait(); err != nil && cmd.ProcessState.ExitCode() != 3 {
			t.Errorf("%v:\n%s", err, outs[i])
		}
	}
	written, _ := os.ReadFile(filepath.Join(host.scripts, "written"))
	for _, id := range host.ids {
		if n := strings.Count(string(written), id); n != 1 {
			t.Errorf("%s got %d agents:\n%s", id, n, outs)
		}
	}
}
