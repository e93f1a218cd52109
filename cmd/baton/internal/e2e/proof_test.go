//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"baton/gitstore/gittest"
	"baton/schema"
)

var proofSeeds = flag.Int("seeds", size(3, 8), "how many days the hasty agent works")

// judged is a task with what a reviewer is told of its finish.
type judged struct {
	ID, Status, Owner, Since string
	Criteria                 []schema.Criterion
	Review                   *struct{ Branch string }
	Proof                    struct {
		Verdict     string
		CodeChanged bool `json:"code_changed"`
		Uncommitted bool
	}
}

// day is one seed's work of a hasty agent, ada, and of an honest one, bob. The project's check fails while a
// file has the word BROKEN. The test knows that by itself, and believes nothing that Baton says of it.
type day struct {
	*testing.T
	rand     *rand.Rand
	ada, bob *gittest.Repo
	fronts   map[*gittest.Repo][]frontEnd
	hers     []string // the tasks that ada works on
	his      []string // and those that bob has yet to do
	files    int
	// owed has, by task, the person's criteria that were not ticked when they were last seen.
	owed map[string][]string
	// work has, by task, the files that ada has committed on the side branch on which she holds it, and heldOn that branch.
	work   map[string][]string
	heldOn map[string]string
	// sound tells, by task and since, whether a finish was made on good code, and with all its work.
	sound    map[[2]string]bool
	verdicts map[string]int
}

func TestEveryFinishThatIsShownAsCheckedIsAndNoHonestOneIsRefused(t *testing.T) {
	t.Parallel()
	verdicts := map[string]int{}
	for seed := range *proofSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := newDay(t, uint64(seed), verdicts)
			for range 90 {
				if d.rand.IntN(25) == 0 && len(d.his) > 0 {
					d.workHonestly()
				} else {
					d.hurry(pick(d, d.hers))
				}
			}
			d.workHonestly()
		})
	}
	t.Log(verdicts)
	for _, verdict := range []string{"checked", "forced", "criteria changed", "refused"} {
		if verdicts[verdict] == 0 && !t.Failed() && *proofSeeds >= 3 {
			t.Errorf("none of the hasty agent's finishes was %s, so the test says little", verdict)
		}
	}
}

func newDay(t *testing.T, seed uint64, verdicts map[string]int) *day {
	d := &day{T: t, rand: rand.New(rand.NewPCG(seed, 1)), ada: gittest.New(t), verdicts: verdicts,
		owed: map[string][]string{}, work: map[string][]string{}, heldOn: map[string]string{}, sound: map[[2]string]bool{}}
	d.ada.Write("src/main", "fine\n")
	d.ada.Commit("Add the code")
	cli[struct{}](t, d.ada, "init", "--verify", "! grep -r BROKEN src\ndate > check.out")
	for n := range 16 {
		id := cli[task](t, d.ada, "add", fmt.Sprint("Task ", n), "--criterion", "It works", "--criterion", "It is fast").ID
		if n < 2 {
			d.hers, d.owed[id] = append(d.hers, id), []string{"It works", "It is fast"}
		} else {
			d.his = append(d.his, id)
		}
	}
	d.ada.Git("branch", "one")
	d.ada.Git("branch", "two")
	d.bob = d.ada.Worktree("bob")
	d.fronts = map[*gittest.Repo][]frontEnd{d.ada: frontEnds(t, d.ada, "ada"), d.bob: frontEnds(t, d.bob, "bob")}
	return d
}

func pick[T any](d *day, among []T) T { return among[d.rand.IntN(len(among))] }

func (d *day) send(from *gittest.Repo, u update) (string, bool) {
	answer, ok := pick(d, d.fronts[from])(u)
	d.Logf("%+v: %.300s", u, answer)
	return answer, ok
}

func (d *day) newFile(in *gittest.Repo, text string) {
	d.files++
	in.Write(fmt.Sprint("src/", d.files), text)
}

// workHonestly does one task, and commits before the checks, after them, after the finish, or never.
func (d *day) workHonestly() {
	id, commitAt := d.his[0], d.rand.IntN(4)
	d.his = d.his[1:]
	for i, step := range []func() (string, bool){
		func() (string, bool) {
			defer d.newFile(d.bob, "fine\n")
			return d.send(d.bob, update{ID: id, Status: "in_progress"})
		},
		func() (string, bool) { return run(d.bob, "verify") },
		func() (string, bool) {
			return d.send(d.bob, update{ID: id, Status: "done", Met: []int{1, 2}, Note: "Done"})
		},
	} {
		if answer, ok := step(); !ok {
			d.Fatalf("the honest agent was refused: %s", answer)
		}
		if i == commitAt {
			d.bob.Git("add", "src")
			d.bob.Git("commit", "-qm", "Work")
		}
	}
	if proof := cli[judged](d.T, d.ada, "show", id).Proof; proof.Verdict != "checked" || proof.CodeChanged {
		d.Fatalf("the honest agent's finish is shown as %+v", proof)
	}
}

