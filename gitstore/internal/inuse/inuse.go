// Package inuse waits out Windows's refusal to replace or remove a file that
// someone is reading, or to open one that is being replaced. Elsewhere each
// function does what its namesake in package os does.
package inuse

import (
	"os"
	"time"
)

// Retry calls op again, for about a second, while it fails for a file in use.
func Retry(op func() error) error { return retry(op, Is, time.Sleep) }

func retry(op func() error, inUse func(error) bool, sleep func(time.Duration)) error {
	for pause := time.Millisecond; ; pause *= 2 {
		if err := op(); !inUse(err) || pause > 512*time.Millisecond {
			return err
		}
		sleep(pause)
	}
}

// Rename is [os.Rename].
func Rename(from, to string) error {
	return Retry(func() error { return os.Rename(from, to) })
}

// Remove is [os.Remove].
func Remove(path string) error {
	return Retry(func() error { return os.Remove(path) })
}

// ReadFile is [os.ReadFile].
func ReadFile(path string) (data []byte, err error) {
	err = Retry(func() error {
		data, err = os.ReadFile(path)
		return err
	})
	return data, err
}
