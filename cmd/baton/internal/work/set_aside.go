package work

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"baton/schema/phrase"
)

// setAside moves the litter out of a worktree that is about to be removed, since nothing tells a file that the
// checks have left from one that a person saved while they ran. It returns a sentence that says where, or "".
func (p *Place) setAside() (said string, err error) {
	if len(p.Litter) == 0 {
		return "", nil
	}
	all, err := p.changes()
	maps.DeleteFunc(all, func(path string, c change) bool { return p.Litter[path] != c.mark })
	if err != nil || len(all) == 0 {
		return "", err
	}
	root := filepath.Join(p.Board.StateDir(), "set-aside")
	pruneSetAside(root)
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(root, filepath.Base(p.Root)+"-")
	if err != nil {
		return "", err
	}
	paths := slices.Sorted(maps.Keys(all))
	for _, path := range paths {
		to := filepath.Join(folder, path)
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return "", err
		} else if err := os.Rename(filepath.Join(p.Root, path), to); err != nil {
			return "", err
		}
	}
	return phrase.Some(paths) + " appeared while the checks ran, and did not land. That is kept for 30 days in " + folder + ". Have git ignore what the checks write", nil
}

func pruneSetAside(root string) {
	const keepFor = 30 * 24 * time.Hour
	entries, _ := os.ReadDir(root) // there are none at first
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
			_ = os.RemoveAll(filepath.Join(root, entry.Name())) // the next call tries again
		}
	}
}
