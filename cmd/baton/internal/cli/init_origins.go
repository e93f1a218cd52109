package cli

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"baton/cmd/baton/internal/clients"
	"baton/gitstore/atomicfile"
)

// origins remembers what `baton init` found where a client's file had nothing in it, so that
// `init --remove` deletes only a file that Baton created, and gives any other back as it was.
type origins struct {
	path string
	// found is by the file's name. Nil is no file.
	found   map[string]*string
	changed bool
}

// readOrigins takes a record that cannot be read for an empty one, with which no file is deleted.
func readOrigins(privateDir string) *origins {
	o := &origins{path: filepath.Join(privateDir, "clients.json"), found: map[string]*string{}}
	if data, err := os.ReadFile(o.path); err != nil || json.Unmarshal(data, &o.found) != nil || o.found == nil {
		o.found = map[string]*string{}
	}
	return o
}

// install is the part's Install.
func (o *origins) install(part clients.Part) func([]byte) ([]byte, bool, error) {
	return func(old []byte) ([]byte, bool, error) {
		if old == nil {
			o.found[part.File], o.changed = nil, true
		} else if part.IsHollow(old) {
			o.found[part.File], o.changed = new(string(old)), true
		}
		return part.Install(old)
	}
}

// remove is the part's Remove, but leaves a file with nothing else in it as it was found.
func (o *origins) remove(part clients.Part) func([]byte) ([]byte, bool, error) {
	return func(old []byte) ([]byte, bool, error) {
		rest, removed, err := part.Remove(old)
		if !removed || rest != nil {
			return rest, removed, err
		}
		found, known := o.found[part.File]
		delete(o.found, part.File)
		o.changed = o.changed || known
		switch {
		case !known:
			rest = part.Hollow()
		case found != nil:
			rest = []byte(*found)
		}
		return rest, true, nil
	}
}

func (o *origins) save() error {
	switch {
	case !o.changed:
		return nil
	case len(o.found) == 0:
		if err := os.Remove(o.path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	data, err := json.Marshal(o.found)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(o.path), 0o777)
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(o.path, data, 0o666)
}
