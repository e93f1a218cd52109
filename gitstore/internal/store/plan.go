package store

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/message"
	"baton/schema"
)

// plan turns what is staged into commits: hand edits first, then adoptions, then the change.
func (tx *Tx) plan() (git.Plan, error) {
	plan := git.Plan{Parent: tx.head, Expect: map[string]git.OID{}, At: tx.store.opts.Now(), Progress: tx.report}
	committed := tx.Heads.Own().Tasks
	err := tx.addBoilerplate(committed)
	style, styleErr := tx.styleWith(tx.config)
	if err = cmp.Or(err, tx.Require("format"), styleErr); err != nil {
		return plan, err
	}
	plan.Repair = func() string {
		const why = "That commit had read the index before these changes were made, so it undid them in HEAD. The work tree kept them."
		return message.Message{Verb: "restore", Subject: "what a concurrent git commit dropped", Body: why, Agent: tx.message.Agent}.Text(style)
	}
	adopted := map[string]bool{}
	for _, f := range tx.adopted {
		adopted[f.Path] = true
	}
	var files, handEdits []git.File
	var handEdited []string
	for _, p := range slices.Sorted(maps.Keys(tx.staged)) {
		data := tx.staged[p]
		old, onDisk := tx.read[p]
		if data == nil && !onDisk && !adopted[layout.Path(p)] {
			continue // filed and moved on within this transaction
		}
		// Ignore rules are for tasks and memories. One for "log/" or ".*" does not mean Baton's own files, once it has a folder.
		kind := layout.Of(p).Kind
		forced := tx.moved[p] || committed != "" && (kind == layout.Deletion || kind == layout.Other)
		files = append(files, git.File{Path: layout.Path(p), Data: data, Remove: data == nil, Forced: forced})
		plan.Expect[layout.Path(p)] = ""
		if !onDisk {
			continue
		}
		plan.Expect[layout.Path(p)] = old.Blob
		if blob := tx.Committed(old.Record); blob != old.Blob && !tx.rewritten {
			if err := tx.checkHandEdit(old, blob); err != nil {
				return plan, err
			}
			handEdits, handEdited = append(handEdits, git.File{Path: layout.Path(p), Data: old.data}), append(handEdited, old.ID)
		}
	}
	prepare := func(verb, subject string, ids []string, files []git.File) {
		what := fmt.Sprintf("%d files", len(ids))
		if len(ids) == 1 {
			what = ids[0]
		}
		if len(files) > 0 {
			m := message.Message{Verb: verb, Subject: subject + what, Tasks: ids, Agent: tx.message.Agent}
			plan.Steps = append(plan.Steps, git.Step{Message: m.Text(style), Files: files})
		}
	}
	prepare("record", "a hand edit of ", handEdited, handEdits)
	prepare("adopt", "", tx.adoptees, tx.adopted)
	tx.message.Subject, tx.message.Body = tx.Secrets().From(tx.message.Subject), tx.Secrets().From(tx.message.Body)
	plan.Steps = append(plan.Steps, git.Step{Message: tx.message.Text(style), Files: files})
	return plan, nil
}

// checkHandEdit refuses to commit what someone has typed into a file, unless `git commit` would
// take it unchecked and it brings no credential. blob is the file's committed version, or "".
func (tx *Tx) checkHandEdit(edited original, blob git.OID) error {
	const cure = "; commit it yourself or take it back, and try again"
	if hooked, err := tx.repo.HasHook("pre-commit"); err != nil {
		return err
	} else if hooked {
		return &git.Refusal{Path: edited.Path(), Why: "has an uncommitted edit, which must pass the repository's pre-commit hook, and Baton runs no hooks" + cure}
	}
	kind := schema.Credential(string(edited.data), tx.store.opts.Now(), func(credential string) bool {
		committed, _ := tx.repo.ReadBlob(blob, schema.MaxFile) // what cannot be read has none
		return bytes.Contains(committed, []byte(credential))
	})
	if kind != "" {
		return &git.Refusal{Path: edited.Path(), Why: "has an uncommitted edit with what looks like " + kind + cure}
	}
	return nil
}
