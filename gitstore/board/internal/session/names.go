package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/permit"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/inherit"
	"baton/gitstore/internal/live"
)

// A name is all that ties an agent to its holds and its mail, so two callers must not come to share one by chance or by a guess.

// PersonName is the name under which a person acts in the call's worktree.
func (s *Session) PersonName() string { return permit.PersonName(cmp.Or(s.checkout, s.home).Person()) }

// ownName is the name of an agent that gives none. A conversation that is resumed has the one under which it last
// wrote. Otherwise a server keeps the first that no other running server has.
func (s *Session) ownName() string {
	first := s.FallbackName(s.nameRoot, 1)
	if !s.opts.Watch {
		return first
	}
	agents := s.Live.Presence.Read().Agents
	isOthers := func(name string) bool {
		a := agents[name]
		return a.Conversation != "" && slices.ContainsFunc(s.Live.Running(a.Servers), func(id string) bool { return s.running == nil || id != s.running.ID })
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(agents)) {
		if a := agents[name]; s.Conversation != "" && a.Conversation == s.Conversation && a.Unnamed && a.Token == "" {
			if s.names[first] == "" && s.reserve(name) {
				s.names[first] = name
			}
			return name
		}
	}
	if isOthers(s.names[first]) { // its conversation has come back
		s.names[first] = ""
	}
	for n := 1; s.names[first] == ""; n++ {
		if name := s.FallbackName(s.nameRoot, n); !isOthers(name) && s.reserve(name) {
			s.names[first] = name
		}
	}
	return s.names[first]
}

// reserve reports whether this server has got a name for itself, which it then keeps until it ends.
func (s *Session) reserve(name string) bool {
	lock := inherit.Flock(filepath.Join(s.home.StateDir(), "names", fmt.Sprintf("%x", sha256.Sum256([]byte(name)))[:16]))
	free, err := lock.TryLock()
	if free {
		s.nameLocks = append(s.nameLocks, lock)
	}
	return free || err != nil // where nothing can be written, nothing can be held either
}

var errNameTaken = errors.New("the name is taken")

func (s *Session) nameInUse() error {
	return answer.Errorf(answer.Forbidden, "agent", "the name %q is in use by someone else; choose another, or ask the repository's owner for a token that is made for it", s.Agent)
}

// namesItself reports whether the caller has a token that was made for no name, and gives one.
func (s *Session) namesItself() bool {
	return s.Caller.Token != "" && !s.Caller.Owner && s.Caller.Agent == "" && s.Agent != s.Caller.Token
}

// isAnothers reports whether a, which has the name that the caller gives, works locally or with another token that still counts.
func (s *Session) isAnothers(a live.Agent) bool {
	return s.namesItself() && !a.Heard.IsZero() && a.Token != s.Caller.Token && (a.Token == "" || s.Keys.Counts(a.Token))
}

// checkName refuses a token the name of a local agent, of a person or of another token.
func (s *Session) checkName() error {
	if !s.namesItself() {
		return nil
	}
	grants, err := s.Keys.List()
	if err != nil {
		return answer.AsError(err)
	}
	known := s.Live.Presence.Read().Agents[s.Agent]
	issued := slices.ContainsFunc(grants, func(g access.Grant) bool { return g.Agent == s.Agent || g.ID == s.Agent })
	if issued || s.isAnothers(known) || strings.EqualFold(s.Agent, s.PersonName()) {
		return s.nameInUse()
	}
	if !known.Heard.IsZero() {
		return nil
	}
	// Nobody has called under it lately, but a person's hold or one that came by a merge may bear it.
	s.checkout = s.home
	v, err := s.Look(context.Background())
	if err == nil && slices.ContainsFunc(v.Holds(), func(e view.Entry) bool { return v.OwnHold(e) && !v.Lapsed(e) }) {
		return s.nameInUse()
	}
	return err
}
