package schema

import (
	"errors"
	"slices"
	"time"
)

// taskFile is a task with the file that it was read from.
type taskFile struct {
	data   []byte
	doc    *document
	stored *stored
	task   *Task // its ID is the file's id key, if it has one
}

// ParseTask reads a task's file. The id is the file name's stem, and wins over
// an id key. Errors are *ParseError.
func ParseTask(id string, data []byte) (*Task, error) {
	f, err := readTask(id, data)
	if err != nil {
		if c, ok := correctionFor(data, err); ok {
			_, err = readTask(id, Quote(data))
			return nil, &ParseError{Line: c.line, Cause: "YAML cannot read this text without quotes; " + c.advice(), Fixable: err == nil}
		}
		return nil, err
	}
	f.task.ID = id
	return f.task, nil
}

// readTask reads a file as if the damage that a merge by line can do had been mended. The result's data is the mended file.
func readTask(id string, data []byte) (*taskFile, error) {
	f, damage, err := readUndoubled(id, data)
	if err != nil {
		return nil, err
	}
	rest, strays, misplaced, err := f.setAside(id, (*layout).commentOut)
	if err == nil && strays != nil {
		f, err = readPlainTask(id, rest)
	}
	if err != nil {
		return nil, err
	}
	f.task.Unclear = slices.Concat(damage, misplaced, f.task.Unclear)
	return f, nil
}

func readUndoubled(id string, data []byte) (f *taskFile, problems []Problem, err error) {
	f, err = readPlainTask(id, data)
	if bad, isBad := errors.AsType[*ParseError](err); !isBad || !bad.doubled {
		return f, nil, err
	}
	once, problems, ok := undouble(id, data)
	if !ok {
		return nil, nil, err
	}
	f, err = readPlainTask(id, once)
	return f, problems, err
}

func readPlainTask(id string, data []byte) (*taskFile, error) {
	s := &stored{Task: Task{ID: id}}
	d, err := s.read(data)
	if err != nil {
		return nil, err
	}
	if s.Title == "" {
		return nil, errorAt(max(d.line("title"), 1), `a task needs a line like "title: What to do"`)
	}
	return &taskFile{data, d, s, s.task()}, nil
}

func taskReader(id string) reader {
	return func(data []byte) (*document, []field, error) {
		f, err := readPlainTask(id, data)
		if err != nil {
			return nil, nil, err
		}
		return f.doc, f.stored.fields(), nil
	}
}

// RenderTask returns the file for t. With old nil that is a new file.
// Otherwise it changes only the lines of old that it must, keeps comments,
// order, unknown keys, line ends and encoding, and checks that the result
// reads as t; if nothing differs it returns old itself.
//
// Times that old doesn't already have are cut to the millisecond. Of the receipts
// in a zone that gains one, the last MaxReceipts stay. Past MaxFile the error is a *LimitError;
// the other limits are for [Task.CheckLimits].
func RenderTask(old []byte, t *Task) ([]byte, error) {
	if t.Title == "" {
		return nil, errors.New("title: a task needs one")
	}
	want := t.Clone()
	want.fillDefaults()
	if old == nil {
		want.truncateTimes(&Task{})
		want.State = want.forFile()
		return renderRecord(byZone(want.fields()), fences...)
	}
	f, err := readTask(t.ID, old)
	if err != nil {
		return nil, err
	}
	want.truncateTimes(f.task)
	next := f.stored.with(want)
	// A file without zones has all work in the holder's keys, which must name their task just the same.
	if !next.inZones && want.Version > f.task.Version && ZonesChanged(f.task, want)&^FieldsZone != 0 {
		next.working.task = want.identity()
	}
	return f.render(next)
}

func (f *taskFile) render(want *stored) ([]byte, error) {
	was := *f.stored
	if typed := f.doc.find("status"); want.Resolution != was.Resolution && (typed < 0 || !f.doc.entries[typed].known) {
		was.Status, was.Resolution = "", "" // a line such as "status: cancelled" says both, and must give way to both
	}
	return editRecord(f.data, f.doc, was.fields(), want.fields(), taskReader(want.ID))
}

// truncateTimes cuts to the millisecond the times that old doesn't have.
func (t *Task) truncateTimes(old *Task) {
	cut := func(at *time.Time, was time.Time) {
		if !at.Equal(was) {
			*at = at.Truncate(time.Millisecond)
		}
	}
	cut(&t.Since, old.Since)
	cut(&t.Due.At, old.Due.At)
	cut(&t.DeferUntil.At, old.DeferUntil.At)
	cut(&t.CreatedAt, old.CreatedAt)
	cut(&t.UpdatedAt, old.UpdatedAt)
	for _, i := range newNoteIndexes(old.Notes, t.Notes) {
		cut(&t.Notes[i].At, time.Time{})
	}
}
