package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"baton/gitstore/atomicfile"
	"baton/gitstore/board"
)

// projectFiles is the clients' files as they are to be. Nothing is written until save, so that a refusal changes nothing.
type projectFiles struct {
	root string
	// was and now are by real path, since two names may be links to one file. Nil is no file.
	was, now map[string][]byte
	origins  *origins
}

func newProjectFiles(b *board.Board) *projectFiles {
	return &projectFiles{b.Root(), map[string][]byte{}, map[string][]byte{}, readOrigins(b.PrivateDir())}
}

func (f *projectFiles) read(name string) (path string, data []byte, err error) {
	if path, err = resolveInside(f.root, name); err != nil {
		return "", nil, err
	}
	if _, ok := f.now[path]; !ok {
		if data, err = os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", nil, err
		}
		f.was[path], f.now[path] = data, data
	}
	return path, f.now[path], nil
}

// text is nil if there is no file with that name, or it cannot be read.
func (f *projectFiles) text(name string) []byte {
	_, data, _ := f.read(name)
	return data
}

// areOne reports whether two names are of one file, as when one is a link to the other.
func (f *projectFiles) areOne(a, b string) bool {
	first, _, err := f.read(a)
	second, _, _ := f.read(b)
	return a == b || err == nil && first == second
}

// edit changes the file with a name, as a part's Install or Remove does.
func (f *projectFiles) edit(name string, change func([]byte) ([]byte, bool, error)) (changed bool, err error) {
	path, data, err := f.read(name)
	if err == nil {
		data, changed, err = change(data)
	}
	if changed && err == nil {
		f.now[path] = data
	}
	return changed, err
}

func (f *projectFiles) save() error {
	for _, path := range slices.Sorted(maps.Keys(f.now)) {
		var err error
		switch data := f.now[path]; {
		case bytes.Equal(data, f.was[path]) && (data == nil) == (f.was[path] == nil):
		case data == nil:
			err = os.Remove(path)
			for dir := filepath.Dir(path); dir != f.root && os.Remove(dir) == nil; { // a folder with other files stays
				dir = filepath.Dir(dir)
			}
		default:
			if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
				err = atomicfile.Write(path, data, 0o666)
			}
		}
		if err != nil {
			return err
		}
	}
	return f.origins.save()
}

// resolveInside follows the symbolic links in name, which need not exist. A
// cloned repository chooses its links, so they may not lead out of it.
func resolveInside(root, name string) (string, error) {
	path := root
	for part := range strings.SplitSeq(name, "/") {
		path = filepath.Join(path, part)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var err error
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return "", err
		}
		if rel, err := filepath.Rel(root, path); err != nil || !filepath.IsLocal(rel) {
			return "", fmt.Errorf("%s is a link that leads out of the repository", part)
		}
	}
	return path, nil
}
