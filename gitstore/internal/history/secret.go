package history

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/redaction"
	"baton/schema"
	"baton/schema/phrase"
)

// Holding is where git still has a text.
type Holding struct {
	// Commits, newest first, wrote a file with it or have it in their message.
	Commits []string
	// IDs are the tasks and memories that have had it, and Places some of the files that git has it in.
	IDs    map[string]bool
	Places []redaction.Place

	paths []string
	holds map[git.OID]bool
}

// Holding searches every commit that a ref, a worktree or a reflog reaches.
func (h *History) Holding(ctx context.Context, secret schema.Secret) (found Holding, err error) {
	commits, err := h.between(ctx, nil, nil, "--all", "--reflog")
	if err != nil {
		return found, err
	}
	seen, err := h.sightingsIn(ctx, commits.order)
	if err != nil {
		return found, err
	}
	const mostPlaces = 50
	holds := map[git.OID]bool{} // of blobs and commits
	paths := map[string]bool{}
	found.IDs = map[string]bool{}
	for _, s := range slices.DeleteFunc(seen, sighting.isRemoval) {
		if _, known := holds[s.file.ID]; !known {
			data, err := h.Repo.ReadBlob(s.file.ID, redaction.LargestFile)
			if err = cmp.Or(ctx.Err(), err); err != nil && !errors.Is(err, git.ErrTooLarge) {
				return found, err
			}
			var spot schema.Spot
			if spot, holds[s.file.ID] = secret.SpotIn(data); holds[s.file.ID] && len(found.Places) < mostPlaces {
				found.Places = append(found.Places, redaction.Place{Blob: s.file.ID.String(), Spot: spot, Spare: found.Places != nil})
			}
		}
		if holds[s.file.ID] {
			holds[s.commit], paths[s.file.Path], found.IDs[s.id] = true, true, true
		}
	}
	rewrapped := phrase.OneLine(string(secret))
	for _, id := range commits.order {
		commit, err := h.Repo.ReadCommit(id)
		if err != nil {
			return found, err
		}
		if holds[id] || strings.Contains(phrase.OneLine(commit.Message), rewrapped) {
			found.Commits = append(found.Commits, id.String())
		}
	}
	found.paths, found.holds = slices.Sorted(maps.Keys(paths)), holds
	return found, nil
}

// BranchesOf names the local and remote branches that now have one of the files that were found.
func (h *History) BranchesOf(found Holding) (names []string, err error) {
	refs, err := h.Repo.Refs("refs/heads/", "refs/remotes/")
	for _, ref := range refs {
		tasks, err := h.TasksOf(ref.Commit)
		if err != nil {
			return nil, err
		}
		if ref.Target == "" && len(h.FilesIn(tasks, found)) > 0 {
			names = append(names, strings.SplitN(ref.Name, "/", 3)[2])
		}
	}
	return names, err
}

// FilesIn lists those of the files that were found which a tasks folder has with the secret.
func (h *History) FilesIn(tasks git.OID, found Holding) []string {
	return slices.DeleteFunc(slices.Clone(found.paths), func(path string) bool {
		file, _ := h.Repo.Lookup(tasks, path) // what cannot be read does not have it
		return !found.holds[file.ID]
	})
}
