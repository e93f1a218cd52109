package work

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"baton/gitstore/board"
	"baton/schema/phrase"
)

// Nothing tells a file that a check or the setup command has written from one that a person saved meanwhile.
// Such a file is neither committed nor deleted, but set aside.

// setAsideDoubtful takes the uncommitted files out of a worktree that is about to be removed. It leaves only those
// that are as a setup command that passed has left them. It returns what to tell the user, or "".
func (p *Place) setAsideDoubtful() (said string, err error) {
	if len(p.Litter)+len(p.Provided) == 0 {
		return "", nil
	}
	litter, err := p.changes()
	if err != nil {
		return "", err
	}
	provided := maps.Clone(litter)
	maps.DeleteFunc(litter, func(path string, c change) bool { return p.Litter[path] != c.mark })
	maps.DeleteFunc(provided, func(path string, c change) bool {
		return !p.isProvided(path) || p.Provided[path] == c.mark && !p.SetUp.IsZero()
	})
	if said, err = p.setAside(litter, "appeared while the checks ran, and did not land"); said != "" {
		said += ". Have git ignore what the checks write"
	}
	if err != nil {
		return said, err
	}
	more, err := p.setAside(provided, "may be from the setup command, and did not land")
	return strings.Join(phrase.Names([]string{said, more}), ". "), err
}

// UndoSetup empties a run's worktree of uncommitted files if the setup command has not passed there, so that it can
// begin again. It returns what to tell the user, or "".
func (p *Place) UndoSetup(site board.Site) (said string, err error) {
	if !p.SetUp.IsZero() || p.isFresh || site.Setup == "" {
		return "", nil
	}
	all, err := p.changes()
	if err != nil || len(all) == 0 {
		return "", err
	}
	if said, err = p.setAside(all, "may be from a setup command that did not end well, and is left out"); err != nil {
		return "", err
	}
	if _, err := p.git.run("reset", "--quiet", "--hard"); err != nil {
		return said, err
	}
	p.Provided, p.Litter = nil, nil
	return said, p.Save()
}

// setAside moves files to a new folder. It returns two sentences, of which why ends the first, or "" if there is no file.
func (p *Place) setAside(files changes, why string) (said string, err error) {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(path string) bool { return !exists(filepath.Join(p.Root, path)) })
	if len(paths) == 0 {
		return "", nil
	}
	folder, err := p.Board.NewAside()
	if err != nil {
		return "", err
	}
	for _, path := range paths {
		to := filepath.Join(folder, path)
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return "", err
		} else if err := os.Rename(filepath.Join(p.Root, path), to); err != nil {
			return "", err
		}
	}
	return phrase.Some(paths) + " " + why + ". That is kept for 30 days in " + folder, nil
}
