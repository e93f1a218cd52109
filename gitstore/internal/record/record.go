// Package record is one file under the tasks folder, parsed, whether it lies on
// disk or in a commit.
package record

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/schema"
)

// Record has either Err or the field for its Kind. It is shared, and must not be changed.
type Record struct {
	File string // relative to the tasks folder
	layout.Place
	Blob git.OID

	Task     *schema.Task
	Memory   *schema.Memory
	Deletion *schema.Deletion
	Config   *schema.Config
	Err      error

	// Parts is set where a merge has left one id in several files. The record is then
	// their merge, and has the place of the first, which the next write keeps.
	Parts []*Record
	// Namesakes are other tasks in the trash that had the id before. The next write renames them.
	Namesakes []*Record
	// Withheld counts the redacted texts that the file has, and that [Record.Without] has left out.
	Withheld int

	memo       atomic.Pointer[[]byte]
	unredacted atomic.Bool // once that is known
}

// ErrTooLarge is why a file past the limit cannot be read.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", schema.MaxFile>>20)

var errStray = errors.New("only .yaml files are tasks; write it as one, bring it in with `baton import`, or move it out of " + layout.Dir)

// Parse reads data as the file of that name.
func Parse(file string, blob git.OID, data []byte) *Record {
	r := &Record{File: file, Place: layout.Of(file), Blob: blob}
	if r.Kind != layout.Other && !schema.ValidID(r.ID) {
		r.Err = errors.New("the file's name cannot be an id; rename it")
		return r
	}
	switch r.Kind {
	case layout.Task:
		r.Task, r.Err = schema.ParseTask(r.ID, data)
	case layout.Memory:
		r.Memory, r.Err = schema.ParseMemory(r.ID, data)
	case layout.Deletion:
		r.Deletion, r.Err = schema.ParseDeletion(r.ID, data)
	case layout.Config:
		r.Config = new(schema.Config)
		*r.Config, r.Err = schema.ParseConfig(data)
	case layout.Other:
		r.Err = errStray
	}
	return r
}

// Unreadable is the record of a file that could not be read at all.
func Unreadable(file string, err error) *Record {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Record{File: file, Place: layout.Of(file), Err: err}
}

// Unite returns what the readable records of one id and kind say together, or nil if there is none.
func Unite(parts []*Record) *Record {
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	}
	parts = slices.SortedFunc(slices.Values(parts), func(a, b *Record) int { return layout.Compare(a.File, b.File) })
	united := parts[0].Clone()
	united.Parts = parts[:1:1]
	for _, other := range parts[1:] {
		if other.isNamesakeOf(parts[0]) {
			united.Namesakes = append(united.Namesakes, other)
			continue
		}
		united.Parts = append(united.Parts, other)
		if united.Task != nil {
			united.Task = schema.MergeTasks(nil, united.Task, other.Task)
		} else {
			united.Memory = schema.MergeMemories(united.Memory, other.Memory)
		}
	}
	return united
}

// isNamesakeOf reports whether r is a deleted task, and not a copy of the one that has its name now.
func (r *Record) isNamesakeOf(now *Record) bool {
	if r.Task == nil || !r.Trashed || now.Trashed {
		return false
	}
	return !r.Task.CreatedAt.Equal(now.Task.CreatedAt) || r.Task.CreatedAt.IsZero() && r.Task.Title != now.Task.Title
}

// Clone returns a record whose fields may be replaced.
func (r *Record) Clone() *Record {
	return &Record{File: r.File, Place: r.Place, Blob: r.Blob, Task: r.Task, Memory: r.Memory, Deletion: r.Deletion, Config: r.Config, Err: r.Err, Parts: r.Parts, Namesakes: r.Namesakes, Withheld: r.Withheld}
}

// Files lists the records of the single files behind r.
func (r *Record) Files() []*Record {
	if r.Parts != nil {
		return r.Parts
	}
	return []*Record{r}
}

// Path is the record's file, relative to the top of the worktree.
func (r *Record) Path() string { return layout.Path(r.File) }

