package store

import (
	"cmp"
	"strings"

	"baton/gitstore/internal/history"
	"baton/gitstore/internal/neighbour"
	"baton/gitstore/internal/remote"
)

// Remote says where machines share their holds. It is the zero value if they don't.
type Remote = remote.Setting

// RemoteSettings are the keys that a Remote is made from.
var RemoteSettings = []string{"remote", "remote_ref"}

// Remote is Snapshot.Remote without reading the task files. It is an error if the setting cannot be read.
func (s *Store) Remote() (Remote, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	head, err := s.repo.Head()
	if err != nil {
		return Remote{}, err
	}
	set, err := s.neighbours.Refresh(head, false)
	if err != nil {
		return Remote{}, err
	}
	landed, err := s.landedConfigs(set, nil)
	return remoteOf(set, landed), cmp.Or(err, requireLanded(landed, RemoteSettings...))
}

// RemoteFor is what Remote would be with this remote and ref, which may be "", in the config.
func (s *Snapshot) RemoteFor(name, ref string) Remote { return remoteFor(s.Heads, name, ref) }

func remoteFor(set *neighbour.Set, name, ref string) Remote {
	local, host := set.Defaults()
	_, upstream, _ := strings.Cut(host.Name, "/")
	return Remote{Name: name, Ref: cmp.Or(ref, remote.DefaultRef), Default: cmp.Or(local.Name, upstream)}
}

// remoteOf takes the setting from the default branch, or else from its upstream, so that every worktree has the same.
func remoteOf(set *neighbour.Set, landed []teamConfig) Remote {
	for _, config := range landed {
		if config.Remote != "" {
			return remoteFor(set, config.Remote, config.RemoteRef)
		}
	}
	return Remote{}
}

// Pushed returns the branches of a remote, as this clone last saw them.
func (c Checkout) Pushed(r Remote) *history.Pushed {
	return (&history.History{Archive: c.archive}).Pushed(r.Name, r.Default)
}
