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

// asPerson is how an agent's script gives a command for a person in the main checkout, and so at a chosen moment.
func (p *scriptedPlan) asPerson(command string) string {
	return `env -i PATH="$PATH" baton -C ` + p.Dir + " " + command
}

func (p *scriptedPlan) has(id, status string) func() bool {
	return func() bool { return cli[task](p.t, p.Repo, "show", id).Status == status }
}

func TestAWaitingRunTakesUpAnswersAndNewTasks(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	asks := p.add([]string{"ask"})
	cmd, _ := p.start("--wait")
	p.await("the question", p.has(asks, "blocked"))
	p.script(asks, "succeed")
	p.fate[asks] = "gathered"
	cli[task](t, p.Repo, "reopen", asks, "--note", "This way")
	p.script("later", "succeed")
	p.Write(".tasks/later.yaml", "title: Later\ncriteria: [It works]\ndepends_on: ["+asks+"]\n")
	p.Git("add", ".tasks")
	p.Git("commit", "-qm", "File one more")
	p.ids, p.fate["later"] = append(p.ids, "later"), "gathered"
	p.await("the new task", func() bool { return p.has("later", "done")() && p.isCleared() })
	_, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait()
	p.verify()
}

func TestAReplyThatComesBeforeTheRunHasLetGoCostsNoAttempt(t *testing.T) {
	const ask, finish = `baton block $BATON_TASK "Which way?"`, `baton done $BATON_TASK --met 1`
	const reply = `test -z "$SCRIPTS" || bash "$SCRIPTS/reply"` // the last landing runs the checks too
	for name, c := range map[string]struct{ act, check string }{
		"an answer while the agent ends":       {act: ask + "; " + reply},
		"freed while the agent works":          {act: reply},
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
			p.script("reply", `if rm "$SCRIPTS/due" 2>/dev/null; then `+p.asPerson("reopen "+id+` --force --note "This way"`)+"; fi")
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

func TestAPersonsStopStandsAgainstAnAgentThatInsists(t *testing.T) {
	for stop, said := range map[string]string{"block $BATON_TASK Stop --force": "Stop", "cancel $BATON_TASK --force": "it has been cancelled"} {
		t.Run(said, func(t *testing.T) {
			t.Parallel()
			p := newScriptedPlan(t)
			id := p.add([]string{"act"}) // which then hangs until the run stops it
			p.script(id+".act", p.asPerson(stop)+`
				for try in 1 2; do baton reopen $BATON_TASK; baton start $BATON_TASK --force; baton done $BATON_TASK --met 1; done`)
			if out := p.runs(4, "--attempts", "1"); !strings.Contains(out, "Step 0: "+said) || strings.Contains(out, "gathered") || p.processes() != nil {
				t.Errorf("%q are running, after:\n%s", p.processes(), out)
			}
		})
	}
}

func TestAnAgentMayFinishWhatItHasBlockedItself(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	p.script(p.add([]string{"own"})+".act", `baton block $BATON_TASK "Which way?"; baton done $BATON_TASK --met 1`)
	p.runs(0)
	p.verify()
}

func TestATaskThatKeepsComingBackIsBlocked(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	id := p.add([]string{"own"})
	p.script(id+".act", `baton add "Write the tests" --parent $BATON_TASK --criterion "They pass"`)
	if said := p.runs(4); strings.Count(said, "Step 0: attempt") != 5 || !strings.Contains(said, "going round in circles") {
		t.Errorf("the run said: %s", said)
	}
	p.script(id, "succeed")
	cli[task](t, p.Repo, "reopen", id, "--note", "Those are enough")
	p.runs(0)
}

func TestACheckThatIsAddedDuringARunFindsItsScript(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	id := p.add([]string{"own"})
	p.script(id+".act", "(cd "+p.Dir+"; echo true > lint.sh; git add lint.sh; git commit -qm Lint)\n"+
		p.asPerson(`init --verify "sh lint.sh"`)+"; baton done $BATON_TASK --met 1")
	p.runs(0, "--attempts", "1")
	p.verify()
}

func TestWhatAPersonSaysOfATaskThatAnAgentHasFiledGoesWithTheGatheredWork(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	first := p.add([]string{"own"})
	p.script(first+".act", `baton add "Follow up" > "$SCRIPTS/filed"; baton done $BATON_TASK --met 1`)
	p.add([]string{"ask"}, first) // whose branch stays, with a copy of the new task
	p.runs(4, "--max-tasks", "2")
	filed := p.filed()
	p.refuses("cancel it instead", "rm", filed)
	cli[task](t, p.Repo, "cancel", filed)
	cli[struct{}](t, p.Repo, "land", "baton/run")
	p.wantCancelledOnMain(filed)
}

func TestCancellingAFiledTaskThatIsBeingWorkedOnLandsWithItsFile(t *testing.T) {
	const hangs = `echo $filed > "$SCRIPTS/filed"; echo hang > "$SCRIPTS/$filed"; echo succeed > "$SCRIPTS/$BATON_TASK"`
	for name, act := range map[string]string{
		"after its filer was gathered": `filed=$(baton add "Follow up"); ` + hangs + "; baton done $BATON_TASK --met 1",
		"while its filer waits for it": `filed=$(baton add "A part" --parent $BATON_TASK); ` + hangs,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newScriptedPlan(t)
			p.script(p.add([]string{"own"})+".act", act)
			cmd, _ := p.start()
			p.awaitHang()
			filed := p.filed()
			cli[task](t, p.Repo, "cancel", filed, "--force")
			_ = cmd.Wait()
			cli[struct{}](t, p.Repo, "land", "baton/run")
			p.wantCancelledOnMain(filed)
		})
	}
}

