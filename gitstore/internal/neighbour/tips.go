package neighbour

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/watch"
)

const (
	heads   = "refs/heads/"
	remotes = "refs/remotes/"
)

// role is why a commit is a head. Heads are listed in this order.
type role uint8

const (
	defaultBranch role = iota
	upstream           // of the default branch
	worktree
	branch
	fetched // a remote-tracking branch of the default branch's remote
)

// isLocal reports whether a head with this role is under refs/heads, or a worktree.
func (r role) isLocal() bool { return r != upstream && r != fetched }

type tip struct {
	name     string
	commit   git.OID
	role     role
	proposal mark
}

// localName is t's name without the remote of a fetched branch.
func (t tip) localName() string {
	if _, name, _ := strings.Cut(t.name, "/"); t.role == fetched {
		return name
	}
	return t.name
}

// detachedName does not give away the worktree's whole path, since other machines and a server's callers see it.
func (t *tips) detachedName(root, gitDir string) string {
	if gitDir == t.repo.CommonDir {
		return "detached HEAD in " + filepath.Base(root)
	}
	return "detached HEAD in worktree " + filepath.Base(gitDir)
}

// tips reads the clone's branches and worktrees, and with a watcher only when they have changed.
type tips struct {
	repo     *git.Repo
	watcher  *watch.Watcher
	watching bool
	readAt   time.Time
	list     []tip
	detached []string // worktrees that count only while their folder is there
}

// current returns the tips. If only is set, no other than the ref own need be read again.
func (t *tips) current(only bool, own string) ([]tip, error) {
	if only && t.patch([]watch.Event{{Name: own}}) {
		return t.list, nil
	}
	if t.watcher != nil {
		events, complete := t.watcher.Drain()
		gone := slices.ContainsFunc(t.detached, func(root string) bool { _, err := os.Stat(root); return err != nil })
		trusted := t.watching && complete && time.Since(t.readAt) < time.Minute
		if trusted && !gone && t.patch(events) {
			return t.list, nil
		}
		if !t.watching || !complete {
			t.watching = t.watch()
		}
	}
	t.readAt = time.Time{}
	if err := t.read(); err != nil {
		return nil, err
	}
	t.readAt = time.Now()
	return t.list, nil
}

// gitFolder labels the watches of git folders. Those of ref folders have the refs' prefix.
const gitFolder = "git"

// patch reads again the known branches that events name, and reports whether that is all they call for.
func (t *tips) patch(events []watch.Event) bool {
	list, read := t.list, map[string]bool{}
	for _, e := range events {
		name := e.Label + e.Name
		noRef := e.Label == gitFolder && slices.Contains([]string{"index", "COMMIT_EDITMSG", "ORIG_HEAD"}, e.Name)
		if noRef || strings.HasSuffix(name, ".lock") || read[name] {
			continue
		}
		i := slices.IndexFunc(list, func(known tip) bool { return known.role.isLocal() && heads+known.name == name })
		if i < 0 {
			return false
		}
		ref, err := t.repo.Ref(name)
		if err != nil || ref.Commit == "" {
			return false
		}
		list, read[name] = slices.Clone(list), true
		list[i].commit = ref.Commit
	}
	t.list = list
	return true
}

func (t *tips) watch() bool {
	ok := true
	add := func(dir, label string) {
		if _, err := os.Stat(dir); err == nil {
			ok = t.watcher.Add(dir, label) && ok
		}
	}
	common := t.repo.CommonDir
	add(common, gitFolder)
	add(filepath.Join(common, "reftable"), "")
	add(filepath.Join(common, "refs"), "")
	add(filepath.Join(common, "worktrees"), "")
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees"))
	for _, w := range linked {
		add(filepath.Join(common, "worktrees", w.Name()), gitFolder)
		add(filepath.Join(common, "worktrees", w.Name(), "reftable"), "")
	}
	for _, refs := range []string{heads, remotes} {
		_ = filepath.WalkDir(filepath.Join(common, refs), func(dir string, d fs.DirEntry, err error) error {
			if err == nil && d.IsDir() {
				add(dir, filepath.ToSlash(strings.TrimPrefix(dir, common+string(filepath.Separator)))+"/")
			}
			return nil // a folder that has just gone is reported by its parent's watch
		})
	}
	return ok
}

