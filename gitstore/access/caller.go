// Package access says who is calling: callers, their scopes, and what a token
// grants. What a caller may do is decided by the board.
package access

import (
	"fmt"
	"strings"
)

// Caller is what a front end knows about the other end of its connection.
// The zero value may do nothing.
type Caller struct {
	// Owner is the repository's owner, to whom no scope, capability or lead applies.
	Owner  bool
	Scopes Scopes
	// Project is set for the holder of a mount capability, who sees and
	// changes that project only.
	Project string
	// Widget marks an embedded user interface, which may not delete in bulk.
	Widget bool
	// Agent, if set, is the only name that the caller may act under.
	Agent string
	// Token is the id of the token that the caller presents, if it does.
	Token string
	// Attached means that this process serves only that caller's client, and ends when the client goes away.
	Attached bool
	// DefaultAgent names a call that gives no name of its own.
	DefaultAgent string
	// Client is the MCP client's name, the last resort for naming a call.
	Client string
}

// Scopes is a set of permissions.
type Scopes uint8

// The scopes. Neither implies the other.
const (
	Read Scopes = 1 << iota
	Write
)

// Has reports whether s includes all of need.
func (s Scopes) Has(need Scopes) bool { return s&need == need }

// String lists the scopes as ParseScopes reads them.
func (s Scopes) String() string {
	var names []string
	if s.Has(Read) {
		names = append(names, "memory:read")
	}
	if s.Has(Write) {
		names = append(names, "memory:write")
	}
	return strings.Join(names, ",")
}

// ParseScopes reads a list such as "memory:read,memory:write".
func ParseScopes(list string) (Scopes, error) {
	var s Scopes
	for _, name := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		switch strings.TrimPrefix(strings.ToLower(name), "memory:") {
		case "read":
			s |= Read
		case "write":
			s |= Write
		default:
			return 0, fmt.Errorf("unknown scope %q: use memory:read, memory:write or both", name)
		}
	}
	if s == 0 {
		return 0, fmt.Errorf("no scope given: use memory:read, memory:write or both")
	}
	return s, nil
}