func TestAWaitingRunGoesOnOnceAPersonHasMendedWhatItWaitedFor(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	deleted, byHand := p.add([]string{"own"}), p.add([]string{"ask"})
	p.fate[byHand] = "gathered"
	p.script(deleted+".act", "baton done $BATON_TASK --met 1; "+p.asPerson("rm $BATON_TASK"))
	cmd, out := p.start("--wait")
	hasSaid := func(text string) func() bool { return func() bool { return strings.Contains(out.String(), text) } }
	p.await("the question", hasSaid("Which way?"))
	p.await("the deletion", hasSaid("it has been deleted"))
	p.typeIn(byHand, byHand+".md")
	there := new(*p.Repo)
	there.Dir = p.worktree(byHand)
	cli[struct{}](t, there, "verify")
	cli[task](t, there, "done", byHand, "--met", "1")
	p.await("the refusal", hasSaid("commit that first"))
	there.Git("add", byHand+".md")
	there.Git("commit", "-qm", "Finish by hand")
	cli[struct{}](t, p.Repo, "restore", deleted)
	p.await("the gathering", p.isCleared)
	_, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait()
	p.verify()
}

// The lead looks at one task after another as fast as it can, and so meets the run at every step.
func TestARunLosesNothingThatALeadSaysMeanwhile(t *testing.T) {
	t.Parallel()
	rng, p := rand.New(rand.NewPCG(*runSeed, 0)), newScriptedPlan(t)
	for n := range size(6, 20) {
		p.add([][]string{nil, {"ask"}, {"lie"}, {"commit"}}[n%4])
	}
	cmd, _ := p.start("--wait", "-j", "3", "--attempts", "9") // a remark can cost a scripted agent one
	said, toReview := map[string][]string{}, slices.Clone(p.ids)
	say := func(id string, args ...string) bool {
		text := fmt.Sprint("Remark ", len(said[id]), ".")
		out, err := exec.Command("baton", slices.Concat([]string{"-C", p.Dir, "--json"}, args, []string{text})...).CombinedOutput()
		if err == nil {
			said[id] = append(said[id], text)
		} else if !strings.Contains(string(out), `"code":"held"`) && !strings.Contains(string(out), `"code":"busy"`) { // as after a failed check, and during a slow rebase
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
		p.await("the second finish of "+id, p.has(id, "done"))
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
	p.wantAllWrittenIn(p.Git("grep", "-h", "", "main", "--", "*.txt"))
}
