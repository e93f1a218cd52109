package store

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/gitstore/atomicfile"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/neighbour"
	"baton/gitstore/internal/record"
	"baton/gitstore/internal/redaction"
	"baton/schema"
)

func (c Checkout) secrets(set *neighbour.Set) schema.Secrets {
	local, host := set.Defaults()
	own := []redaction.Line{{Base: local.Base, Tasks: local.Tasks}, {Base: set.Own().Base, Tasks: set.Own().Tasks}}
	for _, p := range set.Proposals {
		base, _ := c.archive.TasksOf(p.Base) // gathering the heads has read both
		tasks, _ := c.archive.TasksOf(p.Commit)
		own = append(own, redaction.Line{Base: base, Tasks: tasks})
	}
	return c.redactions.Secrets([]git.OID{local.Tasks, host.Tasks}, own)
}

// Secrets is Snapshot.Secrets without reading the task files.
func (s *Store) Secrets() (schema.Secrets, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	head, err := s.repo.Head()
	if err != nil {
		return nil, err
	}
	set, err := s.neighbours.Refresh(head, false)
	if err != nil {
		return nil, err
	}
	return s.secrets(set), nil
}

// EachFile calls visit with every plain file in the tasks folder, whatever its name. data is nil for one that is too large to search.
func (s *Snapshot) EachFile(visit func(r *record.Record, data []byte) error) error {
	for r := range s.All() {
		if r.Blob == "" {
			continue
		}
		data, err := s.Bytes(r)
		if err != nil {
			return err
		} else if err := visit(r, data); err != nil {
			return err
		}
	}
	dir := os.DirFS(filepath.Join(s.Root(), layout.Dir))
	return fs.WalkDir(dir, ".", func(file string, e fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || !e.Type().IsRegular() {
			return err
		}
		isFixed := file == ".gitattributes" || strings.HasPrefix(file, layout.RedactionsDir)
		if known := s.onDisk.At(file); isFixed || known != nil && known.Blob != "" {
			return nil
		}
		var data []byte
		if info, err := e.Info(); err == nil && info.Size() <= redaction.LargestFile {
			if data, err = fs.ReadFile(dir, file); err != nil {
				return err
			}
		}
		return visit(&record.Record{File: file, Blob: s.repo.HashBlob(data)}, data)
	})
}

// Redaction is a text to take out of the files.
type Redaction struct {
	Secret schema.Secret
	// InGit is where git has it.
	InGit history.Holding
	// Notes are those that each task's file is to gain.
	Notes map[string][]schema.Note
	Now   time.Time
}

// Redact stages each file that has the secret, with the secret taken out. changed lists those files, and
// unfinished says for each other file with the secret why it could not be changed. Two kinds of file are only
// rewritten in the work tree and not committed: one whose secret git never had, and one with a hand edit that
// Baton may not commit.
func (tx *Tx) Redact(req Redaction) (changed, unfinished []string, err error) {
	tx.rewritten = true
	tells := tx.tellingReceipts(req)
	var refusal error
	err = tx.EachFile(func(r *record.Record, data []byte) error {
		if why := beyondRedaction(req.Secret, r, data); why != "" {
			unfinished = append(unfinished, req.Secret.From(r.Path())+" "+why)
			return nil
		}
		blob := tx.Committed(r)
		_, isLaid := tx.laid[r.File]
		inFile := req.Secret.InFile(data)
		inGit := inFile && (blob == r.Blob || isLaid)
		if blob != r.Blob && blob != "" && !inGit {
			old, _ := tx.repo.ReadBlob(blob, redaction.LargestFile) // the search of history reports one that cannot be read
			inGit = req.Secret.InFile(old)
		}
		gains := r.Task != nil && blob != "" && (req.Notes[r.ID] != nil || slices.ContainsFunc(receiptsOf(r.Task), tells))
		if !inFile && !inGit && !gains {
			return nil
		}
		clean, err := redacted(r, data, req, tells)
		if errors.Is(err, errNotRewritable) {
			refusal = &git.Refusal{Path: r.Path(), Why: err.Error()}
			unfinished = append(unfinished, refusal.Error())
			return nil
		} else if err != nil {
			return err
		}
		changed = append(changed, r.Path())
		commits := inGit || gains
		if commits && blob != r.Blob && !isLaid {
			if refused := tx.checkHandEdit(original{r, clean}, blob); refused != nil {
				commits, unfinished = false, append(unfinished, refused.Error())
			}
		}
		if !commits {
			tx.Afterwards(func(Written) error { return atomicfile.Write(filepath.Join(tx.Root(), r.Path()), clean, 0o666) })
			return nil
		}
		err = tx.noteRead(r, data)
		tx.staged[r.File] = clean
		return err
	})
	if changed == nil { // then the text is more likely one of Baton's own words than a secret
		err = cmp.Or(err, refusal)
	}
	return changed, unfinished, cmp.Or(err, tx.flag(req))
}

