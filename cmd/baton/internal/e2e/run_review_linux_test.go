package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// These tests turn down some of what a run has gathered, and then try to land the rest.

// refuses wants a command to be refused with some words.
func (p *scriptedPlan) refuses(why string, args ...string) {
	p.t.Helper()
	if out, err := exec.Command("baton", append([]string{"-C", p.Dir}, args...)...).CombinedOutput(); err == nil || !strings.Contains(string(out), why) {
		p.t.Errorf("baton %q should be refused with %q, and said: %s", args, why, out)
	}
}

func (p *scriptedPlan) refusesToLand(why string) {
	p.t.Helper()
	p.refuses(why, "land", "baton/run")
}

func TestGatheredCodeThatWasTurnedDownDoesNotLandWhateverBecomesOfItsTask(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	id := p.add(nil)
	p.runs(0)
	cli[task](t, p.Repo, "cancel", id)
	p.runs(3) // which merges the cancellation, so that the branch no longer shows a finish
	p.refusesToLand("has been given up")
	cli[task](t, p.Repo, "block", id, "Do not ship")
	p.refusesToLand("whose code would land, is blocked")
	cli[task](t, p.Repo, "reopen", id, "--note", "Do it again")
	p.refusesToLand("whose code would land, is not finished")
	p.runs(0)
	cli[struct{}](t, p.Repo, "land", "baton/run")
}

func TestAFinishDoesNotLandOverATeammatesStop(t *testing.T) {
	for _, stop := range []string{"cancel $BATON_TASK", "block $BATON_TASK Stop"} {
		t.Run(stop[:5], func(t *testing.T) {
			t.Parallel()
			p := newScriptedPlan(t)
			id := p.add([]string{"own"})
			teammate := *p
			teammate.Repo = p.Clone()
			teammate.Git("config", "user.name", "Teammate")
			p.script(id+".act", teammate.asPerson(stop)+"; baton done $BATON_TASK --met 1")
			p.runs(0)
			p.Git("pull", "-q", "--ff-only", teammate.Dir, "main")
			p.refusesToLand("someone has blocked or cancelled it on main")
			cli[struct{}](t, p.Repo, "land", "baton/run", "--force")
		})
	}
}

// onTheRunsBranch does something while the main checkout is there.
func (p *scriptedPlan) onTheRunsBranch(do func()) {
	p.Git("switch", "-q", "baton/run")
	do()
	p.Git("switch", "-q", "main")
}

func (p *scriptedPlan) revertCodeOf(id string) {
	p.onTheRunsBranch(func() { p.Git("revert", "--no-edit", p.Git("rev-list", "-1", "HEAD", "--", id+".txt")) })
}

func TestAPersonMayFinishAgainWhatTheyHaveCancelled(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	id := p.add(nil)
	p.runs(0)
	cli[task](t, p.Repo, "cancel", id)
	p.onTheRunsBranch(func() {
		cli[struct{}](t, p.Repo, "verify")
		cli[task](t, p.Repo, "done", id, "--met", "1")
	})
	cli[struct{}](t, p.Repo, "land", "baton/run")
}

func TestAFinishWhoseCodeIsRevertedDoesNotLand(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	id := p.add(nil)
	p.runs(0)
	p.revertCodeOf(id)
	p.refusesToLand("its code has been reverted")
	p.revertCodeOf(id) // which brings it back
	cli[struct{}](t, p.Repo, "land", "baton/run")
}

func TestAFinishDoesNotLandWithoutItsCancellation(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	id := p.add(nil)
	p.runs(0)
	p.Git("switch", "-qc", "review", "baton/run")
	cli[task](t, p.Repo, "cancel", id)
	p.revertCodeOf(id)
	p.refusesToLand("has been cancelled on review")
	p.onTheRunsBranch(func() { p.Git("merge", "-q", "--no-edit", "review") })
	cli[struct{}](t, p.Repo, "land", "baton/run")
	p.wantCancelledOnMain(id)
}

func (p *scriptedPlan) wantCancelledOnMain(id string) {
	p.t.Helper()
	if file := p.Git("show", "main:.tasks/"+id+".yaml"); !strings.Contains(file, "cancelled") {
		p.t.Errorf("main has:\n%s", file)
	}
}

// filed is the id that an agent's script has saved.
func (p *scriptedPlan) filed() string {
	printed, _ := os.ReadFile(p.scripts + "/filed")
	return strings.TrimSpace(string(printed))
}

func TestAFiledTaskIsCancelledWhereItWasGathered(t *testing.T) {
	t.Parallel()
	p := newScriptedPlan(t)
	p.script(p.add([]string{"own"})+".act", `baton add "Follow up" --criterion "It works" > "$SCRIPTS/filed"; baton block $BATON_TASK "Which way?"`)
	p.runs(4)
	cli[task](t, p.Repo, "cancel", p.filed())
	p.revertCodeOf(p.filed())
	cli[struct{}](t, p.Repo, "land", "baton/run")
	p.wantCancelledOnMain(p.filed())
}

func TestWhatWasTakenOutOfSquashedWorkDoesNotComeBackWithAnOlderBranch(t *testing.T) {
	for name, act := range map[string]string{"a clean merge": "", "a conflict": "echo agent > both"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newScriptedPlan(t)
			first := p.add(nil)
			second := p.add([]string{"own"}, first)
			p.script(second+".act", act+"\n"+`baton block $BATON_TASK "Which way?"`)
			p.runs(4)
			p.Git("merge", "-q", "--squash", "baton/run")
			p.Git("commit", "-qm", "The run's work")
			p.Git("rm", "-q", first+".txt")
			p.Write("both", "person\n")
			p.Git("add", "both")
			p.Git("commit", "-qm", "Take that out again")
			p.script(second+".act", "echo merged > both; baton done $BATON_TASK --met 1")
			cli[task](t, p.Repo, "reopen", second, "--note", "This way")
			p.runs(0, "--attempts", "1")
			if files := p.Git("diff", "--name-only", "main", "baton/run", "--", "*.txt"); files != second+".txt" {
				t.Errorf("these files were gathered:\n%s", files)
			}
			cli[struct{}](t, p.Repo, "land", "baton/run")
		})
	}
}
