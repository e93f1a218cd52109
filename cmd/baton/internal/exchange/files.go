package exchange

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"baton/gitstore/importer"
	"baton/schema"
)

// Read reads the file or folder at name. Past schema.MaxImport the error is a *schema.LimitError,
// and for a table that needs more maps it is an [*UnclearError].
func Read(name string, o Options) (importer.List, error) {
	format, err := parseFormat(o.Format)
	if err != nil {
		return importer.List{}, err
	}
	f, err := os.Open(name)
	if err != nil {
		return importer.List{}, explainAbsence(name, err)
	}
	defer func() { _ = f.Close() }()
	var l *list
	if info, statErr := f.Stat(); statErr == nil && info.IsDir() {
		l, err = readFolder(name, format)
	} else if l, err = parseFrom(f, filepath.Base(name), cmp.Or(format, formatOfPlace(name)), o.Maps); err == nil {
		l.Origin = name
	}
	if err != nil {
		return importer.List{}, explainAbsence(name, fmt.Errorf("%s: %w", name, err))
	}
	l.warnOfStaleBeads()
	l.Origin, err = filepath.Abs(l.Origin)
	return l.List, cmp.Or(err, o.check(l))
}

// ReadStream is Read for input that has no name.
func ReadStream(r io.Reader, o Options) (importer.List, error) {
	format, err := parseFormat(o.Format)
	if err != nil {
		return importer.List{}, err
	}
	l, err := parseFrom(r, "input", format, o.Maps)
	if err != nil {
		return importer.List{}, fmt.Errorf("the input: %w", err)
	}
	return l.List, o.check(l)
}

func (o Options) check(l *list) error {
	if o.Maps != nil && l.Format != CSV {
		return fmt.Errorf("--map is for tables, and this list was read as %s", l.Format)
	}
	return nil
}

func parseFrom(r io.Reader, name, format string, maps []string) (*list, error) {
	data, err := readAtMost(r, schema.MaxImport)
	if err != nil {
		return nil, err
	}
	return parse(name, data, format, maps...)
}

// readAtMost refuses what is too large without holding it in memory.
func readAtMost(r io.Reader, limit int64) ([]byte, error) {
	size := int64(-1)
	if f, ok := r.(fs.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
	}
	if size < 0 {
		return readStreamAtMost(r, limit)
	}
	var data bytes.Buffer
	var err error
	if size <= limit {
		data.Grow(int(size) + bytes.MinRead)
		size, err = data.ReadFrom(io.LimitReader(r, limit+1))
	}
	if size > limit {
		return nil, &schema.LimitError{Field: "import", Limit: schema.MaxImport, Unit: "bytes"}
	}
	return data.Bytes(), err
}

// readStreamAtMost learns the size of a long stream by way of a temporary file.
func readStreamAtMost(r io.Reader, limit int64) ([]byte, error) {
	short := min(limit, 8<<20)
	start, err := io.ReadAll(io.LimitReader(r, short))
	if err != nil || int64(len(start)) < short {
		return start, err
	}
	f, err := os.CreateTemp("", "baton-import-")
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = f.Close(), os.Remove(f.Name()) }()
	if _, err := io.Copy(f, io.LimitReader(io.MultiReader(bytes.NewReader(start), r), limit+1)); err != nil {
		return nil, err
	}
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	return readAtMost(f, limit)
}
