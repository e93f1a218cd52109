package cache

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/inuse"
	"baton/gitstore/internal/layout"
	"baton/schema"
)

// File is one file under the tasks folder, parsed. It never changes. Either
// Err or the field for its Kind is set.
type File struct {
	Path string // relative to the tasks folder
	layout.Place
	Blob git.OID

	Task     *schema.Task
	Memory   *schema.Memory
	Deletion *schema.Deletion
	Config   *schema.Config
	Err      error
}

// ErrTooLarge is the fault of a file past the limit.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", schema.MaxFile>>20)

// Parse reads data as the file at path.
func Parse(path string, blob git.OID, data []byte) *File {
	f := &File{Path: path, Place: layout.Of(path), Blob: blob}
	if !schema.ValidID(f.ID) {
		f.Err = errors.New("the file's name cannot be an id; rename it")
		return f
	}
	switch f.Kind {
	case layout.Task:
		f.Task, f.Err = schema.ParseTask(f.ID, data)
	case layout.Memory:
		f.Memory, f.Err = schema.ParseMemory(f.ID, data)
	case layout.Deletion:
		f.Deletion, f.Err = schema.ParseDeletion(f.ID, data)
	case layout.Config:
		f.Config = new(schema.Config)
		*f.Config, f.Err = schema.ParseConfig(data)
	case layout.Other:
	}
	return f
}

// Unreadable is the file at path, which could not be read at all.
func Unreadable(path string, err error) *File {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &File{Path: path, Place: layout.Of(path), Err: err}
}

// readFile reads a regular file of at most the size limit.
func readFile(name string, st stat) ([]byte, error) {
	switch {
	case st.mode == fs.ModeSymlink:
		return nil, errors.New("it is a symbolic link, which Baton does not follow; put the file itself here")
	case st.mode != 0:
		return nil, errors.New("it is not a regular file")
	case st.size > schema.MaxFile:
		return nil, ErrTooLarge
	}
	f, err := inuse.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	data := make([]byte, st.size+1)
	n, err := io.ReadFull(f, data)
	switch {
	case err == nil: // it has grown since its stat
		rest, err := io.ReadAll(io.LimitReader(f, schema.MaxFile))
		return append(data, rest...), err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return data[:n], nil
	}
	return nil, err
}
