package board

import (
	"context"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/internal/remote"
	"baton/gitstore/internal/share"
	"baton/gitstore/internal/store"
	"baton/schema"
)

// RemoteStatus is how this clone stands with the remote.
type RemoteStatus = share.Status

// setRemote names a remote in config, and has this clone's holds published there.
func (b *Board) setRemote(c *change.Change, config *schema.Config, name, ref string) error {
	setting := c.Snap.RemoteFor(name, ref)
	link, err := remote.Open(c.Snap.Root(), setting)
	if err != nil {
		return answer.BadField("remote", err)
	}
	link.Close()
	config.Remote, config.RemoteRef = name, ref
	holds := share.NewWrite(b.clone.Machine.Known(setting), c.Snap.Pushed(setting), c.Agent, c.Snap.Branch, c.Now)
	for _, e := range c.Holds() {
		if !e.Remote() {
			holds.Announce(e.Task)
		}
	}
	c.Afterwards(func() error { return b.clone.Machine.Mark(setting, holds) })
	return nil
}

// Sync fetches what the other machines have shared, and publishes what this one has not yet.
func (b *Board) Sync(ctx context.Context, call Call) (RemoteStatus, error) {
	_, v, err := b.look(ctx, call, access.Read|access.Write)
	if err != nil {
		return RemoteStatus{}, err
	}
	if err := v.Snap.RequireTeams(store.RemoteSettings...); err != nil {
		return RemoteStatus{}, answer.AsError(err)
	}
	setting := v.Snap.Remote
	if setting.Name == "" {
		return RemoteStatus{}, answer.Errorf(Invalid, "remote", "the default branch's config names no remote; run `baton init --remote origin` there")
	}
	if err := b.clone.Machine.Sync(ctx, setting, share.Needed, true); err != nil {
		return RemoteStatus{}, answer.RemoteError(ctx, err)
	}
	return b.clone.Machine.Known(setting).Status(setting), nil
}
