package board

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/session"
	"baton/gitstore/internal/live"
	"baton/schema"
	"baton/schema/phrase"
)

const inboxSize = 5

// Message is a message between agents, or to or from the person in charge.
type Message struct {
	ID      string    `json:"id"`
	From    string    `json:"from"`
	To      string    `json:"to"`
	Text    string    `json:"text"`
	ReplyTo string    `json:"reply_to,omitempty"`
	At      time.Time `json:"at"`
	// Unread means that the caller is a receiver and had not read it before this call.
	Unread bool `json:"unread,omitempty"`
	// Person means that the sender is no agent.
	Person bool `json:"person,omitempty"`
	// Machine is set if the sender works in another clone.
	Machine string `json:"machine,omitempty"`
}

// SendRequest sends one message.
type SendRequest struct {
	// To is an agent, "*" for all agents, a person, or Human for any person.
	To      string
	Text    string
	ReplyTo string
	// Key makes the call safe to retry.
	Key string
}

// Sent is a message that was sent.
type Sent struct {
	Message  Message
	Warnings []string
}

// Send leaves a message, which rides on the receiver's next result. It makes no commit.
func (b *Board) Send(ctx context.Context, call Call, req SendRequest) (Sent, error) {
	s, err := b.clone.Begin(call, access.Write)
	if err != nil {
		return Sent{}, err
	}
	m := live.Message{ID: schema.NewID(), From: s.Agent, To: strings.TrimSpace(req.To), Text: s.Secrets().From(req.Text), ReplyTo: strings.TrimSpace(req.ReplyTo), Project: s.Caller.Project, At: s.Live.Now()}
	if strings.EqualFold(m.To, Human) {
		m.To = Human
	}
	if req.Key != "" {
		m.ID = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{req.Key, m.From, m.To, m.Text, m.ReplyTo})))[:12]
	}
	setting, err := s.Remote()
	if err != nil {
		return Sent{}, answer.AsError(err)
	}
	m.ByPerson, m.ForPerson, m.Outgoing = s.Person, isPerson(s, m.To), setting.Name != ""
	if kind := schema.Credential(m.Text, m.At, nil); kind != "" && !s.AllowSecret {
		return Sent{}, answer.Credential("text", kind)
	}
	switch {
	case m.To != Human && m.To != live.Everyone && CheckAgent(m.To) != nil:
		return Sent{}, answer.Errorf(Invalid, "to", `to is an agent's name, "*" for all agents, or "human"`)
	case phrase.Blank(m.Text):
		return Sent{}, answer.Errorf(Invalid, "text", "a message needs some text")
	case utf8.RuneCountInString(m.Text) > schema.MaxMessage:
		return Sent{}, answer.PastLimit("text", schema.MaxMessage, "characters")
	case m.ReplyTo != "" && !slices.ContainsFunc(mailOf(s), func(old live.Message) bool { return old.ID == m.ReplyTo }):
		return Sent{}, answer.Errorf(NotFound, "reply_to", "there is no message %q to reply to; messages are kept for 24 hours", phrase.Clip(m.ReplyTo, 80))
	}
	var res Sent
	if receiver, known := s.Live.Presence.Read().Agents[m.To]; known && !s.Hides(receiver.Project) {
		m.Project = cmp.Or(m.Project, receiver.Project) // or a receiver confined to a project could not read it
	} else if m.To != Human && !m.ForPerson && m.To != live.Everyone && !worksElsewhere(ctx, s, &m) {
		res.Warnings = []string{fmt.Sprintf("no agent named %q has been heard from; the message waits for 24 hours", m.To)}
	}
	if m.Outgoing {
		if err := s.Machine.CheckRoom(ctx, setting, m); err != nil {
			return Sent{}, answer.AsError(err)
		}
	}
	if err := s.Live.Post(m); err != nil {
		return Sent{}, answer.AsError(err)
	}
	if err := s.TellRemote(ctx); err != nil {
		res.Warnings = append(res.Warnings, "other machines get the message later: "+err.Error())
	} else if kept := s.Live.Mail.Read().Find(m.ID); kept != nil && kept.Outgoing {
		res.Warnings = append(res.Warnings, "other machines get the message later, once some of those that they share have been read")
	}
	res.Message = messageFor(s, m)
	return res, nil
}

// isPerson reports whether name is that of the person here, or of one who has sent a message.
func isPerson(s *session.Session, name string) bool {
	sentOne := func(m live.Message) bool { return m.ByPerson && m.From == name }
	return name != Human && (name == s.PersonName() || slices.ContainsFunc(s.Live.Mail.Read().Messages, sentOne))
}

func wasSentBy(s *session.Session, m live.Message) bool { return m.From == s.Agent && m.Machine == "" }

// involves reports whether m is from or to name.
func involves(m live.Message, name string) bool {
	return m.From == name || m.To == name || name == Human && (m.ByPerson || m.ForPerson)
}

func isFor(s *session.Session, m live.Message) bool {
	return !s.Hides(m.Project) && (s.Is(m.To) || m.To == live.Everyone && !wasSentBy(s, m) && !s.Person)
}

func isUnread(s *session.Session, m live.Message) bool {
	return isFor(s, m) && !m.Read() && !slices.Contains(m.ReadBy, s.Agent)
}

