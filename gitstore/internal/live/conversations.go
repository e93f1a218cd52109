package live

import (
	"maps"
	"time"
)

// Conversations is what the clients' hooks have told of their conversations, by id.
type Conversations map[string]Conversation

// Conversation is one of an agent's with its user.
type Conversation struct {
	// Began is zero if its first hook was that of a stop.
	Began time.Time `json:"began,omitzero"`
	Heard time.Time `json:"heard"`
	// Reminded has, by task, the time of the take or the note after which it was last reminded of that task.
	Reminded map[string]time.Time `json:"reminded,omitempty"`
}

// UpdateConversation changes one conversation, and forgets those that have long been silent.
func (s *State) UpdateConversation(id string, change func(*Conversation)) error {
	return s.conversations.Update(func(all *Conversations) error {
		if *all == nil {
			*all = Conversations{}
		}
		c, now := (*all)[id], s.Now()
		if c.Reminded == nil {
			c.Reminded = map[string]time.Time{}
		}
		change(&c)
		c.Heard = now
		(*all)[id] = c
		maps.DeleteFunc(*all, func(_ string, c Conversation) bool { return now.Sub(c.Heard) > forgetAfter })
		return nil
	})
}
