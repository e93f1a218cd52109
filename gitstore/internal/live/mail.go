package live

import (
	"fmt"
	"slices"
	"time"

	"baton/schema"
)

// Mail is the messages still kept, oldest first.
type Mail struct {
	Messages []Message `json:"messages,omitempty"`
}

// Message is one message.
type Message struct {
	ID      string    `json:"id"`
	From    string    `json:"from"`
	To      string    `json:"to"`
	Text    string    `json:"text"`
	ReplyTo string    `json:"reply_to,omitempty"`
	Project string    `json:"project,omitempty"`
	At      time.Time `json:"at"`
	ReadBy  []string  `json:"read_by,omitempty"`
	// ByPerson and ForPerson mark a From and a To that is a person's own name.
	ByPerson  bool `json:"by_person,omitempty"`
	ForPerson bool `json:"for_person,omitempty"`
	// Asks is set for the message that tells of a blocked task, to that task's id.
	Asks string `json:"asks,omitempty"`
	// Machine is set for a message from another clone.
	Machine string `json:"machine,omitempty"`
	// Outgoing marks one that was sent while machines shared their mail, until the remote has had it.
	Outgoing bool `json:"outgoing,omitempty"`
}

// The names that no agent may take.
const (
	Human    = "human" // any person, and the name of one whom git has no name for
	Everyone = "*"     // as a message's receiver: all agents
)

// The limits on mail.
const (
	KeepMessages = 24 * time.Hour
	MaxMessages  = 2000
)

// Expired reports whether m is no longer kept. One for a person is, until it is read.
func (m Message) Expired(now time.Time) bool {
	return now.Sub(m.At) > KeepMessages && (m.To != Human && !m.ForPerson || m.Read())
}

// Read reports whether m has no receiver left to reach. One to everyone always has.
func (m Message) Read() bool { return m.To != Everyone && len(m.ReadBy) > 0 }

// Add stores m, if need be in the place of one that was read. It reports whether there was room.
func (mail *Mail) Add(m Message, now time.Time) bool {
	mail.Messages = slices.DeleteFunc(mail.Messages, func(old Message) bool { return old.Expired(now) })
	if len(mail.Messages) >= MaxMessages {
		i := slices.IndexFunc(mail.Messages, Message.Read)
		if i < 0 {
			return false
		}
		mail.Messages = slices.Delete(mail.Messages, i, i+1)
	}
	mail.Messages = append(mail.Messages, m)
	return true
}

// Find returns the message with an id, or nil.
func (mail *Mail) Find(id string) *Message {
	if i := slices.IndexFunc(mail.Messages, func(m Message) bool { return m.ID == id }); i >= 0 {
		return &mail.Messages[i]
	}
	return nil
}

// Unread counts the messages that still wait for their one receiver. If there are any, path is the file that has them.
func (s *State) Unread() (count int, path string) {
	for _, m := range s.Mail.Read().Messages {
		if m.To != Everyone && !m.Read() && !m.Expired(s.Now()) {
			count, path = count+1, s.Mail.path
		}
	}
	return count, path
}

// Forced is how a person, who is never told `lost`, learns that an agent took a task.
func Forced(agent, task, holder, project string, now time.Time) Message {
	if holder == Human {
		holder = "you"
	}
	return Message{ID: schema.NewID(), From: agent, To: Human, Text: "I took " + task + " from " + holder + " by force.", Project: project, At: now}
}

// Post stores m, giving it an id and a time if it has none. It stores no id twice.
func (s *State) Post(m Message) error {
	if m.ID == "" {
		m.ID, m.At = schema.NewID(), s.Now()
	}
	return s.Mail.Update(func(mail *Mail) error {
		if mail.Find(m.ID) == nil && !mail.Add(m, s.Now()) {
			return ErrMailFull
		}
		return nil
	})
}

// Settle counts the questions of a task as read, now that someone has answered or withdrawn them.
func (s *State) Settle(task, by string) error {
	return s.Mail.Update(func(mail *Mail) error {
		for i, m := range mail.Messages {
			if m.Asks == task && !m.Read() {
				mail.Messages[i].ReadBy = []string{by}
			}
		}
		return nil
	})
}

// ErrMailFull is the error of Post when no message can make room.
var ErrMailFull = fmt.Errorf("%d messages are unread, which is the limit; they must be read, or run out, first", MaxMessages)
