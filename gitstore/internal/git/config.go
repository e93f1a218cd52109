package git

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// settings is git's effective configuration, by canonical key.
type settings map[string]string

func isTrue(value string) bool {
	switch strings.ToLower(value) {
	case "", "false", "no", "off", "0":
		return false
	}
	return true
}

// on reads a boolean that is true unless it is set otherwise.
func (s settings) on(key string) bool {
	value, set := s[key]
	return !set || isTrue(value)
}

// configCache remembers git's answer for as long as nothing it came from has changed.
type configCache struct {
	mu     sync.Mutex
	values settings
	files  []string // every file that does or could add to values
	key    string   // of those files and the environment
	unkept []byte   // git's answer, while it is not on disk yet
}

// Config returns the effective value of a key, with includes honoured, or "" if it is unset.
// A key without a value reads as "true".
func (r *Repo) Config(key string) (string, error) {
	values, err := r.settings()
	first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
	if first >= 0 { // only a subsection's letter case counts
		key = strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
	}
	return values[key], err
}

// BranchesWith lists the branches in whose section of the config a key is true.
func (r *Repo) BranchesWith(key string) (branches []string, err error) {
	values, err := r.settings()
	for name, value := range values {
		rest, isBranch := strings.CutPrefix(name, "branch.")
		if branch, found := strings.CutSuffix(rest, "."+strings.ToLower(key)); isBranch && found && isTrue(value) {
			branches = append(branches, branch)
		}
	}
	return branches, err
}

// SetConfig sets a key in the clone's own config.
func (r *Repo) SetConfig(ctx context.Context, key, value string) error {
	for deadline := time.Now().Add(r.timing.patience); ; {
		// Killed half-way, git would leave config.lock behind.
		_, err := r.git(context.WithoutCancel(ctx), "config", "--local", "--replace-all", "--", key, value)
		if err == nil || !strings.Contains(err.Error(), "File exists") {
			return err
		}
		if time.Now().After(deadline) {
			return lockedError(filepath.Join(r.CommonDir, "config.lock"))
		}
		if err := sleep(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
}

func (r *Repo) settings() (settings, error) {
	c := &r.config
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.values != nil && r.pause.on() { // the config cannot be opened, by us or by a git that would change it
		return c.values, nil
	}
	path := r.worktreeState("config")
	if c.values == nil || c.key != r.configKey(c.files) {
		saved, _ := readFile(path)
		key, listing, _ := bytes.Cut(saved, []byte{'\n'})
		c.values, c.files = r.parseConfig(listing)
		c.key, c.unkept = r.configKey(c.files), nil
		if string(key) != seal(c.key, listing) {
			if err := r.askConfig(); err != nil {
				c.values = nil
				return nil, err
			}
		}
	}
	// This fails until the first write has made the folder. The config may hold secrets.
	if c.unkept != nil && os.WriteFile(path, append([]byte(seal(c.key, c.unkept)+"\n"), c.unkept...), 0o600) == nil {
		c.unkept = nil
	}
	return c.values, nil
}

// seal ties a listing to its key, so that a torn or damaged cache file is never believed.
func seal(key string, listing []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(append([]byte(key), listing...)))
}

var askIfTrusted = []string{"rev-parse", "--git-dir"}

// askConfig asks git until the files that it names were the same before and after.
func (r *Repo) askConfig() error {
	c, ctx := &r.config, context.Background()
	for range 3 {
		before := c.key
		listing, err := r.git(ctx, "config", "--list", "--show-origin", "-z")
		if err != nil {
			return err
		}
		c.values, c.files = r.parseConfig(listing)
		if _, ok := c.values["core.repositoryformatversion"]; !ok {
			// `git config` silently skips a repository that git distrusts; other commands say why.
			if _, err := r.git(ctx, askIfTrusted...); err != nil {
				return err
			}
		}
		if c.key = r.configKey(c.files); c.key == before {
			c.unkept = listing
			return nil
		}
	}
	c.key = ""
	return nil
}

// parseConfig reads the output of `git config --list --show-origin -z`.
func (r *Repo) parseConfig(listing []byte) (settings, []string) {
	home := homeDir()
	files := []string{
		filepath.Join(r.CommonDir, "config"), filepath.Join(r.GitDir, "config.worktree"),
		filepath.Join(home, ".gitconfig"), filepath.Join(home, ".config", "git", "config"), "/etc/gitconfig",
	}
	add := func(base, path string) string {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			base, path = home, rest
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(base, path)
		}
		if !slices.Contains(files, path) {
			files = append(files, path)
		}
		return path
	}
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" {
		add(dir, filepath.Join("git", "config"))
	}
	for _, name := range []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"} {
		if path := os.Getenv(name); path != "" {
			add(r.Root, path)
		}
	}

	values := settings{}
	for fields := strings.Split(string(listing), "\x00"); len(fields) >= 2; fields = fields[2:] {
		key, value, ok := strings.Cut(fields[1], "\n")
		if !ok {
			value = "true"
		}
		if strings.HasPrefix(key, "hook.") && strings.HasSuffix(key, ".event") && value != "" { // a hook may have several
			value = strings.TrimSpace(values[key] + " " + value)
		}
		values[key] = value
		origin, ok := strings.CutPrefix(fields[0], "file:")
		if ok {
			origin = add(r.Root, origin)
		}
		if key == "include.path" || strings.HasPrefix(key, "includeif.") {
			add(filepath.Dir(origin), value)
		}
		if strings.HasPrefix(key, "includeif.onbranch:") {
			add(r.GitDir, "HEAD")
			add(r.GitDir, filepath.Join("reftable", "tables.list"))
		}
	}
	return values, files
}

// configKey hashes contents: the files are small, and a stat can miss an edit in the same clock tick.
func (r *Repo) configKey(files []string) string {
	h := sha256.New()
	fmt.Fprintln(h, r.GitDir, os.Getuid())
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return !strings.HasPrefix(v, "GIT_CONFIG_") })
	slices.Sort(env)
	fmt.Fprintf(h, "%q\n", env)
	for _, path := range files {
		data, _ := readFile(path)
		fmt.Fprintln(h, path, len(data))
		h.Write(data)
	}
	return string(h.Sum(nil))
}

func homeDir() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("HOME"), home)
}

// configPath returns the path that a key names, or otherwise.
func (r *Repo) configPath(config settings, key, otherwise string) string {
	path := cmp.Or(config[key], otherwise)
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(homeDir(), rest)
	} else if !filepath.IsAbs(path) {
		return filepath.Join(r.Root, path)
	}
	return path
}

// userFile is where git looks by default for one of the user's own files, such as "ignore".
func userFile(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(homeDir(), ".config")), "git", name)
}
