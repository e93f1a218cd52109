package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/schema"
	"baton/schema/phrase"
)

// Holding is where git still has a text.
type Holding struct {
	// Commits, newest first, wrote a file with it or have it in their message.
	Commits []string
	// Branches, local and remote, have such a file now.
	Branches []string
}

// Holding searches every commit that a ref, a worktree or a reflog reaches.
func (h *History) Holding(ctx context.Context, secret schema.Secret) (found Holding, err error) {
	commits, err := h.between(ctx, nil, nil, "--all", "--reflog")
	if err != nil {
		return found, err
	}
	seen, err := h.sightingsIn(ctx, commits)
	if err != nil {
		return found, err
	}
	holds := map[git.OID]bool{} // of blobs and commits
	for _, s := range slices.DeleteFunc(seen, sighting.isRemoval) {
		if _, known := holds[s.file.ID]; !known {
			data, err := h.Repo.ReadBlob(s.file.ID, 16*schema.MaxFile)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return found, err
			}
			holds[s.file.ID] = secret.InFile(data)
		}
		holds[s.commit] = holds[s.commit] || holds[s.file.ID]
	}
	rewrapped := phrase.OneLine(string(secret))
	for hex := range strings.FieldsSeq(string(commits)) {
		id, _ := git.ParseOID(hex)
		commit, err := h.Repo.ReadCommit(id)
		if err != nil {
			return found, err
		}
		if holds[id] || strings.Contains(phrase.OneLine(commit.Message), rewrapped) {
			found.Commits = append(found.Commits, hex)
		}
	}
	found.Branches, err = h.branchesWith(func(file archive.File) bool { return holds[file.ID] })
	return found, err
}

// branchesWith names the local and remote branches that have such a file.
func (h *History) branchesWith(such func(archive.File) bool) (names []string, err error) {
	refs, err := h.Repo.Refs("refs/heads/", "refs/remotes/")
	for _, ref := range refs {
		tree, err := h.treeAt(ref.Commit)
		if err != nil {
			return nil, err
		}
		has := func(folder *archive.Folder) bool { return slices.ContainsFunc(slices.Collect(folder.Files()), such) }
		if ref.Target == "" && slices.ContainsFunc(tree, has) {
			names = append(names, strings.SplitN(ref.Name, "/", 3)[2])
		}
	}
	return names, err
}