func messageFor(s *session.Session, m live.Message) Message {
	return Message{m.ID, m.From, m.To, m.Text, m.ReplyTo, m.At, isUnread(s, m), m.ByPerson || m.From == Human, m.Machine}
}

// mailOf lists the messages that the caller sent or receives, oldest first. The person in charge sees all.
func mailOf(s *session.Session) []live.Message {
	var mine []live.Message
	now := s.Live.Now()
	for _, m := range s.Live.Mail.Read().Messages {
		if !m.Expired(now) && (s.Person || isFor(s, m) || wasSentBy(s, m) && !s.Hides(m.Project)) {
			mine = append(mine, m)
		}
	}
	return mine
}

// markRead marks messages as read, and returns those that nobody under this name had read meanwhile.
func markRead(s *session.Session, messages []Message) ([]Message, error) {
	if !slices.ContainsFunc(messages, func(m Message) bool { return m.Unread }) {
		return nil, nil
	}
	var fresh []Message
	err := s.Live.Mail.Update(func(mail *live.Mail) error {
		fresh = nil
		for i := range mail.Messages {
			m := &mail.Messages[i]
			if isUnread(s, *m) && slices.ContainsFunc(messages, func(shown Message) bool { return shown.ID == m.ID }) {
				fresh, m.ReadBy = append(fresh, messageFor(s, *m)), append(m.ReadBy, s.Agent)
			}
		}
		return nil
	})
	return fresh, err
}

func takeInbox(s *session.Session, room *answer.Room) (inbox []Message, more int, err error) {
	for _, m := range mailOf(s) {
		switch {
		case !isUnread(s, m):
		case more == 0 && len(inbox) < inboxSize && answer.Take(room, m.From+m.Text):
			inbox = append(inbox, messageFor(s, m))
		default:
			more++
		}
	}
	fresh, err := markRead(s, inbox)
	if err != nil {
		return inbox, more, err
	}
	return fresh, more, nil
}

// MessagesRequest asks for the caller's messages, newest first.
type MessagesRequest struct {
	// With keeps those from or to one agent.
	With   string
	Unread bool
	// Limit is the most messages to return; 0 means all.
	Limit int
	// MaxBytes, unless 0, ends the page early once its texts add up to this
	// many bytes, so that none is marked as read without being shown.
	MaxBytes int
	// Before is a message's id or an RFC 3339 time.
	Before string
	// KeepUnread leaves the messages unread.
	KeepUnread bool
}

// MessagePage is one page of messages.
type MessagePage struct {
	Messages []Message
	Total    int
	// Next is the Before of the next page, or "".
	Next string
}

// Messages lists messages, and marks those that it returns as read.
func (b *Board) Messages(_ context.Context, call Call, req MessagesRequest) (MessagePage, error) {
	var page MessagePage
	s, err := b.clone.Begin(call, access.Read)
	if err != nil {
		return page, err
	}
	if req.Limit < 0 {
		return page, answer.Errorf(Invalid, "limit", "limit cannot be negative")
	}
	mail := mailOf(s)
	end, err := mailBefore(mail, req.Before)
	if err != nil {
		return page, err
	}
	size := 0
	for i, m := range slices.Backward(mail) {
		if req.Unread && !isUnread(s, m) || req.With != "" && !involves(m, req.With) {
			continue
		}
		page.Total++
		if i >= end || page.Next != "" {
			continue
		}
		size += len(m.Text)
		if n := len(page.Messages); n > 0 && (n == req.Limit || req.MaxBytes > 0 && size > req.MaxBytes) {
			page.Next = page.Messages[n-1].ID
		} else {
			page.Messages = append(page.Messages, messageFor(s, m))
		}
	}
	if !req.KeepUnread {
		_, _ = markRead(s, page.Messages) // at worst they are shown again; Notices reports why
	}
	return page, nil
}

// mailBefore is how many of the oldest messages come before a message or a time.
func mailBefore(mail []live.Message, before string) (int, error) {
	if before == "" {
		return len(mail), nil
	}
	t, err := time.Parse(time.RFC3339, before)
	i := slices.IndexFunc(mail, func(m live.Message) bool { return m.ID == before || err == nil && !m.At.Before(t) })
	switch {
	case i >= 0:
		return i, nil
	case err == nil:
		return len(mail), nil
	}
	return 0, answer.Errorf(Invalid, "before", "before is the id of a message that is still kept, or an RFC 3339 time")
}

// worksElsewhere reports whether m's receiver holds a task or a claim on
// another machine, and if so puts m where that agent can read it.
func worksElsewhere(ctx context.Context, s *session.Session, m *live.Message) bool {
	if s.Setting().Name == "" {
		return false
	}
	v, err := s.Look(ctx)
	if err != nil {
		return false
	}
	project, found := "", false
	for _, e := range v.Holds() {
		if e.Remote() && e.Owner == m.To && !v.Hides(e.Project) {
			project, found = e.Project, true
		}
	}
	for _, c := range v.Presence.Claims {
		if c.Owner == m.To && !v.Hides(c.Project) {
			project, found = c.Project, true
		}
	}
	m.Project = cmp.Or(m.Project, project)
	return found
}
