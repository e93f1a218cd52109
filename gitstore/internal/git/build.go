package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// builder makes objects in memory.
type builder struct {
	repo    *Repo
	order   []OID // an object comes after those it names
	objects map[OID]object
	edited  []OID // the trees that new ones replace
}

func (b *builder) add(o object) OID {
	id := b.repo.hash(o)
	if _, known := b.objects[id]; !known {
		b.objects[id] = o
		b.order = append(b.order, id)
	}
	return id
}

// treeEdit puts a target's blob, or its absence, at a path below the tree being edited.
type treeEdit struct {
	path string
	file *target
}

// editTree returns the tree with the edits made, or "" if that leaves it empty.
// A file keeps its mode, which is also noted in its target.
func (b *builder) editTree(id OID, edits []treeEdit) (OID, error) {
	old := b.objects[id].data
	if old == nil {
		var err error
		if old, err = b.repo.rawTree(id); err != nil {
			return "", err
		}
	}
	byName := map[string][]treeEdit{}
	for _, e := range edits {
		name, rest, _ := strings.Cut(e.path, "/")
		byName[name] = append(byName[name], treeEdit{rest, e.file})
	}

	var kept, made []rawEntry
	previous := map[string]rawEntry{}
	for rest := old; len(rest) > 0; {
		e, err := b.repo.firstEntry(rest)
		if err != nil {
			return "", err
		}
		rest = rest[len(e.whole):]
		if _, edited := byName[string(e.name)]; edited {
			previous[string(e.name)] = e
		} else {
			kept = append(kept, e)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		e, err := b.editEntry(name, previous[name], byName[name])
		if err != nil {
			return "", err
		}
		if len(e.id) > 0 {
			made = append(made, e)
		}
	}
	slices.SortFunc(made, compareEntries)

	data := make([]byte, 0, len(old)+64*len(made))
	for len(kept) > 0 || len(made) > 0 {
		if len(made) == 0 || len(kept) > 0 && compareEntries(kept[0], made[0]) < 0 {
			data, kept = append(data, kept[0].whole...), kept[1:]
			continue
		}
		data = append(strconv.AppendUint(data, uint64(made[0].mode), 8), ' ')
		data = append(append(append(data, made[0].name...), 0), made[0].id...)
		made = made[1:]
	}
	switch {
	case len(data) == 0:
		return "", nil
	case string(data) == string(old):
		return id, nil
	}
	b.edited = append(b.edited, id)
	return b.add(object{plumbing.TreeObject, data}), nil
}

func (b *builder) editEntry(name string, old rawEntry, edits []treeEdit) (rawEntry, error) {
	isDir := edits[0].path != ""
	clash := old.whole != nil && old.isDir() != isDir || old.mode == modeSubmodule ||
		slices.ContainsFunc(edits, func(e treeEdit) bool { return (e.path != "") != isDir })
	if clash {
		return rawEntry{}, fmt.Errorf("%s can't be committed: %s is in the way, as a file, folder, symlink or submodule; remove it and commit that",
			edits[0].file.path, name)
	}
	if isDir {
		id, err := b.editTree(OID(old.id), edits)
		return rawEntry{name: []byte(name), mode: modeDir, id: []byte(id)}, err
	}
	file := edits[0].file
	if file.mode == 0 {
		file.committed = OID(old.id)
	}
	file.mode = modeFile
	if old.mode == modeExecutable {
		file.mode = modeExecutable
	}
	if file.id != "" && file.id != OID(old.id) {
		b.add(object{plumbing.BlobObject, file.data})
	}
	return rawEntry{name: []byte(name), mode: file.mode, id: []byte(file.id)}, nil
}

// identity is a name and an address that are fit for a commit's header.
type identity struct{ name, email string }

// identityFor follows git's order of sources for role "author" or "committer".
// Where git would guess from the host or refuse, it is Baton's own.
func identityFor(config settings, role string) identity {
	first := func(values ...string) string {
		for i, v := range values {
			v = strings.Map(func(c rune) rune {
				if c < ' ' || c == '<' || c == '>' {
					return -1
				}
				return c
			}, v)
			values[i] = strings.Trim(v, ` ,:;"\'`)
		}
		return cmp.Or(values...)
	}
	env := "GIT_" + strings.ToUpper(role)
	return identity{
		first(os.Getenv(env+"_NAME"), config[role+".name"], config["user.name"], "Baton"),
		first(os.Getenv(env+"_EMAIL"), config[role+".email"], config["user.email"], os.Getenv("EMAIL"), "baton@localhost"),
	}
}

// Author is "NAME <ADDRESS>" as Baton's commits have it.
func (r *Repo) Author() (string, error) {
	config, err := r.settings()
	author := identityFor(config, "author")
	return author.name + " <" + author.email + ">", err
}

func gitTime(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) + t.Format(" -0700") }

