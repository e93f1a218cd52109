package rewrite

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/session"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/neighbour"
	"baton/schema/phrase"
)

// ProposeRequest asks for the default branch's unpushed task commits to go to a branch of their own.
type ProposeRequest struct {
	// Branch is the new branch's name; "" makes one up.
	Branch string
	// DryRun reports what would be done, and changes nothing.
	DryRun bool
}

// Proposed is the result of a proposal. Its Branch is the one to push, and "" if there was nothing to propose.
type Proposed struct {
	answer.Outcome `json:"-"`
	// From is the default branch, and Remote the one that has its upstream.
	From   string `json:"from"`
	Remote string `json:"remote"`
	// Commits counts those that moved, and Tasks are the tasks and memories that they change.
	Commits int      `json:"commits"`
	Tasks   []string `json:"tasks"`
	// Landed counts the commits that were dropped, because all that they did has landed or is proposed already.
	Landed int `json:"landed,omitempty"`
	// Extended means that Branch is an earlier proposal, on which these commits build.
	Extended bool `json:"extended,omitempty"`
	// Rebuilt means that the proposal was made again on top of the upstream, without what has landed, and the push must be forced.
	Rebuilt bool `json:"rebuilt,omitempty"`
}

// Propose is the verb of that name, for a call that has begun.
func Propose(ctx context.Context, s *session.Session, v *view.View, req ProposeRequest) (Proposed, error) {
	p, err := planProposal(ctx, v, strings.TrimSpace(req.Branch))
	if err == nil && p.Effect == answer.Changed && !req.DryRun {
		err = p.carryOut(ctx, s)
	}
	if err != nil {
		return Proposed{}, answer.AsError(err)
	}
	return p.Proposed, nil
}

// proposing is one proposal being made.
type proposing struct {
	Proposed
	v               *view.View
	past            *history.History
	local, upstream neighbour.Tree
	fork            git.OID
	// onto is the commit that moved goes on top of, and was is where Branch stands now, if it exists.
	onto, was git.OID
	moved     []movedCommit
	// rebuilt is the tip of a proposal that is made again, and inherited counts its commits, with which moved begins.
	rebuilt   git.OID
	inherited int
	filed     []string
}

func planProposal(ctx context.Context, v *view.View, name string) (*proposing, error) {
	p := &proposing{v: v, past: v.Snap.History()}
	if p.local, p.upstream = v.Snap.Heads.Defaults(); p.local.Name == "" || p.upstream.Name == p.local.Name {
		return nil, answer.Errorf(answer.Invalid, "", "there is no default branch with an upstream to propose to; push or fetch it first")
	}
	p.From, p.Tasks, p.onto = p.local.Name, []string{}, p.upstream.Commit
	p.Remote, _, _ = strings.Cut(p.upstream.Name, "/")
	if root, err := p.checkoutOf(p.From); err != nil {
		return nil, err
	} else if root != "" && !v.Snap.OnDefault() {
		return nil, answer.Errorf(answer.Invalid, "", "%s is checked out in %s; run this there", p.From, root)
	}
	commits, err := p.past.Commits(ctx, p.local.Commit, p.upstream.Commit)
	if err != nil {
		return nil, err
	}
	span, err := p.past.Compare(ctx, p.upstream.Commit.String(), p.local.Commit.String())
	if err != nil {
		return nil, err
	}
	p.fork, _ = git.ParseOID(span.From) // Compare has read it
	if err := p.refuseCode(commits); err != nil {
		return nil, err
	}
	if p.moved, err = p.readCommits(p.local.Commit, p.fork); err != nil {
		return nil, err
	}
	if err := p.joinProposal(ctx, name); err != nil || len(p.moved) == 0 {
		return p, err
	}
	if err := p.nameBranch(ctx, name); err != nil {
		return nil, err
	}
	total := len(commits) + p.inherited
	p.Effect, p.Commits = answer.Changed, total
	if err := p.dropLanded(ctx); err != nil {
		return nil, err
	}
	p.Landed = total - p.Commits
	if p.Commits == 0 {
		p.Branch, p.Extended, p.Rebuilt = "", false, false
	}
	p.describeMoved()
	return p, nil
}