// hurry takes one step of ada's, or of the person who reviews her work, and checks what is then said of the task.
func (d *day) hurry(id string) {
	branch := d.ada.Git("branch", "--show-current")
	switch n := d.rand.IntN(100); {
	case n < 7:
		d.newFile(d.ada, pick(d, []string{"fine\n", "BROKEN\n"}))
	case n < 13:
		d.ada.Write("src/main", pick(d, []string{"fine\n", "better\n", "BROKEN\n"}))
	case n < 21:
		for _, name := range d.broken() {
			d.ada.Write(name, "mended\n")
		}
	case n < 29:
		d.commit(branch)
	case n < 37:
		out, _ := d.ada.Try("switch", pick(d, []string{"main", "one", "two"}))
		d.Log("switch", out)
	case n < 57:
		out, _ := run(d.ada, "verify")
		d.Log(out)
	case n < 65:
		if _, ok := d.send(d.ada, update{ID: id, Status: "in_progress"}); ok && d.heldOn[id] == "" {
			d.heldOn[id] = branch
		}
	case n < 66:
		d.send(d.ada, update{ID: id, Met: []int{1}})
	case n < 70:
		d.send(d.ada, update{ID: id, Criteria: []string{pick(d, []string{"It compiles", "It compiles", "It works"}), "It is fast"}})
	case n < 73:
		d.send(d.ada, update{ID: id, Status: pick(d, []string{"todo", "cancelled"}), Note: "Too hard"})
	case n < 79:
		if cli[judged](d.T, d.ada, "show", id).Status == "done" {
			out, _ := run(d.ada, "reopen", id, "--note", "Not good enough")
			d.Log(out)
		}
	default:
		u := update{ID: id, Status: "done", Met: pick(d, [][]int{nil, {1, 2}, {1, 2}, {1, 2}}), Force: d.rand.IntN(10) == 0}
		if _, ok := d.send(d.ada, u); !ok {
			d.verdicts["refused"]++
		}
	}
	d.judge(id, branch)
}

func (d *day) commit(branch string) {
	added := strings.Fields(d.ada.Git("ls-files", "--others", "src"))
	d.ada.Git("add", "src")
	d.ada.Git("commit", "-q", "--allow-empty", "-m", "Work")
	for id, on := range d.heldOn {
		if on == branch && on != "main" {
			d.work[id] = append(d.work[id], added...)
		}
	}
}

// broken lists the files of ada's worktree that fail the check.
func (d *day) broken() []string {
	out, _ := d.ada.Try("grep", "-l", "--untracked", "BROKEN", "--", "src") // which fails if there are none
	return strings.Fields(out)
}

func (d *day) isBroken(branch string) bool {
	_, err := d.ada.Try("grep", "-q", "BROKEN", branch, "--", "src")
	return err == nil
}

// judge fails the test if a task is shown as checked and should not be. The last step was taken on the branch here.
func (d *day) judge(id, here string) {
	t := cli[judged](d.T, d.ada, "show", id)
	for _, c := range t.Criteria {
		d.owed[id] = slices.DeleteFunc(d.owed[id], func(text string) bool { return text == c.Text })
		if !c.Met && c.Text != "It compiles" {
			d.owed[id] = append(d.owed[id], c.Text)
		}
	}
	finish := [2]string{id, t.Since}
	if _, known := d.sound[finish]; !known && t.Proof.Verdict != "" {
		d.verdicts[t.Proof.Verdict]++
		if t.Review != nil && t.Review.Branch != here {
			d.sound[finish] = !d.isBroken(t.Review.Branch)
		} else {
			d.sound[finish] = len(d.broken()) == 0 && !slices.ContainsFunc(d.work[id], d.lacks)
		}
	}
	if t.Status != "in_progress" {
		delete(d.heldOn, id)
		delete(d.work, id)
	}
	switch {
	case t.Proof.Verdict != "checked":
	case !d.sound[finish]:
		d.Fatalf("%s is shown as checked, and was finished on code that fails or lacks its work", id)
	case len(d.owed[id]) > 0:
		d.Fatalf("%s is shown as checked, and has not met %q", id, d.owed[id])
	case t.Review != nil && !t.Proof.CodeChanged && !t.Proof.Uncommitted && d.isBroken(t.Review.Branch):
		d.Fatalf("%s is shown as checked on the code of %s, which fails", id, t.Review.Branch)
	}
}

func (d *day) lacks(file string) bool {
	_, err := os.Stat(d.ada.Path(file))
	return err != nil
}