// flag stages the file that makes every clone withhold the secret from now on. It does nothing if they do so
// already, or if git has never had the secret.
func (tx *Tx) flag(req Redaction) error {
	if req.InGit.Places == nil || slices.Contains(tx.Secrets(), req.Secret) {
		return nil
	}
	name := tx.NewID() + redaction.FlagExt
	_, host := tx.Heads.Defaults()
	landed := tx.History().FilesIn(host.Tasks, req.InGit)
	tx.staged[layout.RedactionsDir+name] = redaction.Flag(slices.DeleteFunc(landed, req.Secret.In))
	return tx.redactions.Record(name, cmp.Or(tx.head.Ref, "a detached HEAD"), req.InGit.Places)
}

// beyondRedaction says why a file that may have a secret cannot be rid of it, or is "".
func beyondRedaction(secret schema.Secret, r *record.Record, data []byte) string {
	const cure = "; change or delete it by hand"
	switch {
	case secret.In(r.File):
		return "has it in its name" + cure
	case r.Kind != layout.Other:
	case data == nil:
		return "is too large to be searched" + cure
	case bytes.IndexByte(data, 0) >= 0 && (secret.In(string(data)) || secret.In(string(schema.AsUTF8(data)))):
		return "has it, and is not UTF-8 text" + cure
	}
	return ""
}

func receiptsOf(t *schema.Task) []schema.Receipt {
	if t.Source != "" { // its own is by which an import knows it, and stands for the list's path
		return t.Receipts
	}
	return append([]schema.Receipt{t.Receipt}, t.Receipts...)
}

// tellingReceipts returns a test for the receipts that may be the hash of a request with the secret. They must
// go too, because a guess at the secret could be checked against them.
func (tx *Tx) tellingReceipts(req Redaction) func(schema.Receipt) bool {
	var telling []schema.Receipt
	for r := range tx.Tasks() {
		if req.InGit.IDs[r.ID] || schema.Has(r.Task, string(req.Secret)) {
			telling = append(telling, receiptsOf(r.Task)...)
		}
	}
	isNew := !slices.Contains(tx.Secrets(), req.Secret)
	return func(r schema.Receipt) bool { return isNew && slices.ContainsFunc(telling, r.SameRequest) }
}

var errNotRewritable = errors.New("has the text in a key, an id, a check or another place that Baton cannot rewrite; take it out of that file by hand, or give more of the text")

func redacted(r *record.Record, data []byte, req Redaction, tells func(schema.Receipt) bool) ([]byte, error) {
	clean, err := record.Without(schema.Secrets{req.Secret}, r.File, data)
	if err != nil {
		return nil, err
	}
	if req.Secret.InFile(clean) {
		return nil, errNotRewritable
	}
	task := record.Parse(r.File, "", clean).Task
	if task == nil {
		return clean, nil
	}
	task = task.WithNotes(req.Notes[r.ID])
	task.Receipts = slices.DeleteFunc(task.Receipts, tells)
	if tells(task.Receipt) {
		task.Receipt = ""
	}
	task.Version, task.UpdatedAt = task.Version+1, schema.Later(req.Now, task.UpdatedAt)
	return schema.RenderTask(clean, task)
}

// Rewrite stages a file as it is, unless it is staged already. Every write leaves out what has been redacted.
func (tx *Tx) Rewrite(r *record.Record, data []byte) error {
	if _, staged := tx.staged[r.File]; staged {
		return nil
	}
	err := tx.noteRead(r, data)
	tx.staged[r.File] = data
	return err
}

// withhold takes what has been redacted out of all that a plan would commit, and reports whether its last step had any.
func (tx *Tx) withhold(plan git.Plan) (had bool, err error) {
	for _, step := range plan.Steps {
		had = false
		for i, f := range step.Files {
			if f.Remove || len(tx.Secrets()) == 0 {
				continue
			}
			if step.Files[i].Data, err = record.Without(tx.Secrets(), layout.Below(f.Path), f.Data); err != nil {
				return false, err
			}
			had = had || !bytes.Equal(step.Files[i].Data, f.Data)
		}
	}
	return had, nil
}
