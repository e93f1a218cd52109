package work

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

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
	folder, err := p.Board.NewAside()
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
