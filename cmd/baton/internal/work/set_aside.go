package work

import (
	"cmp"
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

// setAsideDoubtful takes the uncommitted files out of a worktree that is about to be removed. Unless that was
// made for a person to work in, it leaves those that are as a setup command that passed has left them.
// It returns what to tell the user, or "".
func (p *Place) setAsideDoubtful() (said string, err error) {
	if len(p.Litter)+len(p.Provided) == 0 {
		return "", nil
	}
	litter, err := p.changes()
	if err != nil {
		return "", err
	}
	provided, isForAPerson := maps.Clone(litter), p.Task != "" && p.Run == ""
	maps.DeleteFunc(litter, func(path string, c change) bool { return p.Litter[path] != c.mark })
	maps.DeleteFunc(provided, func(path string, c change) bool {
		return !p.isProvided(path) || p.Provided[path] == c.mark && !p.SetUp.IsZero() && !isForAPerson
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
	p.forget(all)
	return said, p.Save()
}

// makeRoom sets aside the files from the setup command or the checks that the base has changed too, since git would
// refuse to bring that in. The branch is then checked with the base's version of them.
func (l *landing) makeRoom() error {
	if l.Fork == l.base.Commit || len(l.Provided)+len(l.Litter) == 0 {
		return nil
	}
	all, statusErr := l.changes()
	incoming, err := l.git.changedFiles("--no-renames", l.Fork, l.base.Commit)
	if err := cmp.Or(statusErr, err); err != nil {
		return err
	}
	work, inTheWay := l.work(all), changes{}
	var tracked []string
	for _, path := range incoming {
		c, isChanged := all[path]
		if _, isWork := work[path]; isWork || !isChanged {
			continue
		}
		if inTheWay[path] = c; c.code != "??" {
			tracked = append(tracked, path)
		}
	}
	if len(inTheWay) == 0 {
		return nil
	}
	said, err := l.setAside(inTheWay, "had been changed by the setup command or the checks, and gives way to what "+l.base.Name+" has")
	if l.warnings = phrase.Names(append(l.warnings, said)); err == nil {
		err = l.git.runOn(tracked, "restore", "--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	if err != nil {
		return err
	}
	l.forget(inTheWay)
	return l.Save()
}

// forget records that some files are no longer as the setup command or the checks had left them.
func (p *Place) forget(files changes) {
	for path := range files {
		delete(p.Provided, path)
		delete(p.Litter, path)
	}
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
