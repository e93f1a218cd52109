package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// planOf returns a repository with some independent tasks, and one check.
func (b *bench) planOf(tasks int, verify string) string {
	dir := b.newRepo()
	var list strings.Builder
	for i := range tasks {
		fmt.Fprintf(&list, "- [ ] Step number %d\n", i)
	}
	path := filepath.Join(b.dir, "plan.md")
	check(os.WriteFile(path, []byte(list.String()), 0o666))
	run(dir, "git", "commit", "-q", "--allow-empty", "-m", "Start")
	run(dir, b.baton, "import", path)
	run(dir, b.baton, "init", "--verify", verify)
	syncDisks()
	return dir
}

// timeRun times a run whose agents wait, write one file and finish.
func (b *bench) timeRun(tasks, workers int, wait, check string) float64 {
	dir := b.planOf(tasks, check)
	agent := wait + `echo done > "$BATON_TASK.txt"; "$0" done "$BATON_TASK"`
	ms := millis(func() { run(dir, b.baton, "run", "-j", fmt.Sprint(workers), "--", "sh", "-c", agent, b.baton) })
	if files := strings.Count(run(dir, "git", "ls-tree", "--name-only", "baton/run"), ".txt"); files != tasks {
		panic(fmt.Sprint("the run has gathered ", files, " of ", tasks))
	}
	return ms
}

// byHand does with git what a run does: for each task a worktree, a commit for its take, its finish and its code,
// a rebase, the check, a commit for the proof, a fast-forward, and clearing up.
const byHand = `set -e
git branch baton/run
for file in $(git ls-files '.tasks/*.yaml' | grep -v config); do
	id=$(basename "$file" .yaml) && place=$PWD.worktrees/$id
	git worktree add -q -b "task/$id" "$place" baton/run
	(
		cd "$place"
		step() { echo "# $1" >> "$file" && git add "$file" && git commit -q -m "$1"; }
		step take
		sh -c "echo done > $id.txt"
		step finish
		git add -A && git commit -q -m code
		git rebase -q baton/run
		bash -c true
		step proof
		git push -q . "HEAD:baton/run"
	)
	git worktree remove "$place"
	git branch -q -D "task/$id"
done`

func (b *bench) wholeRuns() {
	table("A run")
	const few, many, rounds = 20, 200, 3
	var ours, theirs []float64
	for range rounds {
		dir := b.planOf(few, "true")
		ours, theirs = append(ours, b.timeRun(few, 1, "", "true")), append(theirs, millis(func() { run(dir, "sh", "-c", byHand) }))
	}
	row("A task, with an agent that takes no time", median(ours)/few, "plain git", median(theirs)/few, 2)
	row("200 tasks", b.timeRun(many, 1, "", "true"), "20 tasks", median(ours), 12)
	dir := b.planOf(many, "true")
	row("200 tasks, with plain git", millis(func() { run(dir, "sh", "-c", byHand) }), "20 tasks", median(theirs), 0)
	row("40 tasks of 3 s and checks of 0.2 s, at `-j 4`", b.timeRun(40, 4, "sleep 3; ", "sleep 0.2"), "`-j 1`", b.timeRun(40, 1, "sleep 3; ", "sleep 0.2"), 1/3.3)
}
