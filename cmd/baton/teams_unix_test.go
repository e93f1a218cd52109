//go:build unix

package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"baton/gitstore/gittest"
)

// strictTeam goes from init to a merged pull request, with every commit made by Baton.
const strictTeam = `baton init --signoff
key=$(baton add "Rotate the signing key" --priority high)
baton add "Retire the old key" --depends-on "$key"
baton propose plan
git push -u origin plan
gh pr merge
git pull --ff-only
git branch -D plan

baton run --max-tasks 1 -- sh -c 'echo // changed >>auth.go; baton done "$BATON_TASK"'
git push -u origin baton/run
gh pr merge
git pull --ff-only
`

// strictHost takes no push to main, and no commit that lacks a conventional subject or its author's sign-off.
const strictHost = `#!/bin/sh
while read -r old new ref; do
	test "$ref" != refs/heads/main || exit 1
	for commit in $(git rev-list --no-merges "$new" --not --all); do
		git show -s --format=%s "$commit" | grep -Eq '^(feat|chore)(\(.+\))?: [a-z].*[^.]$' || exit 1
		git show -s --format=%B "$commit" | grep -Fqx "$(git show -s --format='Signed-off-by: %an <%ae>' "$commit")" || exit 1
	done
done
`

// gh stands in for the host's client: it squashes the branch that was pushed last, with no merge driver.
const gh = `gh() {
	test "$2" = merge || return 0
	branch=$(git -C "$HOST" for-each-ref --format='%(refname)' --no-merged main refs/heads)
	git -C "$HOST" merge -q --squash "$branch"
	git -C "$HOST" commit -qm "Squash $branch"
	git -C "$HOST" update-ref -d "$branch"
}
`

func TestATeamGetsFromInitToAMergedPullRequest(t *testing.T) {
	t.Parallel()
	host := gittest.New(t)
	host.Write("commitlint.config.js", "export default {}\n")
	host.Write("auth.go", "package auth\n")
	host.Commit("Lint")
	host.Write(".git/hooks/pre-receive", strictHost)
	if err := os.Chmod(host.Path(".git/hooks/pre-receive"), 0o777); err != nil {
		t.Fatal(err)
	}
	clone := host.Clone()
	t.Logf("%s", runShell(t, clone.Dir, "HOST='"+host.Dir+"'\n"+gh+strictTeam))

	if got := string(runShell(t, clone.Dir, "baton list --all")); !regexp.MustCompile(`\A\w+\tdone\thigh\tRotate.*\n\w+\topen\t.*\tRetire.*\n\z`).MatchString(got) {
		t.Errorf("the board is:\n%s", got)
	}
	if clone.Head() != host.Head() || !strings.Contains(host.Read("auth.go"), "changed") {
		t.Error("the work has not landed")
	}
	clone.Check()
}
