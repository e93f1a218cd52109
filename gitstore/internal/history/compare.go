package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/neighbour"
)

// ErrNoBase says that it is not known where a branch began.
var ErrNoBase = errors.New("no base to compare with")

// Span is what one revision changed since it parted from another.
type Span struct {
	Base, Head string // their names
	From, To   string // the commit at which they parted, and Head's
	*Delta
}

// Compare returns what head ("" for HEAD) has changed since it left base. An
// empty base is the default branch or its upstream, whichever head left later.
func (h *History) Compare(ctx context.Context, base, head string) (*Span, error) {
	span := &Span{Head: head}
	if head == "" {
		current, err := h.Repo.Head()
		if err != nil {
			return nil, err
		}
		span.Head = cmp.Or(strings.TrimPrefix(current.Ref, "refs/heads/"), "HEAD")
	}
	to, err := h.Resolve(ctx, cmp.Or(head, "HEAD"))
	if err != nil {
		return nil, err
	}
	bases, err := h.bases(ctx, base, span.Head)
	if err != nil {
		return nil, err
	}
	var from git.OID
	for _, b := range bases {
		fork, err := h.Fork(ctx, b.Commit, to.ID)
		later := fork != "" && fork != from
		if err == nil && later && from != "" {
			var older git.OID
			older, err = h.Fork(ctx, from, fork)
			later = older == from
		}
		if err != nil {
			return nil, err
		}
		if later {
			from, span.Base = fork, b.Name
		}
	}
	switch {
	case from != "":
	case h.Shallow():
		return nil, fmt.Errorf("%w: this is a shallow clone, so its history is cut; run `git fetch --unshallow`, or in GitHub Actions check out with fetch-depth: 0", ErrNoBase)
	case len(bases) == 0:
		return nil, fmt.Errorf("%w: there is no origin/HEAD, main or master; name the branch or commit that %s left, or the default branch with `baton init --default-branch NAME`", ErrNoBase, span.Head)
	default:
		return nil, fmt.Errorf("%w: %s and %s share no history; name another base", ErrNoBase, bases[0].Name, span.Head)
	}
	span.From, span.To = from.String(), to.ID.String()
	span.Delta, err = h.delta([]git.OID{from}, to.ID, "")
	return span, err
}

// bases returns the named base, or else the default branch and its upstream.
// The default branch itself is compared with its upstream, if it has one.
func (h *History) bases(ctx context.Context, name, head string) ([]git.Ref, error) {
	if name != "" {
		commit, err := h.Resolve(ctx, name)
		if err != nil {
			return nil, err
		}
		return []git.Ref{{Name: name, Commit: commit.ID}}, nil
	}
	found, err := neighbour.Defaults(h.Repo)
	if len(found) == 2 && found[0].Name == head {
		found = found[1:]
	}
	return found, err
}

// Fork returns the commit at which a and b parted, or "" if they share none.
func (h *History) Fork(ctx context.Context, a, b git.OID) (git.OID, error) {
	out, err := h.git(ctx, "merge-base", a.String(), b.String())
	if exit, ok := errors.AsType[*git.ExitError](err); ok && exit.Code == 1 {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return git.ParseOID(out)
}

// Uncommitted reports whether git sees changes to the board's files that no commit has.
func (h *History) Uncommitted(ctx context.Context) bool {
	out, err := h.git(ctx, "status", "--porcelain", "--untracked-files=normal", "--", layout.Dir)
	return err == nil && out != ""
}
