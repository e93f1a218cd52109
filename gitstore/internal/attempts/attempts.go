// Package attempts keeps the output of the agents that a run starts: one log for each attempt at a task.
// It also keeps the files that have been set aside from a worktree.
package attempts

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"baton/schema"
)

const (
	// A log that grows past most bytes is cut to its first head and its last tail.
	most, head, tail = 4 << 20, 256 << 10, 1 << 20
	keepFor          = 30 * 24 * time.Hour
)

// Logs is the folder of a clone's logs.
type Logs string

// In returns the logs in a clone's state folder.
func In(stateDir string) Logs { return Logs(filepath.Join(stateDir, "logs")) }

func (l Logs) folderOf(task string) string {
	if plain, _ := regexp.MatchString(`^\w[\w-]{0,63}$`, task); !plain { // the pattern is sound
		task = fmt.Sprintf("%.8x", sha256.Sum256([]byte(task)))
	}
	return filepath.Join(string(l), task)
}

// Of lists the paths of a task's logs, the oldest first.
func (l Logs) Of(task string) (paths []string) {
	entries, _ := os.ReadDir(l.folderOf(task)) // most tasks have none
	for _, entry := range entries {
		paths = append(paths, filepath.Join(l.folderOf(task), entry.Name()))
	}
	return paths
}

// Log writes a task's logs, one after another. Only their owner may read them, since agents print secrets.
type Log struct {
	folder string
	file   *os.File // nil until something is written
	size   int64
}

// For returns the writer of a task's next logs.
func (l Logs) For(task string) *Log { return &Log{folder: l.folderOf(task)} }

func (l *Log) begin() (err error) {
	if err := os.MkdirAll(l.folder, 0o700); err != nil {
		return err
	}
	earlier, _ := os.ReadDir(l.folder) // the loop finds a free name anyway
	for n := len(earlier) + 1; ; n++ {
		l.file, err = os.OpenFile(filepath.Join(l.folder, fmt.Sprintf("%03d.log", n)), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

// End closes the present log. The next write begins another.
func (l *Log) End() {
	if l.file != nil {
		_ = l.file.Close() // it has all that could be written
	}
	l.file, l.size = nil, 0
}

// Write never fails, since a full disk must not stop the agent whose output this is.
func (l *Log) Write(p []byte) (int, error) {
	if l.file == nil && l.begin() != nil {
		return len(p), nil
	}
	n, _ := l.file.WriteAt(p, l.size)
	if l.size += int64(n); l.size > most {
		const gap = "\n[baton: the log was cut here]\n"
		end := make([]byte, tail)
		n, _ = l.file.ReadAt(end, l.size-tail)
		n, _ = l.file.WriteAt(slices.Concat([]byte(gap), end[:n]), head)
		l.size = head + int64(n)
		_ = l.file.Truncate(l.size)
	}
	return len(p), nil
}

// Prune removes the logs of the tasks that have had no attempt for long.
func (l Logs) Prune(now time.Time) { prune(string(l), now) }

// NewAside makes a folder, in a clone's state folder, for files that were left in a worktree. It lasts as long as a log.
func NewAside(stateDir, name string, now time.Time) (string, error) {
	root := filepath.Join(stateDir, "set-aside")
	prune(root, now)
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(root, name+"-")
}

func prune(folder string, now time.Time) {
	entries, _ := os.ReadDir(folder) // there are none at first
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > keepFor {
			_ = os.RemoveAll(filepath.Join(folder, entry.Name())) // the next call tries again
		}
	}
}

// Redact takes a secret out of all logs.
func (l Logs) Redact(secret schema.Secret) error {
	paths, err := fs.Glob(os.DirFS(string(l)), "*/*.log")
	for _, path := range paths {
		path = filepath.Join(string(l), path)
		text, readErr := os.ReadFile(path)
		if err = errors.Join(err, readErr); secret.In(string(text)) {
			err = errors.Join(err, os.WriteFile(path, []byte(secret.From(string(text))), 0o600))
		}
	}
	return err
}

// End returns the end of a task's latest log, from the start of a line, and whether more came before that.
func (l Logs) End(task string) (text string, isCut bool, err error) {
	const most = 32 << 10
	paths := l.Of(task)
	if paths == nil {
		return "", false, nil
	}
	whole, err := os.ReadFile(paths[len(paths)-1])
	if len(whole) <= most {
		return string(whole), false, err
	}
	end := whole[len(whole)-most:]
	return string(end[bytes.IndexByte(end[:most/2], '\n')+1:]), true, err
}
