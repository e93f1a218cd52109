package git

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Head is where a worktree stands.
type Head struct {
	Ref    string // "refs/heads/main"; "" when detached
	Commit OID    // "" when the branch is unborn
}

// Ref is a named commit.
type Ref struct {
	Name   string
	Commit OID
	Target string // for a symbolic ref, the name that it leads to
}

var errBrokenRef = errors.New("damaged ref")

// Head returns where this worktree stands now.
func (r *Repo) Head() (Head, error) { return r.headOf(r.GitDir) }

func (r *Repo) headOf(gitDir string) (Head, error) {
	ref, err := r.refOf(gitDir, "HEAD")
	if err == nil && ref.Target == "" && ref.Commit == "" {
		err = fmt.Errorf("%s has no HEAD; was the worktree removed?", gitDir)
	}
	if ref.Target == "refs/heads/.invalid" {
		err = errors.New("the repository's refs moved to another format; start Baton again")
	}
	return Head{Ref: ref.Target, Commit: ref.Commit}, err
}

// Ref returns the ref of that full name, following symbolic refs. Its Commit is "" if it is missing.
func (r *Repo) Ref(name string) (Ref, error) { return r.refOf(r.GitDir, name) }

func (r *Repo) refOf(gitDir, name string) (Ref, error) {
	ref := Ref{Name: name}
	if !validRefName(name) {
		return ref, nil
	}
	if r.format.gitRefs {
		return r.askRef(gitDir, name)
	}
	for range 6 {
		path := r.refPath(gitDir, name)
		data, err := readFile(path)
		if name == "HEAD" { // a symlink under core.preferSymlinkRefs
			if target, linkErr := os.Readlink(path); linkErr == nil && strings.HasPrefix(target, "refs/") {
				data, err = []byte("ref: "+target), nil
			}
		}
		if absent(err) {
			// Git packs a ref before it deletes the loose file, so this order misses none.
			packed, err := r.packedRefs()
			if i, ok := slices.BinarySearchFunc(packed, name, compareRefName); ok {
				ref.Commit = packed[i].Commit
			}
			return ref, err
		}
		if err != nil {
			return ref, err
		}
		text := strings.TrimSpace(string(data))
		target, symbolic := strings.CutPrefix(text, "ref:")
		if !symbolic {
			if ref.Commit, err = ParseOID(text); err != nil {
				break
			}
			return ref, nil
		}
		name = strings.TrimSpace(target)
		ref.Target = name
		if name == "refs/heads/.invalid" {
			return ref, nil
		}
		if !validRefName(name) {
			break
		}
	}
	return ref, fmt.Errorf("%w %s; `git fsck` tells more", errBrokenRef, ref.Name)
}

// validRefName keeps a name from leading anywhere but to a ref.
func validRefName(name string) bool {
	if rest, ok := strings.CutPrefix(name, "refs/"); ok {
		// go-git refuses a dash at the start of a branch's name, which git allows in a ref.
		return plumbing.ReferenceName("refs/x/"+rest).Validate() == nil
	}
	return strings.HasSuffix(name, "HEAD") && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
}

func (r *Repo) refPath(gitDir, name string) string {
	own := !strings.HasPrefix(name, "refs/") || hasAnyPrefix(name, []string{"refs/bisect/", "refs/worktree/", "refs/rewritten/"})
	if !own {
		gitDir = r.CommonDir
	}
	return filepath.Join(gitDir, filepath.FromSlash(name))
}

func hasAnyPrefix(s string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}

func compareRefName(ref Ref, name string) int { return strings.Compare(ref.Name, name) }

func sortRefs(refs []Ref) []Ref {
	slices.SortFunc(refs, func(a, b Ref) int { return compareRefName(a, b.Name) })
	return refs
}

func (r *Repo) packedRefs() ([]Ref, error) {
	return r.packed.load(filepath.Join(r.CommonDir, "packed-refs"), func(data []byte) ([]Ref, error) {
		var refs []Ref
		for line := range strings.Lines(string(data)) {
			if line[0] == '#' || line[0] == '^' {
				continue
			}
			hex, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
			id, err := ParseOID(hex)
			if err != nil {
				return nil, fmt.Errorf("packed-refs is damaged: %w", err)
			}
			refs = append(refs, Ref{Name: name, Commit: id})
		}
		return sortRefs(refs), nil
	})
}

// Refs returns the refs whose names start with one of the prefixes, or all, sorted by name.
// As in git, damaged refs and symbolic refs that lead nowhere are left out.
func (r *Repo) Refs(prefixes ...string) ([]Ref, error) {
	if len(prefixes) == 0 {
		prefixes = []string{"refs/"}
	}
	if r.format.gitRefs {
		return r.askRefs(prefixes)
	}
	found := map[string]Ref{}
	for _, prefix := range prefixes {
		if err := r.looseRefs(refFolder(prefix), prefix, found); err != nil {
			return nil, err
		}
	}
	packed, err := r.packedRefs()
	if err != nil {
		return nil, err
	}
	for _, prefix := range prefixes {
		i, _ := slices.BinarySearchFunc(packed, prefix, compareRefName)
		for ; i < len(packed) && strings.HasPrefix(packed[i].Name, prefix); i++ {
			if _, loose := found[packed[i].Name]; !loose {
				found[packed[i].Name] = packed[i]
			}
		}
	}
	maps.DeleteFunc(found, func(_ string, ref Ref) bool { return ref.Commit == "" })
	return sortRefs(slices.Collect(maps.Values(found))), nil
}

// refFolder returns the deepest folder that holds every ref with the prefix.
func refFolder(prefix string) string {
	if !strings.HasPrefix(prefix, "refs/") {
		return "refs/"
	}
	return prefix[:strings.LastIndexByte(prefix, '/')+1]
}

func (r *Repo) looseRefs(folder, prefix string, found map[string]Ref) error {
	entries, err := os.ReadDir(r.refPath(r.GitDir, folder))
	if err != nil && !absent(err) {
		return err
	}
	for _, e := range entries {
		name := folder + e.Name()
		switch {
		case !strings.HasPrefix(name, prefix):
		case e.Type() == fs.ModeDir:
			err = r.looseRefs(name+"/", prefix, found)
		default:
			found[name], err = r.Ref(name)
		}
		if err != nil && !errors.Is(err, errBrokenRef) {
			return err
		}
	}
	return nil
}