func (t *tips) read() error {
	trees, err := t.repo.Worktrees()
	if err != nil {
		return err
	}
	refs, err := t.repo.Refs(heads)
	if err != nil {
		return err
	}
	tracking, err := t.repo.Refs(remotes)
	if err != nil {
		return err
	}
	// Last, so that a branch which is merged and deleted meanwhile is seen in one place or the other.
	list, err := t.defaults(refs)
	if err != nil {
		return err
	}
	marked, err := t.repo.BranchesWith(ProposalKey)
	if err != nil {
		return err
	}
	named := make(map[string]bool, len(refs)+len(tracking))
	for _, d := range list {
		named[d.name] = true
	}
	add := func(name string, commit git.OID, r role) {
		if commit != "" && !named[name] {
			named[name], list = true, append(list, tip{name: name, commit: commit, role: r})
		}
	}
	t.detached = nil
	for _, w := range trees {
		switch {
		case w.Stale:
		case w.Head.Ref == "":
			add(t.detachedName(w.Root, w.GitDir), w.Head.Commit, worktree)
			t.detached = append(t.detached, w.Root)
		default:
			add(strings.TrimPrefix(w.Head.Ref, heads), w.Head.Commit, worktree)
		}
	}
	for _, ref := range refs {
		add(strings.TrimPrefix(ref.Name, heads), ref.Commit, branch)
	}
	for i := range list {
		if slices.Contains(marked, list[i].name) {
			list[i].proposal = markOf(t.repo, list[i].name)
		}
	}
	if remote := t.remoteOf(list); remote != "" {
		for _, ref := range tracking {
			if name := ref.Name[len(remotes):]; ref.Target == "" && strings.HasPrefix(name, remote+"/") {
				add(name, ref.Commit, fetched)
			}
		}
	}
	t.list = list
	return nil
}

// remoteOf names the remote of the default branch's upstream. It is "" if there is none, and in a partial clone,
// where reading its branches would fetch their files.
func (t *tips) remoteOf(list []tip) string {
	i := slices.IndexFunc(list, func(known tip) bool { return known.role == upstream })
	if i < 0 {
		return ""
	}
	remote, _, _ := strings.Cut(list[i].name, "/")
	if partial, _ := t.repo.Config("remote." + remote + ".promisor"); partial == "true" { // a config that cannot be read has failed the call
		return ""
	}
	return remote
}

// DefaultBranchKey is the key of git's config under which a user can name the default branch.
const DefaultBranchKey = "baton.defaultBranch"

// defaults finds the default branch and its upstream. That is the one which the user has named, else
// origin/HEAD's, else main, else master.
func (t *tips) defaults(local []git.Ref) ([]tip, error) {
	origin, err := t.repo.Ref(remotes + "origin/HEAD")
	if err != nil {
		return nil, err
	}
	names := []string{"main", "master"}
	if name, ok := strings.CutPrefix(origin.Target, remotes+"origin/"); ok && origin.Commit != "" {
		names = []string{name}
	} else if i := slices.IndexFunc(local, func(r git.Ref) bool { return r.Name == heads+"main" || r.Name == heads+"master" }); i >= 0 {
		names = []string{strings.TrimPrefix(local[i].Name, heads)}
	}
	if named, _ := t.repo.Config(DefaultBranchKey); named != "" { // a config that cannot be read fails below
		names = slices.Insert(names, 0, named)
	}
	var list []tip
	for _, name := range names {
		up, err := upstreamOf(t.repo, name)
		if err != nil {
			return nil, err
		}
		for r, ref := range []string{defaultBranch: heads + name, upstream: remotes + up} {
			found, err := t.repo.Ref(ref)
			if err != nil {
				return nil, err
			}
			if found.Commit != "" {
				list = append(list, tip{name: []string{name, up}[r], commit: found.Commit, role: role(r)})
			}
		}
		if len(list) > 0 {
			break
		}
	}
	return list, nil
}

// Defaults returns those of the default branch and its upstream that exist, under their short names.
func Defaults(repo *git.Repo) ([]git.Ref, error) {
	local, err := repo.Refs(heads)
	if err != nil {
		return nil, err
	}
	list, err := (&tips{repo: repo}).defaults(local)
	var refs []git.Ref
	for _, t := range list {
		refs = append(refs, git.Ref{Name: t.name, Commit: t.commit})
	}
	return refs, err
}

// upstreamOf is the short name of the remote branch that branch follows, or would by default.
func upstreamOf(repo *git.Repo, branch string) (string, error) {
	remote, err := repo.Config("branch." + branch + ".remote")
	if err != nil || remote == "" || remote == "." || strings.ContainsAny(remote, ":\\") {
		return "origin/" + branch, err
	}
	merge, err := repo.Config("branch." + branch + ".merge")
	if name, ok := strings.CutPrefix(merge, heads); ok {
		branch = name
	}
	return remote + "/" + branch, err
}

// PushedTo is the remote branch of the same name as branch, or "" if it was never pushed.
func PushedTo(repo *git.Repo, branch string) string {
	if branch == "" {
		return ""
	}
	up, _ := upstreamOf(repo, branch)
	remote, _, _ := strings.Cut(up, "/")
	for _, name := range []string{remote + "/" + branch, "origin/" + branch} {
		if ref, err := repo.Ref(remotes + name); err == nil && ref.Commit != "" {
			return name
		}
	}
	return ""
}

// UpstreamIsGone reports whether a branch is set to follow a remote branch of which there is no copy.
func UpstreamIsGone(repo *git.Repo, branch string) bool {
	remote, _ := repo.Config("branch." + branch + ".remote") // a config that cannot be read has failed the call
	if remote == "" || remote == "." || strings.ContainsAny(remote, ":/\\") {
		return false
	}
	name, _ := upstreamOf(repo, branch)
	ref, err := repo.Ref(remotes + name)
	return err == nil && ref.Commit == ""
}
