package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"
)

// Repo is one worktree of a clone. It is safe for concurrent use.
type Repo struct {
	Root      string // the top of the work tree
	GitDir    string // this worktree's HEAD and index
	CommonDir string // what all worktrees share

	moved   bool // Root is where core.worktree says, and git would not find GitDir from there
	alone   bool // see SkipQuiet
	format  format
	timing  timing
	config  configCache
	packed  parsedFile[[]Ref]
	shallow parsedFile[map[OID]bool]
	answers refAnswers
	recent  *objectCache
	packs   packSet
	catFile catFile
	pause   pause
	// noResetBetween holds Baton's last commit and HEAD, once a search of the reflog has found no racing reset between the two.
	noResetBetween atomic.Value

	turn chan struct{} // orders this process's writers
}

// format is what the repository's own config says about its layout.
type format struct {
	sha256, reftable bool
	bare             bool   // the main worktree is missing
	workTree         string // core.worktree
	sharing          sharing

	// The parts that are left to the git program.
	gitObjects, gitRefs, gitIndex bool
}

// open takes root to be the work tree, unless the config names another. It is "" if none is known.
func open(root, gitDir string) (*Repo, error) {
	r := &Repo{Root: root, GitDir: gitDir, CommonDir: gitDir, timing: defaultTiming, turn: make(chan struct{}, 1)}
	r.recent, r.packs.bases = newObjectCache(), newObjectCache()
	if common := readLine(filepath.Join(gitDir, "commondir")); common != "" {
		r.CommonDir = resolve(gitDir, common)
	}
	if err := r.readFormat(); err != nil {
		return nil, err
	}
	if main := r.GitDir == r.CommonDir; main && (r.format.bare || root == "" && r.format.workTree == "") {
		return nil, bareError(gitDir)
	} else if main && r.format.workTree != "" {
		r.Root = r.mainRoot()
	}
	if r.moved = r.Root != root; r.moved && !exists(r.Root) {
		return nil, fmt.Errorf("%w: core.worktree in %s names %s, which does not exist; correct or unset it", ErrNoRepo, gitDir, r.Root)
	}
	r.shareState()
	return r, nil
}

func (r *Repo) readFormat() error {
	values, err := r.ownConfig("config")
	if err != nil {
		return err
	}
	f := &r.format
	unknown := cmp.Or(values["core.repositoryformatversion"], "0") > "1"
	for key, value := range values {
		switch name, ok := strings.CutPrefix(key, "extensions."); {
		case !ok:
		case name == "objectformat":
			f.sha256 = value == "sha256"
		case name == "refstorage":
			f.reftable, f.gitRefs = value == "reftable", value != "files"
		case name == "noop", name == "noop-v1", name == "partialclone", name == "preciousobjects",
			name == "relativeworktrees", name == "worktreeconfig":
		default:
			unknown = true
		}
	}
	var main map[string]string
	if isTrue(values["extensions.worktreeconfig"]) {
		if main, err = r.ownConfig("config.worktree"); err != nil {
			return err
		}
	}
	f.bare = isTrue(cmp.Or(main["core.bare"], values["core.bare"]))
	f.workTree = cmp.Or(main["core.worktree"], values["core.worktree"])
	f.sharing = parseSharing(values["core.sharedrepository"])
	f.gitObjects, f.gitIndex = unknown || f.sha256, unknown || f.sha256
	f.gitRefs = f.gitRefs || unknown || f.sha256
	return nil
}

// ownConfig reads the layout keys of one file in CommonDir. Git follows no includes for these.
func (r *Repo) ownConfig(name string) (map[string]string, error) {
	path := filepath.Join(r.CommonDir, name)
	data, err := os.ReadFile(path)
	if err != nil && !absent(err) {
		return nil, err
	}
	var parsed gitconfig.Config
	if gitconfig.NewDecoder(bytes.NewReader(data)).Decode(&parsed) != nil {
		// Git accepts more spellings than go-git does.
		out, err := r.git(context.Background(), "config", "--file", path, "--list", "--show-origin", "-z")
		values, _ := r.parseConfig(out)
		return values, err
	}
	values := map[string]string{}
	for _, section := range []string{"core", "extensions"} {
		for _, o := range parsed.Section(section).Options {
			values[section+"."+strings.ToLower(o.Key)] = cmp.Or(o.Value, "true")
		}
	}
	return values, nil
}

// Close ends the helper process and closes the pack files, if reads opened any.
func (r *Repo) Close() error {
	r.catFile.close()
	r.packs.close()
	return nil
}

// StateDir is the folder for what the clone's worktrees share and never commit. Reads don't create it.
func (r *Repo) StateDir() string { return filepath.Join(r.CommonDir, "baton") }

func (r *Repo) statePath(name string) string { return filepath.Join(r.StateDir(), name) }

// worktreeState is the path of a state file of which each worktree has its own.
func (r *Repo) worktreeState(name string) string {
	if worktree := r.worktreeName(); worktree != "" {
		name += "@" + worktree
	}
	return r.statePath(name)
}

// worktreeName is git's name for a linked worktree, and "" for the main one.
func (r *Repo) worktreeName() string {
	if r.GitDir == r.CommonDir {
		return ""
	}
	return filepath.Base(r.GitDir)
}

func (r *Repo) workPath(path string) string { return filepath.Join(r.Root, filepath.FromSlash(path)) }

// ForgetWorktree removes the hints that were kept for a linked worktree, which had that git folder.
func (r *Repo) ForgetWorktree(gitDir string) {
	hints, _ := fs.Glob(os.DirFS(r.StateDir()), "*@*") // one that stays is only clutter
	for _, name := range hints {
		if _, worktree, _ := strings.Cut(name, "@"); worktree == filepath.Base(gitDir) {
			_ = os.Remove(r.statePath(name))
		}
	}
}
