package board

import (
	"context"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/store"
)

// Installation is what Baton has put into a clone, outside its work trees.
type Installation struct {
	store.Installation
	// Remote and RemoteRef are where machines share their holds, if they do. That stays, since others use it.
	Remote, RemoteRef string
	// Unread counts the messages that still wait for their receivers. If there are any, the mail stays.
	Unread int
}

// Uninstall takes Baton out of the clone, or with dryRun only says what would go. It changes no
// task and makes no commit. The board must be closed afterwards: a call would set it up again.
func (b *Board) Uninstall(ctx context.Context, call Call, dryRun bool) (Installation, error) {
	if err := requireOwner(call, "take Baton out"); err != nil {
		return Installation{}, err
	}
	setting, _ := b.clone.Home().Remote() // a board that cannot be read must not bar the way out
	unread, keep := b.clone.Live.Unread()
	in, err := b.clone.Home().Uninstall(ctx, dryRun, keep)
	if err != nil {
		return Installation{}, answer.AsError(err)
	}
	return Installation{in, setting.Name, setting.Ref, unread}, nil
}

// PrivateDir is the folder for what Baton keeps about the board's worktree and never commits. [Board.Uninstall] removes it.
func (b *Board) PrivateDir() string { return b.clone.Home().PrivateDir() }
