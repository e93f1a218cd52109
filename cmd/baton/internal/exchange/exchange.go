// Package exchange reads other tools' task lists into the form that
// board.Import takes, and writes a board out. It knows formats; the rules for
// linking, limits and repeated imports are the board's.
package exchange

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"baton/gitstore/importer"
)

// The formats. A name is also the first part of an imported task's source.
const (
	GitHub     = "github"
	CSV        = "csv"
	Beads      = "beads"
	Backlog    = "backlog"
	TaskMaster = "taskmaster"
	Tirith     = "tirith"
	TodoTxt    = "todotxt"
	Markdown   = "markdown"
	PRD        = "prd"
	Baton      = "baton"
)

// Formats lists what can be read.
func Formats() []string {
	return []string{GitHub, CSV, Beads, Backlog, TaskMaster, Tirith, TodoTxt, Markdown, PRD, Baton}
}

// Options say how to read a list.
type Options struct {
	// Format is told from the content if it is empty.
	Format string
	// Maps are texts like FROM=TO, which say what a table's columns and values mean.
	Maps []string
}

// parseFormat reads a format's name as people spell it. Empty means: tell it from the content.
func parseFormat(name string) (string, error) {
	switch format := squash(name); {
	case format == "" || slices.Contains(Formats(), format):
		return format, nil
	case format == "backlogmd":
		return Backlog, nil
	case format == "md" || format == "checklist":
		return Markdown, nil
	case format == "tsv":
		return CSV, nil
	}
	return "", fmt.Errorf("%q is not a format; use one of %s", name, strings.Join(Formats(), ", "))
}

// list is what a reader fills in.
type list struct{ importer.List }

// skip reports a part of the input that gives no task.
func (l *list) skip(kind importer.ProblemKind, where, format string, args ...any) {
	l.Problems = append(l.Problems, importer.Problem{Kind: kind, Where: where, Detail: fmt.Sprintf(format, args...)})
}

func lineName(n int) string { return fmt.Sprint("line ", n) }

// parse reads one file's bytes. The name only settles what the content leaves open.
func parse(name string, data []byte, format string, maps ...string) (*list, error) {
	l := &list{}
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the file is empty")
	}
	if l.Format = format; format == "" && maps != nil && !looksLikeJSON(text) && !hasCheckbox(text) {
		l.Format = CSV
	} else if format == "" {
		if l.Format, err = detectText(name, text); err != nil {
			return nil, err
		}
	}
	switch l.Format {
	case Backlog:
		l.readBacklogFile(name, text, new(backlogSettings))
		l.spellBacklogLinks()
	case TodoTxt:
		l.readTodoTxt("", text)
	case Markdown:
		err = l.readChecklist(text)
	case CSV:
		err = l.readCSV(text, maps)
	default:
		err = l.readJSON(text)
	}
	if err != nil {
		return nil, err
	}
	return l, l.finish()
}

// finish completes a list that has been read, which must have something in it.
func (l *list) finish() error {
	l.LooseIDs = l.LooseIDs || slices.Contains([]string{Markdown, PRD, TaskMaster, TodoTxt}, l.Format)
	for _, in := range l.Tasks {
		if !l.KeepIDs {
			item{in}.liftCriteria()
		}
	}
	if len(l.Tasks)+len(l.Memories) > 0 {
		return nil
	}
	if l.Format == Markdown {
		return errNoCheckbox
	}
	if len(l.Problems) == 0 {
		return fmt.Errorf("read as %s, it has no tasks", l.Format)
	}
	f := l.Problems[max(0, slices.IndexFunc(l.Problems, func(f importer.Problem) bool { return f.Kind == importer.Unreadable }))]
	return fmt.Errorf("read as %s, it has no tasks (%s: %.200s)", l.Format, f.Where, f.Detail)
}

var errNoCheckbox = errors.New(`it has no checkbox outside code; a task in a Markdown checklist is a line like "- [ ] What to do"`)
