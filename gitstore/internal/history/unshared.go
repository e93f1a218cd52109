package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"baton/gitstore/internal/git"
)

// Unshared lists, oldest first, the commits of a branch since its last merge that
// were made in this clone, and that no other ref, worktree or remote has.
func (h *History) Unshared(ctx context.Context, head git.Head) ([]Commit, error) {
	others, err := h.othersThan(ctx, head)
	if err != nil {
		return nil, err
	}
	// Those before the last merge would only be read in vain.
	if merge, err := h.git(ctx, "rev-list", "--first-parent", "--merges", "--max-count=1", head.Commit.String(), "--"); err != nil {
		return nil, err
	} else if id, err := git.ParseOID(merge); err == nil {
		others = append(others, id)
	}
	commits, err := h.Commits(ctx, head.Commit, others...)
	arrived := h.arrivals(ctx, head.Ref)
	if i := slices.IndexFunc(commits, func(c Commit) bool { return arrived[c.ID] }); i >= 0 {
		commits = commits[:i]
	}
	slices.Reverse(commits)
	return commits, err
}

// othersThan lists the commits that every other ref and worktree is at. It leaves out the stash, which applies
// to any commit, and Baton's own refs, which only keep commits from being pruned.
func (h *History) othersThan(ctx context.Context, head git.Head) ([]git.OID, error) {
	others, err := h.untrackedPushes(ctx, head.Ref)
	refs, refsErr := h.Repo.Refs("refs/")
	trees, treesErr := h.Repo.Worktrees()
	for _, ref := range refs {
		if cmp.Or(ref.Target, ref.Name) != head.Ref && ref.Name != "refs/stash" && !strings.HasPrefix(ref.Name, "refs/baton/") {
			others = append(others, ref.Commit)
		}
	}
	for _, w := range trees {
		if w.GitDir != h.Repo.GitDir && w.Head.Commit != "" {
			others = append(others, w.Head.Commit)
		}
	}
	fetched, _ := os.ReadFile(filepath.Join(h.Repo.GitDir, "FETCH_HEAD")) // there is none before the first fetch
	for line := range strings.Lines(string(fetched)) {
		hex, _, _ := strings.Cut(line, "\t")
		id, _ := git.ParseOID(hex)
		if _, err := h.Repo.ReadCommit(id); err == nil {
			others = append(others, id)
		}
	}
	return others, cmp.Or(err, refsErr, treesErr)
}

// arrivals returns the commits that came from elsewhere, such as those of a fetched pull request, even if no
// ref says so any more. The reflogs show the branch or HEAD being moved to them, and do not show them being
// made.
func (h *History) arrivals(ctx context.Context, ref string) map[git.OID]bool {
	onlyMoves := regexp.MustCompile(`(?i)^(fetch|clone|branch: |checkout: |reset: )|^(pull|merge|rebase|cherry-pick).*(\((start|abort)\): |\(finish\): returning|: fast-forward$)`)
	arrived, made := map[git.OID]bool{}, map[git.OID]bool{}
	for _, m := range slices.Concat(h.Repo.Reflog(ctx, ref, reflogSize), h.Repo.Reflog(ctx, "HEAD", reflogSize)) {
		if onlyMoves.MatchString(m.Message) || strings.HasSuffix(m.Message, " onto "+m.New.String()) {
			arrived[m.New] = true
		} else {
			made[m.New] = true
		}
	}
	maps.DeleteFunc(arrived, func(id git.OID, _ bool) bool { return made[id] })
	return arrived
}

// untrackedPushes asks for a branch at the places to which a push leaves no trace here.
func (h *History) untrackedPushes(ctx context.Context, ref string) (tips []git.OID, err error) {
	section := "branch." + strings.TrimPrefix(ref, "refs/heads/")
	places, err := h.untrackedPlaces(ctx, section)
	upstream, _ := h.Repo.Config(section + ".merge") // the line above has read the config
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	for _, place := range places {
		out, err := h.git(ctx, "ls-remote", "--heads", "--", place, ref, cmp.Or(upstream, ref))
		if err != nil {
			return nil, fmt.Errorf("this clone does not follow all branches of %s, so only it can tell what is pushed, and asking failed: %v", shown(place), err) //nolint:errorlint // a time-out is not the caller's cancellation
		}
		for line := range strings.Lines(out) {
			hex, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
			id, _ := git.ParseOID(hex)
			if _, err := h.Repo.ReadCommit(id); err != nil {
				return nil, fmt.Errorf("%s has commits on %s that this clone lacks; run `git fetch %[1]s %[2]s` first", shown(place), name)
			}
			tips = append(tips, id)
		}
	}
	return tips, err
}

// untrackedPlaces lists the remotes of which this clone follows only some branches, as a shallow
// one does, and the addresses that a branch's section of the config has in the place of a remote.
func (h *History) untrackedPlaces(ctx context.Context, section string) ([]string, error) {
	remotes, err := h.git(ctx, "remote")
	places := strings.Fields(remotes)
	for _, key := range []string{section + ".remote", section + ".pushremote", "remote.pushdefault"} {
		if place, _ := h.Repo.Config(key); place != "" && place != "." && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return slices.DeleteFunc(places, func(place string) bool {
		specs, _ := h.git(ctx, "config", "--get-all", "remote."+place+".fetch")
		return strings.Contains(specs, "refs/heads/*:")
	}), err
}

// shown is a remote's name or address, without the password that an address may have.
func shown(place string) string {
	if address, err := url.Parse(place); err == nil && address.User != nil {
		address.User = nil
		return address.String()
	}
	return place
}
