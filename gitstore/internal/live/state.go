// Package live keeps what a clone's processes share without committing it:
// when each agent was last heard from and what it last saw, path claims, messages,
// and which tasks were filed here. Losing it loses no task.
package live

import (
	"errors"
	"path/filepath"
	"time"

	"baton/schema"
	"baton/schema/phrase"
)

// State is the live state of one clone.
type State struct {
	// Now is the time as files record it.
	Now         func() time.Time
	Presence    *File[Presence]
	Mail        *File[Mail]
	Seen        *File[Seen]
	Branches    *File[Branches]
	Assignments *File[Assignments]

	runs          *File[Runs]
	conversations *File[Conversations]
	servers       string // the folder of their locks
}

// Open returns the live state kept under dir. It touches no file.
func Open(dir string, now func() time.Time) *State {
	return &State{
		Now:           now,
		Presence:      NewFile[Presence](filepath.Join(dir, "presence.json")),
		Mail:          NewFile[Mail](filepath.Join(dir, "mail.json")),
		Seen:          NewFile[Seen](filepath.Join(dir, "seen.json")),
		Branches:      NewFile[Branches](filepath.Join(dir, "branches.json")),
		Assignments:   NewFile[Assignments](filepath.Join(dir, "assignments.json")),
		runs:          NewFile[Runs](filepath.Join(dir, "passes.json")),
		conversations: NewFile[Conversations](filepath.Join(dir, "conversations.json")),
		servers:       filepath.Join(dir, "servers"),
	}
}

// Redact takes a secret out of the messages and the claims.
func (s *State) Redact(secret schema.Secret) error {
	return errors.Join(
		s.Mail.Update(func(mail *Mail) error {
			RedactMessages(mail.Messages, secret)
			return nil
		}),
		s.Presence.Update(func(p *Presence) error {
			for i := range p.Claims {
				p.Claims[i].Reason = secret.From(p.Claims[i].Reason)
			}
			return nil
		}),
	)
}

// RedactMessages takes a secret out of messages.
func RedactMessages(messages []Message, secret schema.Secret) {
	for i := range messages {
		messages[i].Text = phrase.Clip(secret.From(messages[i].Text), schema.MaxMessage)
	}
}
