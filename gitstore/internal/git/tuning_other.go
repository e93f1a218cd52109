//go:build !linux

package git

import (
	"errors"
	"os"
)

func newBuffer(size int) (buf []byte, free func()) { return make([]byte, size), func() {} }

const syncsFilesystems = false

func syncFilesystem(*os.File) error { return errors.ErrUnsupported }

func exchange(_, _ string) error { return errors.ErrUnsupported }
