//go:build !unix

package index

import (
	"os"
	"path/filepath"
)

func statIn(dir *os.File) func(name string) (stat, error) {
	return func(name string) (stat, error) { return lstat(filepath.Join(dir.Name(), name)) }
}

// lstat has only the size and the time of the last write to go by.
func lstat(path string) (stat, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return stat{}, err
	}
	written := info.ModTime().UnixNano()
	return stat{size: info.Size(), mtime: written, ctime: written, mode: info.Mode().Type()}, nil
}
