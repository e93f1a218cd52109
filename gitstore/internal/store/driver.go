package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"baton/gitstore/atomicfile"
	"baton/gitstore/internal/inherit"
	"baton/gitstore/internal/layout"
)

// The driver's command names the program by its path, since git may have another PATH. It falls
// back to git's own merge: a driver that fails would leave one side's file without conflict markers.
const (
	driverKey   = "merge.baton.driver"
	driverStart = "baton='"
	mergeByLine = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
	driverEnd   = `'; test -x "$baton" || baton=baton; "$baton" merge-driver %O %A %B %P || ` +
		`{ echo Baton did not merge %P, so git merges it by line. >&2; ` + mergeByLine + `; }`
	// format1Driver is stored in the clones that the first release has written to. It lacks the config's merge, which format 2 needs.
	format1Driver = "baton merge-driver %O %A %B %P 2>/dev/null || " + mergeByLine
)

// configAttribute gives the driver the config too, in which each branch raises the format. It is
// in the clone's own attributes, because branches from before must have it as well.
const configAttribute = "/" + layout.Dir + "/" + layout.ConfigFile + " merge=baton\n"

// registerDriver leaves alone a command that the user has written, and one whose program is still there.
func (s *Store) registerDriver(ctx context.Context) error {
	driver, err := s.repo.Config(driverKey)
	want := driverStart + strings.NewReplacer("'", `'\''`, "%", "%%").Replace(filepath.ToSlash(s.opts.Program)) + driverEnd
	if err != nil || driver == want {
		return err
	}
	if program, ours := strings.CutSuffix(strings.TrimPrefix(driver, driverStart), driverEnd); ours {
		if _, err := os.Stat(strings.NewReplacer(`'\''`, "'", "%%", "%").Replace(program)); err == nil || s.opts.Program == "" {
			return nil
		}
	} else if driver != "" && driver != format1Driver {
		return nil
	}
	return errors.Join(s.setConfigAttribute(true), s.repo.SetConfig(ctx, driverKey, want))
}

// setConfigAttribute adds or removes that line, and keeps the user's own.
func (s *Store) setConfigAttribute(on bool) error {
	path := filepath.Join(s.repo.CommonDir, "info", "attributes")
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if strings.Contains(string(old), configAttribute) == on {
		return nil
	}
	text := strings.Replace(string(old), configAttribute, "", 1)
	if on {
		text = configAttribute + text // first, so that the user's lines have the last word
	} else if text == "" {
		return os.Remove(path)
	}
	return errors.Join(inherit.MkdirAll(filepath.Dir(path)), atomicfile.Write(path, []byte(text), 0o666), s.repo.Share(path))
}