// Problem says why r cannot be read, or else which files share its id.
func (r *Record) Problem() schema.Problem {
	if len(r.Namesakes) > 0 {
		message := "has the name of another task in the trash, " + r.Namesakes[0].Path() + "; the next change gives that one a new name"
		return schema.Problem{Kind: "doubled", File: r.Path(), TaskID: r.ID, Message: message, Warning: true}
	}
	if r.Err == nil {
		var others []string
		for _, part := range r.Files()[1:] {
			others = append(others, part.Path())
		}
		message := "has the same id as " + strings.Join(others, " and ") + "; they read as one, and the next change leaves one file"
		return schema.Problem{Kind: "doubled", File: r.Path(), TaskID: r.ID, Message: message}
	}
	p := schema.Problem{Kind: "unreadable", File: r.Path(), Message: r.Err.Error()}
	if parse, ok := errors.AsType[*schema.ParseError](r.Err); ok {
		p.Line, p.Message, p.Fixable = parse.Line, parse.Cause, parse.Fixable
	} else if errors.Is(r.Err, errStray) {
		p.Kind, p.Warning = "stray", true
	}
	return p
}

// Problems lists what could not be read in the one file behind r.
func (r *Record) Problems() (problems []schema.Problem) {
	var id string
	switch {
	case r.Err != nil:
		return []schema.Problem{r.Problem()}
	case r.Config != nil:
		problems = slices.Clone(r.Config.Unclear)
	case r.Task != nil:
		problems, id = slices.Clone(r.Task.Unclear), r.ID
	}
	for i := range problems {
		problems[i].File, problems[i].TaskID = r.Path(), id
	}
	return problems
}

// HasMisplaced reports whether a merge has put another task's work into r's file.
func (r *Record) HasMisplaced() bool {
	return r.Task != nil && slices.ContainsFunc(r.Task.Unclear, func(p schema.Problem) bool { return p.Kind == schema.MisplacedKind })
}

// SettingProblem says why a setting of the config r cannot be read, if it cannot.
func (r *Record) SettingProblem(key string) (p schema.Problem, spoilt bool) {
	if r.Err != nil {
		return r.Problem(), true
	}
	p, spoilt = r.Config.Unreadable[key]
	p.File = r.Path()
	return p, spoilt
}

// Memo returns derive(r.Task), computed once. Every caller must pass the same
// function, and leave the result as it is.
func (r *Record) Memo(derive func(*schema.Task) []byte) []byte {
	if text := r.memo.Load(); text != nil {
		return *text
	}
	text := derive(r.Task)
	r.memo.Store(&text)
	return text
}

// Subject is what the file says, with a memory dressed as a task. It is nil if r is, or cannot be read.
func (r *Record) Subject() *schema.Task {
	switch {
	case r == nil:
		return nil
	case r.Memory != nil:
		m := r.Memory
		return &schema.Task{ID: m.ID, Title: m.Content, State: schema.State{Status: schema.Open},
			Paths: m.Paths, Project: m.Project, CreatedAt: m.CreatedAt, CreatedBy: m.CreatedBy}
	}
	return r.Task
}

// With returns a record of the same file whose Subject is t.
func (r *Record) With(t *schema.Task) *Record {
	if r = r.Clone(); r.Memory == nil {
		r.Task = t
		return r
	}
	r.Memory = new(*r.Memory)
	r.Memory.Content, r.Memory.Paths, r.Memory.Project = t.Title, t.Paths, t.Project
	return r
}

// Redacted reports whether a text has been taken out of r's task.
func (r *Record) Redacted() bool {
	if r.Task == nil || r.unredacted.Load() {
		return false
	}
	r.unredacted.Store(!schema.IsRedacted(r.Task))
	return !r.unredacted.Load()
}

// Without returns r, which may be nil, or a copy of it that has none of some secrets.
func (r *Record) Without(secrets schema.Secrets) *Record {
	if r == nil || len(secrets) == 0 {
		return r
	}
	clean := r.Clone()
	clean.Task, clean.Memory, clean.Deletion = secrets.FromTask(r.Task), secrets.FromMemory(r.Memory), secrets.FromDeletion(r.Deletion)
	if t := r.Subject(); t != nil {
		clean.Withheld = secrets.Count(t)
	}
	return clean
}

// Without returns data, a version of the file at that path, without some secrets.
func Without(secrets schema.Secrets, file string, data []byte) (_ []byte, err error) {
	for _, s := range secrets {
		switch {
		case err != nil || !s.InFile(data):
		case layout.Of(file).Kind == layout.Other:
			data = []byte(s.From(string(data)))
		default:
			data, err = s.FromFile(data, Blank(file))
		}
	}
	return data, err
}

// Blank returns a maker of empty records of the kind that a path holds.
func Blank(file string) func() schema.Record {
	place := layout.Of(file)
	return func() schema.Record {
		switch place.Kind {
		case layout.Memory:
			return new(schema.Memory)
		case layout.Deletion:
			return new(schema.Deletion)
		case layout.Config:
			return new(schema.Config)
		}
		return &schema.Task{ID: place.ID}
	}
}
