package exchange

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"baton/gitstore/importer"
	"baton/schema"
)

// place is where a tool keeps its list, seen from a project's top or from one of the tool's own folders.
type place struct{ format, name string }

var places = []place{
	{Beads, ".beads/issues.jsonl"}, {Beads, "issues.jsonl"}, {Beads, ".beads/beads.jsonl"}, {Beads, "beads.jsonl"},
	{Backlog, "backlog"}, {Backlog, ".backlog"}, {Backlog, "."},
	{TaskMaster, ".taskmaster/tasks/tasks.json"}, {TaskMaster, "tasks/tasks.json"},
	{Tirith, ".tirith/runtime/tasks.json"}, {Tirith, "runtime/tasks.json"},
	{"", "tasks.json"}, {TodoTxt, "todo.txt"}, {TodoTxt, doneFile}, {Markdown, "TODO.md"}, {Markdown, "tasks.md"}, {PRD, "prd.json"},
}

// readFolder reads the one list in dir. All access goes through an os.Root, which follows no link out of it.
func readFolder(dir, format string) (*list, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	files := root.FS()
	config := readBacklogConfig(files, backlogRootConfig)
	at, err := findPlace(files, format, config.word("backlogdirectory"))
	if err != nil {
		return nil, err
	}
	var l *list
	switch origin := filepath.Join(dir, at.name); at.format {
	case Backlog:
		if at.name == "." {
			config = readBacklogConfig(os.DirFS(filepath.Join(dir, "..")), backlogRootConfig)
		}
		l, err = readBacklog(files, at.name, config)
	case TodoTxt:
		l, err = readTodoFolder(files)
	default:
		var data []byte
		if data, err = readFile(files, at.name, schema.MaxImport); err == nil {
			l, err = parse(at.name, data, cmp.Or(format, formatOfPlace(origin)))
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", at.name, err)
		}
	}
	if err != nil {
		return nil, err
	}
	l.Origin = filepath.Join(dir, at.name)
	return l, nil
}

// formatOfPlace is the format of the tool whose own folder a file lies in, or "".
func formatOfPlace(name string) string {
	name, _ = filepath.Abs(name)
	for _, p := range places {
		if p.name[0] == '.' && p.format != Backlog && strings.HasSuffix(filepath.ToSlash(name), "/"+p.name) {
			return p.format
		}
	}
	return ""
}

var errNoList = errors.New("no task list was found in this folder; name the file to import")

// explainAbsence says how to get a list out of Beads, if err says that there is none at name, where Beads is at work.
func explainAbsence(name string, err error) error {
	_, statErr := os.Stat(filepath.Join(name, ".beads"))
	if (errors.Is(err, errNoList) || errors.Is(err, fs.ErrNotExist)) && (statErr == nil || strings.Contains(name, ".beads")) {
		return fmt.Errorf("%s: current Beads keeps its issues in a database, and writes no issues.jsonl by itself; run %s", name, beadsExport)
	}
	return err
}

const beadsExport = "`bd export | baton import -`"

// warnOfStaleBeads is for a list from a Beads folder that keeps its issues in a database.
func (l *list) warnOfStaleBeads() {
	if databases, _ := fs.Glob(os.DirFS(filepath.Dir(l.Origin)), "*dolt"); l.Format == Beads && databases != nil {
		l.skip(importer.Guessed, filepath.Base(l.Origin), "current Beads need not keep this file up to date; %s has the latest", beadsExport)
	}
}

func readTodoFolder(files fs.FS) (*list, error) {
	l := &list{importer.List{Format: TodoTxt}}
	for _, name := range []string{"todo.txt", doneFile} {
		text, err := readText(files, name, schema.MaxImport)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		l.readTodoTxt(name, text)
	}
	return l, l.finish()
}

func readText(files fs.FS, name string, limit int64) (string, error) {
	data, err := readFile(files, name, limit)
	if err != nil {
		return "", err
	}
	return decode(data)
}

func readFile(files fs.FS, name string, limit int64) ([]byte, error) {
	f, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return readAtMost(f, limit)
}

// findPlace looks first at backlog, unless that is "", for the folder of Backlog.md.
func findPlace(files fs.FS, format, backlog string) (place, error) {
	var found []place
	var names []string
	var unreachable error
	places := places
	if backlog != "" {
		places = append([]place{{Backlog, path.Clean(backlog)}}, places...)
	}
	for _, p := range places {
		if format != "" && p.format != format && (p.format != "" || format != TaskMaster && format != Tirith) ||
			slices.ContainsFunc(found, func(q place) bool { return q.format == p.format }) {
			continue
		}
		info, err := fs.Stat(files, p.name)
		switch {
		case err != nil:
			if !errors.Is(err, fs.ErrNotExist) && unreachable == nil {
				unreachable = err
			}
		case p.format == Backlog && info.IsDir() && (format == Backlog || isBacklog(files, p.name)),
			p.format != Backlog && info.Mode().IsRegular():
			found, names = append(found, p), append(names, p.name)
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return place{}, fmt.Errorf("it holds several lists (%s); name the one to import, or its --format", strings.Join(names, ", "))
	case unreachable != nil:
		return place{}, fmt.Errorf("%w; links are not followed out of the folder, so name the list itself", unreachable)
	}
	return place{}, errNoList
}