// describeMoved lists the tasks and memories that the commits change.
func (p *proposing) describeMoved() {
	for i, c := range p.moved {
		for key, change := range c.changes {
			if !cmp.Or(change.New, change.Old).HasRecord() {
				continue
			}
			p.Tasks = append(p.Tasks, key)
			if change.Old == nil {
				p.filed = append(p.filed, key)
			}
		}
		if own, _ := message.Parse(c.Message); own.Verb == "redact" && (i > 0 || p.Extended) {
			p.Warnings = append(p.Warnings, "the commits before the redaction may hold its text; run `baton tidy` on "+p.Branch+" before you push it")
		}
	}
	slices.Sort(p.Tasks)
	p.Tasks = slices.Compact(p.Tasks)
}

// checkoutOf is the worktree that has a branch checked out, or "".
func (p *proposing) checkoutOf(branch string) (string, error) {
	trees, err := p.v.Snap.Worktrees()
	for _, w := range trees {
		if w.Branch == branch {
			return w.Root, nil
		}
	}
	return "", err
}

func (p *proposing) refuseCode(commits []history.Commit) error {
	// A merge of the upstream brings code that is pushed, unless the two then differ in code.
	differs, _, err := p.past.Differ(p.fork, p.local.Commit)
	var code []string
	for _, c := range commits {
		if c.Code && (len(c.Parents) < 2 || differs) {
			code = append(code, phrase.Commit(c.ID.String())+" "+phrase.Clip(p.past.Secrets.From(message.FirstLine(c.Message)), 50))
		}
	}
	if err != nil || code == nil && !differs {
		return err
	}
	return answer.Errorf(answer.Conflict, "", "%s also has code that is not pushed, in %s. To move all of it to a new branch, and open one pull request for that: git switch -c NAME && git branch -f %s %s && baton land --pr",
		p.From, phrase.Some(code), phrase.ShellWord(p.From), phrase.ShellWord(p.upstream.Name))
}

// joinProposal takes an open proposal that is named, that the commits build on, or that has partly
// landed. Without that, a pull request for the same task would conflict.
func (p *proposing) joinProposal(ctx context.Context, name string) error {
	own := p.moved
	for _, open := range p.v.Snap.Heads.Proposals {
		if open.Landed {
			continue
		}
		shared := sharedWith(own, open)
		var joining []movedCommit
		if shared != nil || name == open.Branch {
			joining = own
		}
		stale, err := p.outdated(ctx, open, joining)
		root, rootErr := p.checkoutOf(open.Branch)
		if err = cmp.Or(err, rootErr); err != nil {
			return err
		}
		switch mends := stale != nil && name == "" && !p.Extended && root == ""; {
		case shared == nil && name != open.Branch && !mends:
			continue
		case p.Extended:
			return answer.Errorf(answer.Conflict, "", "these commits build on two open proposals, %s and %s; land one of them first", p.Branch, open.Branch)
		case name != "" && name != open.Branch:
			return answer.Errorf(answer.Conflict, "branch", "these commits build on %s, which the open proposal %s changes, so they must join it; leave the name out, or delete that branch", phrase.Some(shared), open.Branch)
		case root != "":
			return answer.Errorf(answer.Conflict, "", "these commits must join the open proposal %s, which is checked out in %s; switch to another branch there", open.Branch, root)
		case open.Diverged:
			return answer.Errorf(answer.Conflict, "", "the proposal %s and its copy on the host each have commits that the other lacks; switch to it, pull or push, and propose again", open.Branch)
		}
		p.Branch, p.onto, p.was, p.Extended = open.Branch, open.Tip, open.Local, true
		if stale != nil {
			p.onto, p.rebuilt, p.inherited, p.Rebuilt = p.upstream.Commit, open.Tip, len(stale), true
			p.moved = append(stale, own...)
		}
	}
	return nil
}

