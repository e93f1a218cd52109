package git

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"baton/gitstore/internal/failpoint"
	"baton/gitstore/internal/gitindex"
	"baton/gitstore/internal/inuse"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// sameFile reports whether two paths lead to one file. On macOS they may differ in letter case.
func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// readLine returns a one-line file without its line end, or "" if it can't be read.
func readLine(path string) string {
	data, _ := readFile(path)
	return strings.TrimRight(string(data), "\r\n")
}

func readFile(path string) ([]byte, error) {
	data, _, err := readFileInfo(path)
	return data, err
}

// readFileInfo returns the contents and the description of one and the same file.
func readFileInfo(path string) ([]byte, fs.FileInfo, error) {
	return readFileInto(path, func(size int) []byte { return make([]byte, size) })
}

func readFileInto(path string, buffer func(size int) []byte) ([]byte, fs.FileInfo, error) {
	f, err := inuse.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return nil, nil, err
	}
	defer discard(f.Close)
	info, err := f.Stat()
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	data := buffer(int(info.Size()))
	n, err := io.ReadFull(f, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // it shrank
	}
	return data[:n], info, err
}

// saveHint writes a state file whose loss does no harm, so it reports no failure. It overwrites the old text
// in place, because ext4 flushes a file at once after a truncation or a rename.
func (r *Repo) saveHint(path, text string) {
	if f, err := inuse.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666); err == nil {
		_, _ = f.WriteString(text)
		discard(f.Close)
		_ = r.format.sharing.apply(path)
	}
}

// link makes a hard link. Its failpoint stands for a filesystem that has none.
func link(old, name string) error {
	if err := failpoint.Hit("link"); err != nil {
		return err
	}
	return os.Link(old, name)
}

// discard runs a clean-up whose failure changes nothing for the caller.
func discard(cleanUp func() error) { _ = cleanUp() }

// resolve makes a path that is relative to base absolute, without symlinks where it exists.
func resolve(base, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if direct, err := filepath.EvalSymlinks(path); err == nil {
		return direct
	}
	return filepath.Clean(path)
}

// parsedFile keeps the parsed form of a file that git only ever replaces whole.
type parsedFile[T any] struct {
	mu    sync.Mutex
	stat  gitindex.Stat
	value T
}

// load returns the zero T if there is no file.
func (p *parsedFile[T]) load(path string, parse func([]byte) (T, error)) (value T, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	info, err := os.Stat(path)
	if err == nil && gitindex.StatOf(info) == p.stat {
		return p.value, nil
	}
	var data []byte
	if err == nil {
		data, info, err = readFileInfo(path)
	}
	if absent(err) {
		return value, nil
	}
	if err != nil {
		return value, err
	}
	if value, err = parse(data); err == nil {
		p.stat, p.value = gitindex.StatOf(info), value
	}
	return value, err
}
