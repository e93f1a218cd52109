package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"baton/gitstore/internal/inherit"
)

// collectGarbage starts `git gc --auto` when git's own thresholds are passed, as `git commit`
// would. It does not wait for it, and the child inherits no lock.
func (w *write) collectGarbage() {
	if !w.needsGC() {
		return
	}
	stamp := w.repo.statePath("gc")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()).Abs() < time.Minute {
		return
	}
	if inherit.WriteFile(stamp, []byte(w.now.Format(time.RFC3339)+"\n"), 0o666) != nil {
		return
	}
	// It is in the background already, and has no need to detach.
	cmd := w.repo.command(context.Background(), Command{Args: []string{"-c", "gc.autoDetach=false", "gc", "--auto", "--quiet"}})
	if cmd.Start() == nil {
		go discard(cmd.Wait)
	}
}

func (w *write) needsGC() bool {
	limit := func(key string, otherwise int) int {
		if n, err := strconv.Atoi(w.config[key]); err == nil {
			return n
		}
		return otherwise
	}
	count := func(dir, suffix string) (n int) {
		entries, _ := os.ReadDir(filepath.Join(w.repo.objectDir(), dir))
		for _, e := range entries {
			if strings.HasSuffix(e.Name(), suffix) {
				n++
			}
		}
		return n
	}
	loose, packs := limit("gc.auto", 6700), limit("gc.autopacklimit", 50)
	if loose <= 0 || !w.config.on("maintenance.auto") {
		return false
	}
	// Git estimates the number of loose objects from this one of their 256 folders.
	if slices.ContainsFunc(w.stored, func(id OID) bool { return id[0] == 0x17 }) && count("17", "") > (loose+255)/256 {
		return true
	}
	return w.packed && packs > 0 && count("pack", ".pack") > packs
}
