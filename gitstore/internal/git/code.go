package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Content is one file of a worktree or a commit, as git would commit it.
type Content struct {
	Path string
	// Mode and ID are as git prints them. A submodule's ID is that of its commit.
	Mode, ID string
	// Untracked marks a file that is not in the index, and Unstaged one that the index does not have as it is.
	Untracked, Unstaged bool
}

// IsSubmodule also holds for any other repository within the worktree.
func (c Content) IsSubmodule() bool { return c.Mode == submoduleMode }

const plainMode, programMode, linkMode, submoduleMode = "100644", "100755", "120000", "160000"

// ContentsOf lists a commit's files by path. There are none if commit is "".
func (r *Repo) ContentsOf(ctx context.Context, commit OID) (files []Content, err error) {
	if commit == "" {
		return nil, nil
	}
	out, err := r.git(ctx, "ls-tree", "-r", "-z", "--full-tree", commit.String())
	for line := range strings.FieldsFuncSeq(string(out), isNUL) {
		about, path, _ := strings.Cut(line, "\t")
		words := strings.Fields(about) // the mode, the type and the id
		files = append(files, Content{Path: path, Mode: words[0], ID: words[2]})
	}
	slices.SortFunc(files, byPath)
	return files, err
}

// Contents lists by path the worktree's files as they are on disk, but for those that git ignores and those in
// the folder except, which may be "". A submodule has the ID that the index gives it, if any. Nothing is stored,
// and nothing in the git folder is written.
func (r *Repo) Contents(ctx context.Context, except string) ([]Content, error) {
	args := []string{"ls-files", "-z", "-v", "--stage", "--modified", "--others", "--exclude-standard", "--", ":(top)"}
	if except != "" {
		args = append(args, ":(top,exclude)"+except)
	}
	out, err := r.git(ctx, args...)
	if err != nil {
		return nil, err
	}
	var files []Content
	var toHash []int
	for _, listed := range readListing(string(out)) {
		onDisk, err := r.lookAt(&listed)
		if err != nil {
			return nil, err
		} else if !onDisk {
			continue
		}
		if listed.ID == "" && !listed.IsSubmodule() {
			toHash = append(toHash, len(files))
		}
		files = append(files, listed.Content)
	}
	return files, r.hashFiles(ctx, files, toHash)
}

func isNUL(r rune) bool { return r == 0 }

func byPath(a, b Content) int { return strings.Compare(a.Path, b.Path) }

// listedFile is what `git ls-files` says of a path.
type listedFile struct {
	Content
	// unsure means that the index may not have what is on disk, and sparse that the file need not be there.
	unsure, sparse bool
}

// readListing gives each path once. Git lists a changed file a second time, and one in conflict once for each side.
func readListing(out string) (files []listedFile) {
	for line := range strings.FieldsFuncSeq(out, isNUL) {
		tag, rest := line[0], line[len("H "):]
		// Any tag but H marks a file that has changed, or one that git has been told not to look at.
		f := listedFile{Content: Content{Path: strings.TrimSuffix(rest, "/"), Untracked: true}, unsure: tag != 'H', sparse: tag == 'S' || tag == 's'}
		if tag != '?' {
			about, path, _ := strings.Cut(rest, "\t")
			words := strings.Fields(about) // the mode, the id and the stage
			f.Content = Content{Path: path, Mode: words[0], ID: words[1]}
		}
		if last := len(files) - 1; last >= 0 && files[last].Path == f.Path {
			files[last].unsure = true
		} else {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(a, b listedFile) int { return byPath(a.Content, b.Content) })
	return files
}

// lookAt corrects f by what is on disk, and reports whether it counts. It leaves a file that must be hashed without an ID.
func (r *Repo) lookAt(f *listedFile) (counts bool, err error) {
	if !f.unsure {
		return true, nil
	}
	path := r.workPath(f.Path)
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return f.sparse, nil
	case err != nil:
		return false, err
	case info.IsDir() && f.Untracked: // git names a folder only if it is a repository
		f.Mode = submoduleMode
		return true, nil
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		f.Mode, f.ID, f.Unstaged = linkMode, r.HashBlob([]byte(filepath.ToSlash(target))).String(), true
		return true, err
	case !info.Mode().IsRegular():
		return f.IsSubmodule(), nil
	}
	config, err := r.settings()
	isOff := func(key string) bool { return config[key] != "" && !config.on(key) }
	switch {
	case f.Mode == linkMode && isOff("core.symlinks"):
	case isOff("core.filemode"):
		f.Mode = cmp.Or(f.Mode, plainMode)
	case info.Mode()&0o100 != 0:
		f.Mode = programMode
	default:
		f.Mode = plainMode
	}
	f.ID, f.Unstaged = "", true
	return true, err
}

// hashFiles has git give the files at those indexes their ids, so that line ends and filters count as in a commit.
func (r *Repo) hashFiles(ctx context.Context, files []Content, indexes []int) error {
	if indexes == nil {
		return nil
	}
	var paths bytes.Buffer
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	for _, i := range indexes {
		paths.WriteString(`"` + quote.Replace(files[i].Path) + "\"\n")
	}
	out, err := r.Run(ctx, Command{Args: []string{"hash-object", "--stdin-paths"}, Stdin: paths.Bytes()})
	if err != nil {
		return fmt.Errorf("a file of the worktree cannot be read; remove it, or have git ignore it: %w", err)
	}
	for n, id := range strings.Fields(string(out)) {
		files[indexes[n]].ID = id
	}
	return nil
}
