// Package redaction knows which texts have been redacted, so that Baton never writes or serves them again,
// and keeps no form of them. A redaction commits a flag: a file with a random name. The commit
// that brought the flag shows what was taken out, and a clone remembers only where git has that anyway.
package redaction

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/proposal"
	"baton/schema"
)

// Flag returns the content of a flag. It lists landed, the files in which the default branch has the text.
// After a squash, one commit has the redaction among other changes, and only in those files is a removed text
// sure to be the secret.
func Flag(landed []string) []byte {
	const forReviewers = "The commit that added this file redacted a text. While it is here, Baton does not write or show that text."
	return []byte(strings.Join(append([]string{forReviewers}, landed...), "\n") + "\n")
}

// FlagExt ends a flag's name. Without it, an earlier release would advise moving the file away as a stray task.
const FlagExt = ".flag"

// LargestFile bounds the files that are searched for a secret.
const LargestFile = 16 * schema.MaxFile

// Place is where git has a secret.
type Place struct {
	Blob string `json:"blob"`
	schema.Spot
	// Spare marks a place with the same text as the one before, in case git prunes that.
	Spare bool `json:"spare,omitempty"`
}

// entry is what a clone knows of one flag.
type entry struct {
	Places []Place `json:"places"`
	// MadeOn is the ref on which this clone made the redaction, until the default branch has its flag.
	MadeOn string `json:"made_on,omitempty"`
	// Shallow means that the places were looked for in a history that was cut.
	Shallow bool `json:"shallow,omitempty"`
}

type entries struct {
	ByFlag map[string]entry `json:"by_flag"`
}

// Ledger is a clone's knowledge of its redactions.
type Ledger struct {
	archive *archive.Archive
	file    *live.File[entries]
}

// Open touches no file.
func Open(a *archive.Archive) *Ledger {
	return &Ledger{a, live.NewFile[entries](filepath.Join(a.Repo.StateDir(), "redactions.json"))}
}

// Record notes a redaction that is about to be committed on a ref, so that it counts in every worktree at once.
func (l *Ledger) Record(flag, ref string, places []Place) error {
	return l.save(flag, entry{Places: places, MadeOn: ref})
}

func (l *Ledger) save(flag string, e entry) error {
	return l.file.Update(func(all *entries) error {
		if all.ByFlag == nil {
			all.ByFlag = map[string]entry{}
		}
		all.ByFlag[flag] = e
		return nil
	})
}

// Line is the tasks folder of a branch, and the one from which that branch set out.
type Line struct{ Base, Tasks git.OID }

