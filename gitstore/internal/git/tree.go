package git

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	modeType       = 0o170000
	modeDir        = 0o040000
	modeRegular    = 0o100000
	modeFile       = 0o100644
	modeExecutable = 0o100755
	modeSubmodule  = 0o160000
)

// TreeEntry is a name in a tree.
type TreeEntry struct {
	Name string
	Mode uint32
	ID   OID
}

// IsDir reports whether the entry is a tree.
func (e TreeEntry) IsDir() bool { return e.Mode&modeType == modeDir }

// IsRegular reports whether the entry is a file, and not a symlink or submodule.
func (e TreeEntry) IsRegular() bool { return e.Mode&modeType == modeRegular }

// FileDiff is a regular file that differs between two trees. Old or New is "" where it is absent.
type FileDiff struct {
	Path     string
	Old, New OID
}

var errBadTree = errors.New("a git tree is damaged; `git fsck` tells more")

// rawEntry is an entry that points into its tree's bytes. The zero value is the end of the tree.
type rawEntry struct {
	whole, name, id []byte
	mode            uint32
}

func (e rawEntry) isDir() bool { return e.mode&modeType == modeDir }

func (e rawEntry) entry() TreeEntry { return TreeEntry{string(e.name), e.mode, OID(e.id)} }

// idIf returns the entry's id if it is of that type.
func (e rawEntry) idIf(kind uint32) OID {
	if e.mode&modeType != kind {
		return ""
	}
	return OID(e.id)
}

func (r *Repo) firstEntry(tree []byte) (e rawEntry, err error) {
	if len(tree) == 0 {
		return e, nil
	}
	space := 0
	for ; space < len(tree) && tree[space]-'0' < 8; space++ {
		e.mode = e.mode<<3 | uint32(tree[space]-'0')
	}
	nul := bytes.IndexByte(tree, 0)
	end := nul + 1 + r.idSize()
	if nul <= space+1 || tree[space] != ' ' || end > len(tree) {
		return e, errBadTree
	}
	e.whole, e.name, e.id = tree[:end], tree[space+1:nul], tree[nul+1:end]
	return e, nil
}

// compareEntries is git's order, in which a folder's name ends in a slash.
func compareEntries(a, b rawEntry) int {
	n := min(len(a.name), len(b.name))
	if c := bytes.Compare(a.name[:n], b.name[:n]); c != 0 {
		return c
	}
	next := func(e rawEntry) byte {
		switch {
		case len(e.name) > n:
			return e.name[n]
		case e.isDir():
			return '/'
		}
		return 0
	}
	return cmp.Compare(next(a), next(b))
}

func (r *Repo) rawTree(id OID) ([]byte, error) {
	if id == "" {
		return nil, nil
	}
	return r.read(id, plumbing.TreeObject, noLimit)
}

// ReadTree returns a tree's entries in git's order. "" is the empty tree.
func (r *Repo) ReadTree(id OID) ([]TreeEntry, error) {
	tree, err := r.rawTree(id)
	if err != nil {
		return nil, err
	}
	entries, text := make([]TreeEntry, 0, len(tree)/(r.idSize()+20)), string(tree) // one copy for all names and ids
	for len(tree) > 0 {
		e, err := r.firstEntry(tree)
		if err != nil {
			return nil, err
		}
		end := len(e.whole)
		nul := end - len(e.id) - 1
		entries = append(entries, TreeEntry{text[nul-len(e.name) : nul], e.mode, OID(text[nul+1 : end])})
		tree, text = tree[end:], text[end:]
	}
	return entries, nil
}

// Lookup returns the entry at a slash-separated path below tree, or the zero entry.
func (r *Repo) Lookup(tree OID, path string) (TreeEntry, error) {
	name, rest, deeper := strings.Cut(path, "/")
	data, err := r.rawTree(tree)
	if err != nil {
		return TreeEntry{}, err
	}
	for len(data) > 0 {
		e, err := r.firstEntry(data)
		switch {
		case err != nil:
			return TreeEntry{}, err
		case string(e.name) != name:
			data = data[len(e.whole):]
		case deeper:
			return r.Lookup(e.idIf(modeDir), rest)
		default:
			return e.entry(), nil
		}
	}
	return TreeEntry{}, nil
}

// Diff returns the regular files whose contents differ between two trees, sorted by path.
// Either tree may be "". Equal subtrees are not read.
func (r *Repo) Diff(oldTree, newTree OID) ([]FileDiff, error) {
	return r.diff(nil, "", oldTree, newTree)
}

func (r *Repo) diff(changes []FileDiff, folder string, oldTree, newTree OID) ([]FileDiff, error) {
	if oldTree == newTree {
		return changes, nil
	}
	before, oldErr := r.rawTree(oldTree)
	after, newErr := r.rawTree(newTree)
	if err := cmp.Or(oldErr, newErr); err != nil {
		return nil, err
	}
	for len(before) > 0 || len(after) > 0 {
		a, err := r.firstEntry(before)
		if err != nil {
			return nil, err
		}
		if n := len(a.whole); n > 0 && bytes.HasPrefix(after, a.whole) {
			before, after = before[n:], after[n:]
			continue
		}
		b, err := r.firstEntry(after)
		if err != nil {
			return nil, err
		}
		if a.whole != nil && b.whole != nil {
			if order := compareEntries(a, b); order < 0 {
				b = rawEntry{}
			} else if order > 0 {
				a = rawEntry{}
			}
		}
		before, after = before[len(a.whole):], after[len(b.whole):]
		name := a.name
		if name == nil {
			name = b.name
		}
		if a.isDir() || b.isDir() {
			if changes, err = r.diff(changes, folder+string(name)+"/", OID(a.id), OID(b.id)); err != nil {
				return nil, err
			}
		} else if was, is := a.idIf(modeRegular), b.idIf(modeRegular); was != is {
			changes = append(changes, FileDiff{folder + string(name), was, is})
		}
	}
	return changes, nil
}
