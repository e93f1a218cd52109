package codec

import (
	"slices"
	"time"

	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// WriteList appends a list of texts.
func WriteList[S ~string](w *Writer, list []S) {
	w.Len(len(list))
	for _, s := range list {
		w.String(string(s))
	}
}

// ReadList reads what WriteList wrote.
func ReadList[S ~string](r *Reader) []S { return readEach(r, func() S { return S(r.String()) }) }

// readEach reads a count, and then that many values. It returns nil for none.
func readEach[T any](r *Reader, read func() T) (list []T) {
	if count := r.Len(); count > 0 {
		list = make([]T, count)
	}
	for i := range list {
		list[i] = read()
	}
	return list
}

// Strings appends a list.
func (w *Writer) Strings(list []string) { WriteList(w, list) }

// Strings reads what Writer.Strings wrote.
func (r *Reader) Strings() []string { return ReadList[string](r) }

// Task appends t.
func (w *Writer) Task(t *schema.Task) {
	for _, f := range schema.Fields {
		switch p := f.Of(t).(type) {
		case *string:
			w.String(*p)
		case *[]string:
			WriteList(w, *p)
		case *time.Time:
			w.Time(*p)
		case *schema.Status:
			w.String(string(*p))
		case *int:
			w.Int(int64(*p))
		case *time.Duration:
			w.Int(int64(*p))
		case *schema.Priority:
			w.Int(int64(*p))
		case *schema.Due:
			w.Time(p.At)
			w.Int(int64(p.Kind))
		case **schema.Proof:
			w.proof(*p)
		case *[]schema.Receipt:
			WriteList(w, *p)
		case *[]schema.Note:
			w.Len(len(*p))
			for _, n := range *p {
				w.Time(n.At)
				w.String(n.By)
				w.String(n.Text)
			}
		}
	}
	w.Bool(t.Annotated)
	w.Len(len(t.Unclear))
	for _, p := range t.Unclear {
		w.String(p.Kind)
		w.Int(int64(p.Line))
		w.String(p.Message)
		w.Bool(p.Warning)
		w.Bool(p.Fixable)
	}
}

// Task reads what Writer.Task wrote.
func (r *Reader) Task() *schema.Task {
	t := new(schema.Task)
	for _, f := range schema.Fields {
		switch p := f.Of(t).(type) {
		case *string:
			*p = r.String()
		case *[]string:
			*p = r.Strings()
		case *time.Time:
			*p = r.Time()
		case *schema.Status:
			*p = r.status()
		case *int:
			*p = int(r.Int())
		case *time.Duration:
			*p = time.Duration(r.Int())
		case *schema.Priority:
			*p = schema.Priority(r.Int())
		case *schema.Due:
			*p = schema.Due{At: r.Time(), Kind: schema.DueKind(r.Int())}
		case **schema.Proof:
			*p = r.proof()
		case *[]schema.Receipt:
			*p = ReadList[schema.Receipt](r)
		case *[]schema.Note:
			*p = readEach(r, func() schema.Note { return schema.Note{At: r.Time(), By: r.String(), Text: r.String()} })
		}
	}
	t.Annotated = r.Bool()
	for range r.Len() {
		t.Unclear = append(t.Unclear, schema.Problem{Kind: r.String(), Line: int(r.Int()), Message: r.String(), Warning: r.Bool(), Fixable: r.Bool()})
	}
	return t
}

func (w *Writer) proof(p *schema.Proof) {
	w.Bool(p != nil)
	if p == nil {
		return
	}
	w.Strings(p.Checks)
	w.String(p.Code)
	w.Strings(p.Untracked)
	w.Bool(p.Forced)
	w.Bool(p.Lowered)
	w.Bool(p.Imported)
}

func (r *Reader) proof() *schema.Proof {
	if !r.Bool() {
		return nil
	}
	return &schema.Proof{Checks: r.Strings(), Code: r.String(), Untracked: r.Strings(), Forced: r.Bool(), Lowered: r.Bool(), Imported: r.Bool()}
}

// status returns one of the constants, which compare without a look at the file's bytes.
func (r *Reader) status() schema.Status {
	status, known := schema.Status(r.String()), []schema.Status{schema.Open, schema.Done, schema.InProgress, schema.Blocked}
	if i := slices.Index(known, status); i >= 0 {
		return known[i]
	}
	return status
}

// Memory appends m.
func (w *Writer) Memory(m *schema.Memory) {
	for _, s := range [...]string{m.ID, string(m.Kind), m.Content, m.Task, m.Project, m.CreatedBy} {
		w.String(s)
	}
	WriteList(w, m.Paths)
	w.Time(m.CreatedAt)
}

// Memory reads what Writer.Memory wrote.
func (r *Reader) Memory() *schema.Memory {
	return &schema.Memory{
		ID: r.String(), Kind: schema.MemoryKind(r.String()), Content: r.String(), Task: r.String(), Project: r.String(),
		CreatedBy: r.String(), Paths: r.Strings(), CreatedAt: r.Time(),
	}
}

// Deletion appends d.
func (w *Writer) Deletion(d *schema.Deletion) {
	for _, s := range [...]string{d.ID, d.By, d.Reason} {
		w.String(s)
	}
	WriteList(w, d.IDs)
	w.Time(d.At)
}

// Deletion reads what Writer.Deletion wrote.
func (r *Reader) Deletion() *schema.Deletion {
	return &schema.Deletion{ID: r.String(), By: r.String(), Reason: r.String(), IDs: r.Strings(), At: r.Time()}
}

// Record appends what a readable task, memory or deletion says.
func (w *Writer) Record(rec *record.Record) {
	switch rec.Kind {
	case layout.Task:
		w.Task(rec.Task)
	case layout.Memory:
		w.Memory(rec.Memory)
	default:
		w.Deletion(rec.Deletion)
	}
}

// Record fills rec, which has its Kind, from what Writer.Record wrote.
func (r *Reader) Record(rec *record.Record) {
	switch rec.Kind {
	case layout.Task:
		rec.Task = r.Task()
	case layout.Memory:
		rec.Memory = r.Memory()
	default:
		rec.Deletion = r.Deletion()
	}
}