// Secrets lists the texts that this clone has redacted, and those whose flags are in certain tasks folders.
// landed are the default branch's folders, and own are those of this checkout and the proposals. A line in own
// that has removed a flag takes that redaction back. No other head counts, since it may be a stranger's.
func (l *Ledger) Secrets(landed []git.OID, own []Line) (secrets schema.Secrets) {
	known, onDefault := l.file.Read().ByFlag, l.flagsIn(landed...)
	flags := maps.Clone(onDefault)
	for _, line := range own {
		maps.Copy(flags, l.flagsIn(line.Tasks))
	}
	for flag, e := range known {
		if e.MadeOn != "" && !flags[flag] && !l.isTakenBack(flag, e) {
			flags[flag] = true
		}
	}
	for i := 0; i < len(own) && len(flags) > 0; i++ {
		had, has := l.flagsIn(own[i].Base), l.flagsIn(own[i].Tasks)
		maps.DeleteFunc(flags, func(flag string, _ bool) bool { return had[flag] && !has[flag] })
	}
	for flag := range flags {
		e, found := known[flag]
		stale, landing := !found || e.Shallow && !l.archive.Repo.Shallow(), e.MadeOn != "" && onDefault[flag]
		var err error
		if stale {
			e.Shallow = l.archive.Repo.Shallow()
			e.Places, err = l.find(flag)
		}
		e.MadeOn = ""
		if err == nil && (stale || landing) {
			_ = l.save(flag, e) // a clone that cannot be written to looks each time
		}
		secrets = append(secrets, l.read(e.Places)...)
	}
	slices.SortFunc(secrets, func(a, b schema.Secret) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(secrets)
}

// flagsIn passes over a folder that cannot be read, which is reported with its head.
func (l *Ledger) flagsIn(folders ...git.OID) map[string]bool {
	flags := map[string]bool{}
	for _, tasks := range slices.Compact(folders) {
		dir, _ := l.archive.Repo.Lookup(tasks, strings.TrimSuffix(layout.RedactionsDir, "/"))
		if !dir.IsDir() {
			continue
		}
		files, _ := l.archive.Repo.ReadTree(dir.ID)
		for _, f := range files {
			if strings.HasSuffix(f.Name, FlagExt) {
				flags[f.Name] = true
			}
		}
	}
	return flags
}

// isTakenBack reports whether a redaction that this clone has made is reverted: on its
// own branch or, once that has been deleted, on another that it was merged into.
func (l *Ledger) isTakenBack(flag string, e entry) bool {
	if ref, _ := l.archive.Repo.Ref(e.MadeOn); ref.Commit != "" {
		tasks, _ := l.archive.TasksOf(ref.Commit)
		return !l.flagsIn(tasks)[flag]
	}
	args := []string{"--literal-pathspecs", "rev-list", "--max-count=1", "--branches", "--", layout.Path(layout.RedactionsDir + flag)}
	if merged, _ := l.archive.Repo.Run(context.Background(), git.Command{Args: args}); len(merged) == 0 {
		return false
	}
	e.MadeOn = ""
	_ = l.save(flag, e) // from now on it counts wherever its flag is
	return true
}

// read passes over what git has pruned.
func (l *Ledger) read(places []Place) (secrets schema.Secrets) {
	for _, p := range places {
		if p.Spare && secrets != nil {
			continue
		}
		blob, _ := git.ParseOID(p.Blob)
		data, _ := l.archive.Repo.ReadBlob(blob, LargestFile)
		if secret, ok := p.Read(data); ok {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

// find works out what the commits that brought a flag took out. One may be a squash, with other changes beside.
func (l *Ledger) find(flag string) (places []Place, err error) {
	repo := l.archive.Repo
	args := []string{"--literal-pathspecs", "rev-list", "--all", "--no-merges", "--", layout.Path(layout.RedactionsDir + flag)}
	out, err := repo.Run(context.Background(), git.Command{Args: args})
	found := map[schema.Secret]bool{}
	for hex := range strings.FieldsSeq(string(out)) {
		id, _ := git.ParseOID(hex)
		commit, err := repo.ReadCommit(id)
		if err != nil {
			return nil, err
		}
		changes, err := proposal.Between(l.archive, cmp.Or(commit.Parents...), id, nil)
		if err != nil {
			return nil, err
		}
		for _, c := range l.telling(commit, flag, changes) {
			plain, _ := repo.ReadBlob(c.Old.Blob, LargestFile) // what is too large was not redacted
			marked, _ := repo.ReadBlob(c.New.Blob, LargestFile)
			for _, secret := range schema.TakenFromFile(plain, marked) {
				if spot, ok := secret.SpotIn(plain); ok && !found[secret] {
					places, found[secret] = append(places, Place{Blob: c.Old.Blob.String(), Spot: spot}), true
				}
			}
		}
	}
	return places, err
}

// telling picks the changes of a commit from which the redacted text can be worked out. Those are all its
// changes if it is the redaction itself, and otherwise the files that its flag lists.
func (l *Ledger) telling(commit *git.Commit, flag string, changes map[string]proposal.Edit) (picked []proposal.Edit) {
	own, _ := message.Parse(commit.Message)
	file, _ := l.archive.Repo.Lookup(commit.Tree, layout.Path(layout.RedactionsDir+flag))
	text, _ := l.archive.Repo.ReadBlob(file.ID, LargestFile) // a flag that cannot be read names no file
	landed := map[string]bool{}
	for _, file := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		landed[layout.Key(cmp.Or(file, "."))] = true
	}
	for key, c := range changes {
		if c.Old != nil && c.New != nil && (own.Verb == "redact" || landed[key]) {
			picked = append(picked, c)
		}
	}
	return picked
}
