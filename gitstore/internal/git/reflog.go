package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/gitstore/internal/inuse"
)

// Move is one entry of a reflog.
type Move struct {
	Old, New OID // "" where the ref did not exist
	At       time.Time
	Message  string
}

func (r *Repo) reflogPath(ref string) string {
	if ref == "HEAD" {
		return filepath.Join(r.GitDir, "logs", ref)
	}
	return filepath.Join(r.CommonDir, "logs", filepath.FromSlash(ref))
}

// Reflog returns the latest moves of a ref, oldest first: those in about that many bytes of its log.
// A log that cannot be read has none.
func (r *Repo) Reflog(ctx context.Context, ref string, size int64) (moves []Move) {
	if r.format.reftable {
		return r.askReflog(ctx, ref, size/128)
	}
	f, err := inuse.OpenFile(r.reflogPath(ref), os.O_RDONLY, 0)
	if err != nil {
		return nil
	}
	defer discard(f.Close)
	end, _ := f.Seek(0, io.SeekEnd)
	tail := make([]byte, min(end, size))
	n, _ := f.ReadAt(tail, end-int64(len(tail)))
	for line := range strings.Lines(string(tail[:n])) {
		head, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if words := strings.SplitN(head, " ", 3); len(words) == 3 && len(words[0]) == 2*r.idSize() {
			moves = append(moves, Move{r.loggedID(words[0]), r.loggedID(words[1]), parseTime(head[strings.LastIndexByte(head, '>')+1:]), message})
		}
	}
	return moves
}

func (r *Repo) loggedID(hex string) OID {
	if hex == r.hexOrZero("") {
		return ""
	}
	id, _ := ParseOID(hex)
	return id
}

func (r *Repo) askReflog(ctx context.Context, ref string, count int64) (moves []Move) {
	out, _ := r.git(ctx, "log", "--walk-reflogs", "--no-show-signature", fmt.Sprint("--max-count=", count), "--date=unix", "--format=%H %gd %gs", ref, "--")
	lines := slices.Collect(strings.Lines(string(out)))
	// Git prints only where each move ended.
	before, _ := r.git(ctx, "rev-parse", "--quiet", "--verify", fmt.Sprintf("%s@{%d}", ref, len(lines)))
	old := r.loggedID(strings.TrimSpace(string(before)))
	for _, line := range slices.Backward(lines) {
		if words := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3); len(words) == 3 {
			at := parseTime(strings.TrimSuffix(words[1][strings.LastIndexByte(words[1], '{')+1:], "}"))
			moves = append(moves, Move{old, r.loggedID(words[0]), at, words[2]})
			old = r.loggedID(words[0])
		}
	}
	return moves
}

func reflogMessage(message string) string {
	subject, _, _ := strings.Cut(message, "\n")
	return strings.Join(strings.Fields("commit: "+subject), " ")
}

// logMove appends to the reflogs, until rollback. As in git, a write that cannot do so fails: a reset would lose it for good.
func (w *write) logMove() error {
	r := w.repo
	line := fmt.Sprintf("%s %s %s\t%s\n", r.hexOrZero(w.parent.Commit), w.head.Commit, identityFor(w.config, "committer").at(w.now), w.logged)
	refs := slices.Compact([]string{"HEAD", cmp.Or(w.head.Ref, "HEAD")})
	if w.toBranch {
		refs = refs[1:]
	}
	for _, ref := range refs {
		if err := w.appendLog(r.reflogPath(ref), line); err != nil {
			return fmt.Errorf("writing the reflog of %s: %w", ref, err)
		}
	}
	return nil
}

func (w *write) appendLog(path, line string) error {
	f, err := inuse.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil && (absent(err) || removeEmptyFolder(path)) {
		if !w.config.on("core.logallrefupdates") {
			return nil
		}
		_, _ = makeDirs(filepath.Dir(path), w.scratch.sharing) // the open says what is wrong
		f, err = inuse.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
		_ = w.scratch.sharing.apply(path)
	}
	if err != nil {
		return err
	}
	size, err := f.Seek(0, io.SeekEnd)
	if err == nil {
		w.scratch.undo = append(w.scratch.undo, func() error {
			_ = os.Truncate(path, size) // at worst the log names a commit that never landed
			return nil
		})
		_, err = f.WriteString(line)
	}
	return errors.Join(err, f.Close())
}
