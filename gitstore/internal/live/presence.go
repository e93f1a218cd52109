package live

import (
	"maps"
	"slices"
	"time"

	"baton/gitstore/internal/repopath"
	"baton/schema"
)

// Presence is who is working, and where.
type Presence struct {
	Agents map[string]Agent `json:"agents,omitempty"`
	Claims []Claim          `json:"claims,omitempty"`
}

// Agent is what is known of one agent.
type Agent struct {
	Heard    time.Time `json:"heard,omitzero"`
	Checkout string    `json:"checkout,omitempty"` // where its last call went
	Chosen   string    `json:"chosen,omitempty"`   // the worktree that it asked for
	Project  string    `json:"project,omitempty"`
	Token    string    `json:"token,omitempty"`       // the id of the one that it last called with
	Lost     []Loss    `json:"lost_claims,omitempty"` // not yet told
	// Conversation is the client's id of the one that made its last write, if that is known.
	Conversation string `json:"conversation,omitempty"`
	// Servers has the id of each [Server] through which it works, and Unnamed means that Baton chose its name.
	Servers []string `json:"servers,omitempty"`
	Unnamed bool     `json:"unnamed,omitempty"`
}

// Loss is a claim that an agent no longer has.
type Loss struct {
	Path    string    `json:"path,omitempty"`
	Owner   string    `json:"owner,omitempty"`
	At      time.Time `json:"at"`
	Project string    `json:"project,omitempty"`
}

// Claim reserves one path. The paths of one call share an ID.
type Claim struct {
	ID      string        `json:"id"`
	Path    string        `json:"path"`
	Owner   string        `json:"owner"`
	Reason  string        `json:"reason"`
	Project string        `json:"project,omitempty"`
	TTL     time.Duration `json:"ttl"`
	Renewed time.Time     `json:"renewed"` // by claim or renew, not by just any call
	Expires time.Time     `json:"expires"`
	Machine string        `json:"machine,omitempty"` // never set in a clone's own live state
}

const (
	// forgetAfter bounds the live state. A forgotten agent's holds are judged by updated_at.
	forgetAfter = 7 * 24 * time.Hour
	maxLosses   = 100
	// maxExtension is how many TTLs other calls can keep a claim alive for.
	maxExtension = 4
)

// UpdatePresence changes who is working where, after dropping what has run out.
func (s *State) UpdatePresence(change func(p *Presence, now time.Time) error) error {
	return s.Presence.Update(func(p *Presence) error {
		now := s.Now()
		if p.Agents == nil {
			p.Agents = map[string]Agent{}
		}
		maps.DeleteFunc(p.Agents, func(_ string, a Agent) bool {
			return now.Sub(a.Heard) > forgetAfter && (len(a.Lost) == 0 || now.Sub(a.Lost[len(a.Lost)-1].At) > forgetAfter)
		})
		for _, c := range slices.Clone(p.Claims) {
			if !c.Expires.After(now) {
				p.Lose(c, "", c.Expires)
			}
		}
		return change(p, now)
	})
}

// Lose ends a claim, if p has it, and leaves word for its agent. taker may be "".
func (p *Presence) Lose(c Claim, taker string, at time.Time) {
	i := slices.IndexFunc(p.Claims, c.Is)
	if i < 0 {
		return
	}
	a := p.Agents[c.Owner]
	a.Lost = append(a.Lost[max(0, len(a.Lost)-maxLosses+1):], Loss{Path: c.Path, Owner: taker, At: at, Project: c.Project})
	p.Claims, p.Agents[c.Owner] = slices.Delete(p.Claims, i, i+1), a
}

// Is reports whether c and o are one claim, perhaps at different times.
func (c Claim) Is(o Claim) bool { return c.ID == o.ID && c.Path == o.Path }

// Extend is what any call does for its agent's claims.
func (p *Presence) Extend(agent string, now time.Time) {
	for i := range p.Claims {
		if c := &p.Claims[i]; c.Owner == agent {
			c.Expires = now.Add(c.TTL)
			if c.Path != repopath.Lead {
				c.Expires = schema.Earlier(c.Expires, c.Renewed.Add(maxExtension*c.TTL))
			}
		}
	}
}
