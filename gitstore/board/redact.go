package board

import (
	"bytes"
	"context"
	"slices"
	"unicode/utf8"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/record"
	"baton/gitstore/internal/remote"
	"baton/gitstore/internal/store"
	"baton/schema"
)

// Redacted says where a text was taken out, and where it still is.
type Redacted struct {
	Outcome
	// Files are those that changed.
	Files []string
	// Commits, newest first, still have the text in a file that they wrote or in their message.
	Commits []string
	// Branches, local and remote, still have it in their files.
	Branches []string
	// Unfinished says which other place may still have it, and why. The call should then be repeated.
	Unfinished []string
}

// Redact takes a text out of this checkout's files, in one commit, and out of the clone's caches, its
// mail and the remote's document. From then on no call writes or shows it. It rewrites no history. Only the repository's owner may redact.
func (b *Board) Redact(ctx context.Context, call Call, text string) (Redacted, error) {
	if err := requireOwner(call, "redact"); err != nil {
		return Redacted{}, err
	}
	secret, err := schema.ParseSecret(text)
	if err != nil {
		return Redacted{}, answer.BadField("text", err)
	}
	s, v, err := b.look(ctx, call, access.Read|access.Write)
	if err != nil {
		return Redacted{}, err
	}
	// The search is too slow to hold the lock for.
	holding, unsearched := v.Snap.History().Holding(ctx, secret)
	res := Redacted{Commits: holding.Commits}
	v, out, err := s.Write(ctx, func(c *change.Change) (err error) {
		res.Files, res.Unfinished, err = c.Files.Redact(store.Redaction{Secret: secret, InGit: holding, Notes: notesElsewhere(c.View, secret), Now: c.Now})
		c.Files.Describe(message.Message{Verb: "redact", Subject: "a text", Agent: c.Agent})
		return err
	})
	if err != nil {
		return Redacted{}, err
	}
	res.Outcome = out
	if holding.Places == nil {
		res.Warnings = append(res.Warnings, "no task commit has that text, and Baton keeps no copy of it, so it cannot keep the text out of later writes")
	}
	step := func(place string, err error) {
		if err != nil {
			res.Unfinished = append(res.Unfinished, place+" may still have it: "+secret.From(err.Error()))
		}
	}
	step("the mail", b.clone.Live.Redact(secret))
	if setting := v.Snap.Remote; setting.Name != "" {
		step(setting.Ref+" on "+setting.Name, b.clone.Machine.Redact(ctx, setting, secret))
	}
	step("the copy of the remote", remote.Redact(v.Snap.StateDir(), secret))
	step("the logs of runs", b.Logs().Redact(secret))
	step("the caches", b.clone.Home().Wipe(ctx))
	step("commits that are not listed", unsearched)
	res.Branches, err = v.Snap.History().BranchesOf(holding)
	step("branches that are not listed", err)
	return res, nil
}

// notesElsewhere has, by task, the redacted form of the notes with a secret that only other branches have.
// Once this checkout has them too, the board shows them so, and a merge keeps them so.
func notesElsewhere(v *view.View, secret schema.Secret) map[string][]schema.Note {
	notes := map[string][]schema.Note{}
	for e := range v.Entries() {
		for _, n := range e.Notes {
			if n.Branch != "" && secret.In(n.Text) {
				notes[e.ID] = append(notes[e.ID], schema.Note{At: n.At, By: n.By, Text: secret.From(n.Text)})
			}
		}
	}
	return notes
}

// WithoutRedacted returns merged, a new version of a file in the tasks folder, without the texts that have been
// redacted. It keeps those that theirs has put back since base, as the revert of a redaction does. It reads no task.
func (b *Board) WithoutRedacted(file string, merged, base, theirs []byte) ([]byte, error) {
	secrets, err := b.clone.Home().Secrets()
	if err != nil {
		return nil, answer.AsError(err)
	}
	putBack := schema.TakenFromFile(theirs, base)
	secrets = slices.DeleteFunc(secrets, func(s schema.Secret) bool { return slices.Contains(putBack, s) })
	return record.Without(secrets, layout.Below(file), merged)
}

// redactedProblems finds the files into which a merge, or anything else, has brought a redacted text back.
func redactedProblems(v *view.View) (found []problem) {
	if len(v.Snap.Secrets()) == 0 {
		return nil
	}
	// A file that changes meanwhile is passed over, as by the other checks.
	_ = v.Snap.EachFile(func(r *record.Record, data []byte) error {
		// A word that only a key or a status has is Baton's own.
		if clean, err := record.Without(v.Snap.Secrets(), r.File, data); !v.SeesPast(r) || err == nil && bytes.Equal(clean, data) {
			return nil
		}
		p := schema.Problem{Kind: "redacted", File: r.Path(), Message: "a text that was redacted has come back into this file"}
		if t := r.Subject(); t != nil {
			p.TaskID, p.Fixable = t.ID, v.MayChange(t.Project)
		} else {
			p.Fixable = !v.Confined() && utf8.Valid(data) && !bytes.ContainsRune(data, 0)
		}
		found = append(found, problem{Problem: p, rewrite: func(c *change.Change) error { return c.Files.Rewrite(r, data) }})
		return nil
	})
	return found
}
