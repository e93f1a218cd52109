package exchange

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"baton/gitstore/importer"
	"baton/schema"
)

// backlogFolders are those in which Backlog.md keeps tasks.
var backlogFolders = []string{"tasks", "completed", "drafts", "archive"}

// isBacklog reports whether a task of Backlog.md is directly in dir, or anywhere in its folders for tasks.
func isBacklog(files fs.FS, dir string) (found bool) {
	_ = fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error { // what can't be read is no sign
		switch {
		case err != nil || name == dir:
		case entry.IsDir() && path.Dir(name) == dir && !slices.Contains(backlogFolders, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular() && isMarkdown(name):
			text, _ := readText(files, name, schema.MaxFile)
			if found = isBacklogTask(name, text); found {
				return fs.SkipAll
			}
		}
		return nil
	})
	return found
}

func isMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// readBacklog reads the backlog in dir. above is the config at the top of its project.
func readBacklog(files fs.FS, dir string, above record) (*list, error) {
	l := &list{importer.List{Format: Backlog}}
	settings, left := l.readBacklogSettings(files, dir, above), int64(schema.MaxImport)
	err := fs.WalkDir(files, dir, func(full string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(full, dir+"/")
		switch {
		case full == dir:
			return err
		case err != nil:
			l.skip(importer.Unreadable, name, "%v", err)
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() && (name == "milestones" || name == "archive/milestones"):
			return fs.SkipDir
		case entry.IsDir() && (name == "docs" || name == "decisions"):
			if inside, _ := fs.ReadDir(files, full); len(inside) > 0 {
				l.skip(importer.NotATask, name+"/", "this folder is not for tasks")
			}
			return fs.SkipDir
		case entry.IsDir():
		case !entry.Type().IsRegular():
			l.skip(importer.Unreadable, name, "a link or special file, which is not followed")
		case isMarkdown(name):
			text, err := readText(files, full, left)
			if _, tooLarge := errors.AsType[*schema.LimitError](err); tooLarge {
				return err
			}
			left -= int64(len(text))
			if err != nil {
				l.skip(importer.Unreadable, name, "%v", err)
			} else {
				l.readBacklogFile(name, text, settings)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	l.spellBacklogLinks()
	return l, l.finish()
}

// backlogSettings is what a backlog's other files say about its tasks.
type backlogSettings struct {
	statuses   map[string]schema.Status // the configured ones that are no usual word, squashed
	milestones map[string]string        // titles, by id in lower case
}

// backlogRootConfig lies at the top of a project whose backlog may have any name.
const backlogRootConfig = "backlog.config.yml"

// readBacklogConfig returns the first of the files that there is. It is empty if there is none.
func readBacklogConfig(files fs.FS, names ...string) record {
	for _, name := range names {
		if text, err := readText(files, name, schema.MaxFile); err == nil {
			return readFrontMatter(text)
		}
	}
	return nil
}

func (l *list) readBacklogSettings(files fs.FS, dir string, above record) *backlogSettings {
	s := &backlogSettings{map[string]schema.Status{}, map[string]string{}}
	config := readBacklogConfig(files, path.Join(dir, "config.yml"), path.Join(dir, "config.yaml"))
	if above.has("statuses") {
		config = above
	}
	// The statuses are a board's columns, from new to finished.
	statuses, start := config.words("statuses"), config.word("defaultstatus")
	first := max(0, slices.Index(statuses, start))
	for i, name := range statuses {
		if _, _, known := statusOf(name); known {
			continue
		}
		place := schema.InProgress
		if i <= first {
			place = schema.Open
		} else if i == len(statuses)-1 {
			place = schema.Done
		}
		s.statuses[squash(name)] = place
		l.skip(importer.Guessed, "config", "the status %q is read as %s, by its place among the statuses", name, place)
	}
	for _, folder := range []string{"archive/milestones", "milestones"} {
		entries, _ := fs.ReadDir(files, path.Join(dir, folder)) // most backlogs have none
		for _, entry := range entries {
			text, _ := readText(files, path.Join(dir, folder, entry.Name()), schema.MaxFile)
			front, _, _ := cutFrontMatter(text)
			if r := readFrontMatter(front); r.peek("id") != "" {
				s.milestones[strings.ToLower(r.word("id"))] = r.word("title")
			}
		}
	}
	return s
}
