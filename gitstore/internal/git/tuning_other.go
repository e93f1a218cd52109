//go:build !linux

package git

import "os"

func newBuffer(size int) (buf []byte, free func()) { return make([]byte, size), func() {} }

const startsWriting = false

func startWriting(*os.File) {}
