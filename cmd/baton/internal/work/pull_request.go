package work

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"baton/gitstore/board"
	"baton/schema/phrase"
)

// attended runs a program that talks to the host. Unlike others it keeps the terminal, so that it can ask for a password.
func (c *Clone) attended(ctx context.Context, stdin, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = c.git.dir, environ(c.git.dir), strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", cmp.Or(ctx.Err(), fmt.Errorf("%s %s failed: %s", program, args[0], cmp.Or(strings.TrimSpace(stderr.String()), err.Error())))
	}
	return strings.TrimSpace(string(out)), nil
}

// nameOnRemote is the name under which a branch can be pushed without force. That is the one it was last pushed
// under, or else its own, unless the remote has another branch of that name: a teammate's, or one that has landed.
func (c *Clone) nameOnRemote(ctx context.Context, site board.Site, res Landed) (string, error) {
	tip, name := site.Tip(res.Branch), res.Branch
	if last, _ := c.git.run("config", "branch."+res.Branch+".merge"); strings.HasPrefix(last, heads+res.Branch+"-") { // which fails if it has none
		name = strings.TrimPrefix(last, heads)
	}
	for n := 2; ; name, n = fmt.Sprint(res.Branch, "-", n), n+1 {
		theirs := remoteOf(site) + "/" + name
		if site.Tip(theirs) == "" || c.git.contains(tip, site.Tip(theirs)) {
			return name, nil
		}
		landing, err := c.Board.Landing(ctx, c.Call, theirs, res.base.Commit)
		if err != nil {
			return "", err
		}
		isOurs := slices.ContainsFunc(landing.Tasks, func(t board.Item) bool {
			return !isLanded(t) && slices.ContainsFunc(res.Tasks, func(own board.Item) bool { return own.ID == t.ID })
		})
		if isOurs || len(landing.Tasks) == 0 {
			return "", refusal(board.Conflict, "%s has commits that %s lacks, and a push is never forced; run `git merge %s` on that branch first", theirs, res.Branch, phrase.ShellWord(theirs))
		}
	}
}

// push gives the remote the commit that was checked.
func (c *Clone) push(ctx context.Context, res Landed) error {
	if _, err := c.attended(ctx, "", "git", "push", "--quiet", "--", res.Pushed, res.Commit+":"+heads+res.PushedAs); err != nil {
		return fmt.Errorf("the checks have passed, but %s was not pushed: %w", res.Branch, err)
	}
	_, _ = c.git.run("branch", "--quiet", "--set-upstream-to="+res.Pushed+"/"+res.PushedAs, "--", res.Branch) // a clone need not track every branch
	return nil
}

// ErrNoGh says that GitHub's command is not installed.
var ErrNoGh = errors.New("gh is not on the PATH")

// PullRequest is one that is open for a branch.
type PullRequest struct {
	URL string `json:"url"`
	// Updated means that it was open before.
	Updated  bool     `json:"updated,omitempty"`
	Warnings []string `json:"-"`
}

// OpenPullRequest opens one for a branch that has been pushed, or gives the open one a new body.
func (c *Clone) OpenPullRequest(ctx context.Context, res Landed, body string) (pr PullRequest, err error) {
	if _, err := exec.LookPath("gh"); err != nil {
		return pr, ErrNoGh
	}
	closes, warnings := c.closingLines(ctx, res.Tasks)
	body, pr.Warnings = body+closes, warnings
	out, err := c.attended(ctx, "", "gh", "pr", "list", "--head="+res.PushedAs, "--state=open", "--json=url,isCrossRepository")
	if err != nil {
		return pr, err
	}
	var open []struct {
		URL               string
		IsCrossRepository bool
	}
	if err := json.Unmarshal([]byte(cmp.Or(out, "[]")), &open); err != nil {
		return pr, fmt.Errorf("the answer of gh pr list cannot be read: %w", err)
	}
	for _, other := range open {
		if !other.IsCrossRepository { // which would be a stranger's branch of the same name
			pr.URL, pr.Updated = other.URL, true
			_, err = c.attended(ctx, body, "gh", "pr", "edit", pr.URL, "--body-file", "-")
			return pr, err
		}
	}
	title, err := c.titleOf(ctx, res)
	if err != nil {
		return pr, err
	}
	pr.URL, err = c.attended(ctx, body, "gh", "pr", "create", "--head="+res.PushedAs, "--base="+res.Into, "--title="+title, "--body-file", "-")
	return pr, err
}

// titleOf is worded as a commit's subject, which it becomes in a squash merge.
func (c *Clone) titleOf(ctx context.Context, res Landed) (string, error) {
	if len(res.Tasks) == 0 {
		return res.Branch, nil
	}
	message, err := c.Board.CodeMessage(ctx, c.Call, res.Tasks[0].Task)
	title, _, _ := strings.Cut(message, "\n")
	if more := len(res.Tasks) - 1; more > 0 {
		title += ", and " + phrase.Plural(more, "more task")
	}
	return title, err
}

// closingLines has a line for each finished task that was imported from one of this repository's issues. A task
// keeps only the number of its issue, so one is passed over if the issue with that number has another title.
func (c *Clone) closingLines(ctx context.Context, tasks []board.Item) (lines string, warnings []string) {
	imported := regexp.MustCompile(`^github:(\d+)$`)
	for _, t := range tasks {
		source := imported.FindStringSubmatch(t.Source)
		if source == nil || !t.Achieved() {
			continue
		}
		var issue struct{ Title string }
		out, err := c.attended(ctx, "", "gh", "issue", "view", source[1], "--json=title")
		if err == nil && json.Unmarshal([]byte(out), &issue) == nil && issue.Title != "" && phrase.OneLine(issue.Title) != phrase.OneLine(t.Title) {
			warnings = append(warnings, fmt.Sprintf("the pull request does not close #%s, whose title is not that of %s; if they are the same, add \"Closes #%[1]s\" yourself", source[1], t.ID))
			continue
		}
		lines += "\nCloses #" + source[1]
	}
	if lines != "" {
		lines += "\n"
	}
	return lines, warnings
}
