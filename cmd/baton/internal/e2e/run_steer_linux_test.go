package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// These tests have a person act on the board while a run works.

// isCleared reports whether no task has a branch. `git branch` would fail while a worktree is being removed.
func (p *scriptedPlan) isCleared() bool { return p.Git("for-each-ref", "refs/heads/task") == "" }

func TestARunKeepsAHoldAliveUntilAPersonCancels(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	p.Write(".tasks/config.yaml", p.Read(".tasks/config.yaml")+"lease: 4s\n")
	p.Git("commit", "-qam", "Shorten the lease")
	id := p.add([]string{"hang"})
	cmd, out := p.start()
	p.awaitHang()
	if other, err := exec.Command("baton", "-C", p.Dir, "next", "--agent", "other", "--wait", "6s").CombinedOutput(); err == nil {
		t.Errorf("the hold has lapsed: %s", other)
	}
	cli[task](t, p.Repo, "cancel", id, "--force", "--reason", "Not needed")
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 4 || !strings.Contains(out.String(), "cancelled: Not needed") || p.processes() != nil {
		t.Errorf("%q are running, after:\n%s", p.processes(), out)
	}
}

func TestAWaitingRunTakesUpAnswersAndNewTasks(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	asks := p.add([]string{"ask"})
	cmd, _ := p.start("--wait")
	is := func(id, status string) func() bool {
		return func() bool { return cli[task](t, p.Repo, "show", id).Status == status }
	}
	p.await("the question", is(asks, "blocked"))
	p.script(asks, "succeed")
	p.fate[asks] = "gathered"
	cli[task](t, p.Repo, "reopen", asks, "--note", "This way")
	p.script("later", "succeed")
	p.Write(".tasks/later.yaml", "title: Later\ncriteria: [It works]\ndepends_on: ["+asks+"]\n")
	p.Git("add", ".tasks")
	p.Git("commit", "-qm", "File one more")
	p.ids, p.fate["later"] = append(p.ids, "later"), "gathered"
	p.await("the new task", func() bool { return is("later", "done")() && p.isCleared() })
	_, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait()
	p.verify()
}

func TestAReplyThatComesBeforeTheRunHasLetGoCostsNoAttempt(t *testing.T) {
	const ask, finish = `baton block $BATON_TASK "Which way?"`, `baton done $BATON_TASK --met 1`
	const reply = `test -z "$SCRIPTS" || bash "$SCRIPTS/reply"` // the last landing runs the checks too
	for name, c := range map[string]struct{ act, check string }{
		"an answer while the agent ends":       {act: ask + "; " + reply},
		"sent back while the agent ends":       {act: finish + "; " + reply},
		"sent back during a check that passes": {act: finish, check: reply},
		"sent back during a check that fails":  {act: finish, check: `! test -e "$SCRIPTS/due" || { ` + reply + `; false; }`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newScriptedPlan(t)
			if c.check != "" {
				cli[struct{}](t, p.Repo, "init", "--verify", c.check)
			}
			id := p.add([]string{"own"})
			p.script(id+".act", fmt.Sprintf(`echo succeed > "$SCRIPTS/%s"; %s`, id, c.act))
			p.script("due", "")
			p.script("reply", fmt.Sprintf(`if rm "$SCRIPTS/due" 2>/dev/null; then env -i PATH="$PATH" baton -C %s reopen %s --note "This way"; fi`, p.Dir, id))
			if said := p.runs(0, "--attempts", "1"); strings.Contains(said, "waits") || strings.Contains(said, "failed") {
				t.Errorf("the run said: %s", said)
			}
			if briefing, _ := os.ReadFile(p.scripts + "/" + id + ".briefing"); !strings.Contains(string(briefing), "This way") {
				t.Errorf("the last agent was told:\n%s", briefing)
			}
			p.verify()
		})
	}
}

func TestAnAgentThatReopensItsOwnTaskUsesUpItsAttempts(t *testing.T) {
	for _, first := range []string{"true", `baton block $BATON_TASK "Which way?"`, `baton done $BATON_TASK --met 1`} {
		t.Run(first, func(t *testing.T) {
			t.Parallel()
			p := newScriptedPlan(t)
			id := p.add([]string{"own", "own"})
			p.script(id+".act", first+`; baton reopen $BATON_TASK --note "I give up"`)
			if said := p.runs(4, "--attempts", "2"); strings.Count(said, "started") != 2 {
				t.Errorf("the run said: %s", said)
			}
		})
	}
}

// The lead looks at one task after another as fast as it can, and so meets the run at every step.
func TestARunLosesNothingThatALeadSaysMeanwhile(t *testing.T) {
	t.Parallel()
	rng, p := rand.New(rand.NewPCG(*runSeed, 0)), newScriptedPlan(t)
	for n := range size(6, 20) {
		p.fate[p.add([][]string{nil, {"ask"}, {"lie"}, {"commit"}}[n%4])] = "gathered"
	}
	cmd, _ := p.start("--wait", "-j", "3")
	said, toReview := map[string][]string{}, slices.Clone(p.ids)
	say := func(id string, args ...string) bool {
		text := fmt.Sprint("Remark ", len(said[id]), ".")
		out, err := exec.Command("baton", slices.Concat([]string{"-C", p.Dir}, args, []string{text})...).CombinedOutput()
		if err == nil {
			said[id] = append(said[id], text)
		} else if !strings.Contains(string(out), "is held by") { // as when a check has failed since the lead looked
			t.Fatalf("baton %q: %s", args, out)
		}
		return err == nil
	}
	for len(toReview) > 0 {
		p.await("a finish", func() bool {
			id := toReview[rng.IntN(len(toReview))]
			switch status := cli[task](t, p.Repo, "show", id).Status; {
			case status == "blocked":
				p.script(id, "succeed")
				say(id, "reopen", id, "--note")
			case status == "done" && rng.IntN(3) > 0:
				say(id, "note", id)
			case status == "done" && say(id, "reopen", id, "--note"):
				p.script(id, "succeed")
				toReview = slices.DeleteFunc(toReview, func(other string) bool { return other == id })
				return true
			case len(said[id]) < 5:
				say(id, "note", id)
			}
			return false
		})
	}
	for _, id := range p.ids {
		p.await("the second finish of "+id, func() bool { return cli[task](t, p.Repo, "show", id).Status == "done" })
	}
	p.await("the last gathering", p.isCleared)
	_, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait()
	cli[struct{}](t, p.Repo, "land", "baton/run")
	for id, texts := range said {
		file := p.Git("show", "main:.tasks/"+id+".yaml")
		if lost := slices.DeleteFunc(texts, func(text string) bool { return strings.Contains(file, text) }); len(lost) > 0 || !strings.Contains(file, "status: done") {
			t.Errorf("%s lacks %q:\n%s", id, lost, file)
		}
	}
	written, _ := os.ReadFile(p.scripts + "/written")
	kept := strings.Fields(p.Git("grep", "-h", "", "main", "--", "*.txt"))
	for _, line := range strings.Fields(string(written)) {
		if !slices.Contains(kept, line) {
			t.Errorf("the line %s is lost", line)
		}
	}
}
