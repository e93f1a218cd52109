package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// A write does not go through `git add`, so it must find out by itself what the user has told
// git about its paths. The files are read here only to see whether git needs asking.

// checkWanted refuses files that git would not commit as they are.
func (w *write) checkWanted(ctx context.Context) error {
	if w.recovering {
		return nil
	}
	if err := w.repo.checkSparse(w.config, w.files); err != nil {
		return err
	}
	return cmp.Or(w.checkIgnored(ctx), w.checkFilters(ctx), w.repo.checkJujutsu(ctx))
}

// folders lists the folders on the way to the write's files. The top is "".
func (w *write) folders() []string {
	all := map[string]bool{"": true}
	for _, f := range w.files {
		for dir := path.Dir(f.path); dir != "."; dir = path.Dir(dir) {
			all[dir] = true
		}
	}
	return slices.Sorted(maps.Keys(all))
}

// checkIgnored refuses an untracked file that git ignores.
func (w *write) checkIgnored(ctx context.Context) error {
	mayIgnore := sync.OnceValue(w.ignorePatterns)
	var asked []byte
	for _, f := range w.files {
		if f.committed != "" || f.forced || f.id == "" && f.was.id == "" {
			continue
		}
		if byHand := f.was.id != ""; byHand || len(w.files) >= packThreshold || mayIgnore().Match(strings.Split(strings.ToLower(f.path), "/"), false) {
			asked = append(asked, "./"+f.path+"\x00"...)
		}
	}
	if asked == nil {
		return nil
	}
	out, err := w.repo.Run(ctx, Command{Args: []string{"check-ignore", "--no-index", "--verbose", "--stdin", "-z"}, Stdin: asked})
	if err != nil && !exitedWith(err, 1) {
		return err
	}
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 4; fields = fields[4:] {
		source, line, pattern, ignored := fields[0], fields[1], fields[2], path.Clean(fields[3])
		if !strings.HasPrefix(pattern, "!") {
			return &Refusal{ignored, fmt.Sprintf("is ignored by git because of `%s` in %s, line %s, and Baton changes only what it may commit; "+
				"to have it committed, remove that line, or add `!/%[4]s/` and `!/%[4]s/**` to .gitignore", pattern, source, line, topOf(ignored))}
		}
	}
	return nil
}

// ignorePatterns matches, in lower case, at least the paths that git ignores.
func (w *write) ignorePatterns() gitignore.Matcher {
	r := w.repo
	var patterns []gitignore.Pattern
	add := func(file, folder string) {
		data, _ := readFile(file)
		text := strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(string(data), "\uFEFF")), "[!", "[^")
		for line := range strings.Lines(text) {
			if line = strings.TrimRight(line, "\r\n"); line != "" && line[0] != '#' && line[0] != '!' {
				patterns = append(patterns, gitignore.ParsePattern(line, strings.FieldsFunc(strings.ToLower(folder), func(c rune) bool { return c == '/' })))
			}
		}
	}
	add(r.configPath(w.config, "core.excludesfile", userFile("ignore")), "")
	add(filepath.Join(r.CommonDir, "info", "exclude"), "")
	for _, dir := range w.folders() {
		add(r.workPath(path.Join(dir, ".gitignore")), dir)
	}
	return gitignore.NewMatcher(patterns)
}

