package history

import (
	"context"
	"strconv"
	"strings"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
)

// ChangedFile is what a commit did to one file of code.
type ChangedFile struct {
	Path string `json:"path"`
	// From is set if the file was renamed.
	From string `json:"from,omitempty"`
	// Added and Removed count lines, of which a binary file has none.
	Added   int  `json:"added"`
	Removed int  `json:"removed"`
	Binary  bool `json:"binary,omitempty"`
}

func (h *History) diffTree(ctx context.Context, commit string, how []string, paths ...string) (string, error) {
	args := append(append([]string{"diff-tree", "-r", "--root", "--no-commit-id", "--find-renames"}, how...), commit, "--", ":(top,exclude)"+layout.Dir)
	if paths == nil {
		args = append(args, ":(top)")
	}
	for _, path := range paths {
		args = append(args, ":(top,literal)"+path)
	}
	out, err := h.Repo.Run(ctx, git.Command{Args: args})
	return string(out), err
}

// Patch is a commit as `git show` prints it: for some paths, or else for all but the tasks folder.
func (h *History) Patch(ctx context.Context, commit string, paths ...string) (string, error) {
	out, err := h.diffTree(ctx, commit, []string{"--patch"}, paths...)
	return h.Secrets.From(out), err
}

// ChangedFiles lists the files outside the tasks folder that a commit has changed.
func (h *History) ChangedFiles(ctx context.Context, commit string) (files []ChangedFile, err error) {
	out, err := h.diffTree(ctx, commit, []string{"--numstat", "-z"})
	for fields := strings.Split(out, "\x00"); len(fields) > 1; fields = fields[1:] {
		counts := strings.SplitN(fields[0], "\t", 3)
		f := ChangedFile{Path: counts[2], Binary: counts[0] == "-"}
		f.Added, _ = strconv.Atoi(counts[0]) // which is 0 for a binary file
		f.Removed, _ = strconv.Atoi(counts[1])
		if f.Path == "" { // the two names of a renamed file follow
			f.From, f.Path, fields = fields[1], fields[2], fields[2:]
		}
		files = append(files, f)
	}
	return files, err
}