// nameBranch names a new branch, unless the commits join a proposal.
func (p *proposing) nameBranch(ctx context.Context, name string) error {
	if p.Extended {
		return nil
	}
	p.Branch = cmp.Or(name, "tasks-"+phrase.Commit(p.local.Commit.String()))
	if strings.HasPrefix(p.Branch, "-") || p.Branch == "HEAD" || runGit(ctx, p.past.Repo, "check-ref-format", "refs/heads/"+p.Branch) != nil {
		return answer.Errorf(answer.Invalid, "branch", "%q cannot be the name of a branch", phrase.Clip(p.Branch, 80))
	}
	// A try that was cut short may have left the branch.
	ref, err := p.past.Repo.Ref("refs/heads/" + p.Branch)
	if p.was = ref.Commit; p.was != "" && (p.was != p.local.Commit || p.Branch == p.From) {
		return answer.Errorf(answer.Conflict, "branch", "there is a branch %s already; choose another name", p.Branch)
	}
	return err
}

// carryOut sets the proposal's branch first, so that some branch has the changes at every moment.
func (p *proposing) carryOut(ctx context.Context, s *session.Session) error {
	ctx = context.WithoutCancel(ctx)
	why, err := "baton propose: all had landed", error(nil)
	if p.Branch != "" {
		why, err = "baton propose: moved to "+p.Branch, p.setBranch(ctx, s)
	}
	from := git.Head{Ref: "refs/heads/" + p.From, Commit: p.local.Commit}
	if err == nil && p.v.Snap.OnDefault() && from.Commit != p.fork {
		err = s.Move(ctx, from, p.fork, why)
	} else if err == nil && !p.v.Snap.OnDefault() {
		err = runGit(ctx, s.Repo(), "update-ref", "-m", why, from.Ref, p.upstream.Commit.String(), from.Commit.String())
	}
	if err != nil && !errors.Is(err, git.ErrUnsynced) {
		if ref, _ := p.past.Repo.Ref(from.Ref); p.Commit != "" && ref.Commit != p.fork {
			p.unsetBranch(ctx, s)
		}
		return err
	}
	if p.v.Snap.OnDefault() && p.fork != p.upstream.Commit {
		if err := runGit(ctx, s.Repo(), "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", p.upstream.Commit.String()); err != nil {
			p.Warnings = append(p.Warnings, p.From+" is still behind "+p.upstream.Name+": "+phrase.OneLine(err.Error()))
		}
	}
	return nil
}

// setBranch also records the tasks that were filed, so that `baton recover` finds them if the branch is deleted.
func (p *proposing) setBranch(ctx context.Context, s *session.Session) error {
	tip, err := p.build(ctx, s.Repo())
	if err == nil {
		err = runGit(ctx, s.Repo(), "update-ref", "-m", "baton propose", "refs/heads/"+p.Branch, tip.String(), p.was.String())
	}
	if err != nil {
		return err
	}
	p.Commit = tip.String()
	repo, section := s.Repo(), "branch."+p.Branch+"."
	if err := cmp.Or(repo.SetConfig(ctx, section+neighbour.ProposedKey, p.Commit), repo.SetConfig(ctx, section+neighbour.ProposalKey, "true")); err != nil {
		return err
	}
	return s.Live.Branches.Update(func(b *live.Branches) error {
		b.Commit(live.Branch{Name: p.Branch, Commit: p.Commit}, p.filed, p.v.Snap.StillHas)
		return nil
	})
}

// unsetBranch takes setBranch back. At worst a spare branch stays.
func (p *proposing) unsetBranch(ctx context.Context, s *session.Session) {
	if p.was == "" {
		_ = runGit(ctx, s.Repo(), "branch", "--quiet", "-D", "--", p.Branch)
	} else {
		_ = runGit(ctx, s.Repo(), "update-ref", "refs/heads/"+p.Branch, p.was.String(), p.Commit)
	}
}

func runGit(ctx context.Context, repo *git.Repo, args ...string) error {
	_, err := repo.Run(ctx, git.Command{Args: args})
	return err
}
