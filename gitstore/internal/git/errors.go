package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"time"
)

var (
	// ErrNoRepo says that a folder is in no git repository.
	ErrNoRepo = errors.New("not in a git repository")
	// ErrBare says that a repository has no work tree to keep files in.
	ErrBare = errors.New("no work tree")
	// ErrStale says that HEAD or an expected file changed since the caller read it.
	// Nothing was changed: read again and retry.
	ErrStale = errors.New("the repository changed during the write")
	// ErrUnsynced says that a write has landed, but may not outlast a power cut.
	ErrUnsynced = errors.New("the change is committed, but the disk has not confirmed it")
	// ErrTooLarge says that a blob is past the caller's limit.
	ErrTooLarge = errors.New("too large")
	// ErrNoObject says that the repository does not have an object.
	ErrNoObject = errors.New("no such git object")
)

// BusyError says that git is in the middle of something. Nothing was changed.
type BusyError struct {
	Cause string
	cure  string
	// over, if set, tells when a cause that is likely to pass soon has done so.
	over func() bool
}

func (e *BusyError) Error() string {
	if e.cure == "" {
		return e.Cause + "; try again when that is over"
	}
	return e.Cause + "; " + e.cure
}

// await reports whether the cause has passed by the deadline.
func (e *BusyError) await(ctx context.Context, deadline time.Time) bool {
	for began := time.Now(); e.over != nil && time.Now().Before(deadline); {
		if e.over() {
			return true
		}
		// At first the looks are close together, to catch the moment between two commands of a script.
		if sleep(ctx, min(100*time.Microsecond+time.Since(began)/50, 20*time.Millisecond)) != nil {
			break
		}
	}
	return false
}

// Refusal says that committing one file would go against what the user has told git. Nothing was changed.
type Refusal struct {
	Path string
	// Why follows the path in a sentence, and ends with the cure.
	Why string
}

func (e *Refusal) Error() string { return e.Path + " " + e.Why }

// ExitError says that the git program failed.
type ExitError struct {
	Code   int
	Stderr string
	verb   string
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s: exit status %d", e.verb, e.Code)
	}
	return fmt.Sprintf("git %s: %s", e.verb, e.Stderr)
}

func exitedWith(err error, code int) bool {
	exit, ok := errors.AsType[*ExitError](err)
	return ok && exit.Code == code
}

// absent reports whether err means that there is no file at a path.
func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// WithCure adds what to do to the errors of a failed call that a user can do something about.
func WithCure(err error) error {
	switch {
	case diskFull(err), strings.Contains(err.Error(), "No space left on device"), strings.Contains(err.Error(), "Disk quota exceeded"):
		return fmt.Errorf("the disk is full, and nothing was changed; free some disk space and try again (%w)", err)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		if failed, ok := errors.AsType[*fs.PathError](err); ok && strings.Contains(failed.Path, ".git") {
			return fmt.Errorf("git's folder is read-only here (%w); nothing was changed, so make that writable. "+
				"If this is a coding agent's sandbox, use Baton's MCP tools, which run outside it", err)
		}
		return fmt.Errorf("%w; nothing was changed, so make that writable and try again", err)
	}
	return err
}