func (i identity) at(t time.Time) string { return i.name + " <" + i.email + "> " + gitTime(t) }

// draft is a commit that lacks only its parent.
type draft struct {
	tree    OID
	message string
}

func cleanMessage(message string) string {
	message = strings.ToValidUTF8(strings.ReplaceAll(message, "\x00", "\uFFFD"), "\uFFFD")
	return strings.TrimRight(message, "\n") + "\n"
}

func (w *write) signs() bool { return isTrue(w.config["commit.gpgsign"]) && w.config.on("baton.sign") }

func (w *write) plainCommit(d draft, parent OID) OID {
	text := "tree " + d.tree.String() + "\n"
	if parent != "" {
		text += "parent " + parent.String() + "\n"
	}
	text += "author " + identityFor(w.config, "author").at(w.now) + "\n"
	text += "committer " + identityFor(w.config, "committer").at(w.commitTime) + "\n\n"
	return w.built.add(object{plumbing.CommitObject, []byte(text + d.message)})
}

// signedCommit has git make the commit. Its tree must be stored already.
func (w *write) signedCommit(ctx context.Context, d draft, parent OID) (OID, error) {
	return w.repo.commitTree(ctx, d, parent, "", true, w.identityEnv())
}

// commitTree has git make a commit, with the identities in env. encoding is that of the message, or "".
func (r *Repo) commitTree(ctx context.Context, d draft, parent OID, encoding string, sign bool, env []string) (OID, error) {
	args := append(slices.Clone(syncArgs), "-c", "i18n.commitEncoding="+cmp.Or(encoding, "UTF-8"), "commit-tree", d.tree.String())
	if parent != "" {
		args = append(args, "-p", parent.String())
	}
	if sign {
		args = append(args, "-S")
	}
	limited, cancel := context.WithTimeout(ctx, r.timing.sign)
	defer cancel()
	out, err := r.Run(limited, Command{Args: args, Env: env, Stdin: []byte(d.message)})
	const cure = "unlock the signing key, or run `git config baton.sign false` to leave Baton's commits unsigned"
	switch {
	case err == nil:
		return ParseOID(strings.TrimSpace(string(out)))
	case ctx.Err() != nil:
		return "", ctx.Err()
	case !sign:
		return "", err
	case errors.Is(err, context.DeadlineExceeded):
		return "", fmt.Errorf("signing the commit took more than %s; %s", r.timing.sign, cure)
	}
	return "", fmt.Errorf("signing the commit: %w; %s", err, cure)
}

func (w *write) identityEnv() []string {
	author, committer := identityFor(w.config, "author"), identityFor(w.config, "committer")
	return []string{
		"GIT_AUTHOR_NAME=" + author.name, "GIT_AUTHOR_EMAIL=" + author.email, "GIT_AUTHOR_DATE=@" + gitTime(w.now),
		"GIT_COMMITTER_NAME=" + committer.name, "GIT_COMMITTER_EMAIL=" + committer.email, "GIT_COMMITTER_DATE=@" + gitTime(w.commitTime),
	}
}