// checkFilters refuses a file that the user wants filtered, perhaps to encrypt it. Baton commits bytes
// as they are, and says so with `-filter` in its own folder; that must not overrule the user unseen.
// Git LFS is no such wish: it only stores a file elsewhere.
func (w *write) checkFilters(ctx context.Context) error {
	r := w.repo
	inTree, all := map[string][]byte{}, []byte{}
	for _, dir := range w.folders() {
		name := path.Join(dir, ".gitattributes")
		data, err := readFile(r.workPath(name))
		if absent(err) && dir == "" { // git then goes by the tracked one
			entry, _ := r.Lookup(w.parentTree, name)
			data, _ = r.ReadBlob(entry.ID, noLimit)
		}
		inTree[name], all = data, append(all, data...)
	}
	for _, file := range []string{filepath.Join(r.CommonDir, "info", "attributes"), w.userAttributes(), "/etc/gitattributes"} {
		data, _ := readFile(file)
		all = append(all, data...)
	}
	if bytes.Count(all, []byte("filter=")) == bytes.Count(all, []byte("filter=lfs")) {
		return nil
	}
	fields, err := w.askFilters(ctx, inTree)
	for ; err == nil && len(fields) >= 3; fields = fields[3:] {
		if file, filter := path.Clean(fields[0]), fields[2]; !slices.Contains([]string{"unspecified", "unset", "set", "lfs"}, filter) {
			return fmt.Errorf("git's attributes give %s the filter %q, which Baton does not run, so it would commit the file in clear; "+
				"if tasks need no filter, end the .gitattributes at the top of the repository with the line `%s/** -filter`", file, filter, topOf(file))
		}
	}
	return err
}

func (w *write) userAttributes() string {
	return w.repo.configPath(w.config, "core.attributesfile", userFile("attributes"))
}

// askFilters has git look at a copy of the attribute files, in which only the top one can switch a filter off.
func (w *write) askFilters(ctx context.Context, inTree map[string][]byte) (fields []string, err error) {
	top := w.scratch.name()
	defer func() { _ = os.RemoveAll(top) }()
	for name, data := range inTree {
		if path.Dir(name) != "." {
			data = bytes.ReplaceAll(data, []byte(" -filter"), nil)
		}
		copied := filepath.Join(top, filepath.FromSlash(name))
		if err := cmp.Or(os.MkdirAll(filepath.Dir(copied), 0o777), os.WriteFile(copied, data, 0o666)); err != nil {
			return nil, err
		}
	}
	var asked []byte
	for _, f := range w.files {
		if f.id != "" && !strings.HasPrefix(path.Base(f.path), ".") {
			asked = append(asked, f.path+"\x00"...)
		}
	}
	out, err := w.repo.Run(ctx, Command{
		Args: []string{"-C", top, "-c", "core.attributesFile=" + w.userAttributes(), "check-attr", "--stdin", "-z", "filter"}, Stdin: asked,
		Env: []string{"GIT_DIR=" + w.repo.GitDir, "GIT_WORK_TREE=" + top, "GIT_INDEX_FILE=" + filepath.Join(top, "no index")},
	})
	return strings.Split(string(out), "\x00"), err
}

// checkSparse refuses paths that a sparse checkout leaves out: git would hide them again.
func (r *Repo) checkSparse(config settings, files []*target) error {
	if !isTrue(config["core.sparsecheckout"]) {
		return nil
	}
	rules, err := readFile(filepath.Join(r.GitDir, "info", "sparse-checkout"))
	if absent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	var patterns []gitignore.Pattern
	for line := range strings.Lines(string(rules)) {
		if line = strings.TrimRight(line, "\r\n"); line != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, nil))
		}
	}
	included := gitignore.NewMatcher(patterns)
	for _, f := range files {
		if !included.Match(strings.Split(f.path, "/"), false) {
			return fmt.Errorf("this sparse checkout leaves out %s; run `git sparse-checkout add %s`", f.path, topOf(f.path))
		}
	}
	return nil
}

// HasHook reports whether git would run a hook of that name.
func (r *Repo) HasHook(name string) (bool, error) {
	config, err := r.settings()
	if slices.ContainsFunc(config.hooks(), func(h configuredHook) bool { return slices.Contains(h.events, name) }) {
		return true, nil
	}
	info, statErr := os.Stat(filepath.Join(r.configPath(config, "core.hookspath", filepath.Join(r.CommonDir, "hooks")), name))
	return statErr == nil && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows"), err
}
