package cli

import (
	"context"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
)

// notices is what happened to an agent since its last call.
type notices struct {
	Lost         []board.Loss     `json:"lost,omitempty"`
	Changed      []board.TaskNews `json:"changed,omitempty"`
	NewsMore     int              `json:"news_more,omitempty"`
	Inbox        []board.Message  `json:"inbox,omitempty"`
	InboxMore    int              `json:"inbox_more,omitempty"`
	PersistError string           `json:"persist_error,omitempty"`
}

// notices takes an agent's notices from the open board; they must then be
// printed. A person has none: their messages wait for `baton msg`.
func (a *app) notices(ctx context.Context) notices {
	a.pendingNews = nil
	if board.CheckAgent(a.agent) != nil {
		return notices{}
	}
	return notices(a.opened.Notices(ctx, a.call()))
}

// news is notices without the messages, for the end of a command that has asked the board and has not taken those.
func (a *app) news() (n notices) {
	if take := a.pendingNews; take != nil && board.CheckAgent(a.agent) == nil {
		a.pendingNews, n = nil, notices(take())
	}
	return n
}

func (a *app) printNotices(n notices) {
	for _, l := range n.Lost {
		a.warn(l.String())
	}
	for _, c := range n.Changed {
		a.err.Block("", terminal.Yellow.Of(c.String()))
	}
	if n.NewsMore > 0 {
		a.remarkf("There is more news, which comes with your next command.")
	}
	if n.PersistError != "" {
		a.warn(n.PersistError)
	}
	a.printMessages(a.err, n.Inbox)
	if n.InboxMore > 0 {
		a.remarkf("%d more unread; `baton msg` shows them.", n.InboxMore)
	}
}
