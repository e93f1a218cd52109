// Package permit says who is asking, and what they may see and change. It touches no file.
package permit

import (
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/live"
)

// Permit is a Call that has been checked.
type Permit struct {
	Caller access.Caller // narrowed by the call's capability
	Agent  string
	// Person means that Agent is not an agent's name but a person's.
	Person                                   bool
	Project                                  string         // "" for the whole board
	Zone                                     *time.Location // nil: the board's
	Prefixes, Relative, AllowSecret, Command bool           // as in the Call
	Conversation                             string         // as in the Call
	// Placed is set when the agent chose its worktree, now or earlier.
	Placed bool
}

// Require returns an error unless the caller has the scopes.
func (p *Permit) Require(need access.Scopes) error {
	if p.Caller.Owner || p.Caller.Scopes.Has(need) {
		return nil
	}
	return answer.Errorf(answer.Forbidden, "", "this call needs the scope %s, which the caller lacks; ask the repository's owner for it", need)
}

// MayRead reports whether the caller may be shown what others have written.
func (p *Permit) MayRead() bool { return p.Require(access.Read) == nil }

// Is reports whether name is the caller's. Every person answers to live.Human.
func (p *Permit) Is(name string) bool { return name == p.Agent || p.Person && name == live.Human }

// Confined reports whether the caller holds a mount capability, and so must
// learn nothing of the rest of the board.
func (p *Permit) Confined() bool { return p.Caller.Project != "" && !p.Caller.Owner }

// Sees is the one filter over all that a call reads or writes.
func (p *Permit) Sees(project string) bool { return p.Project == "" || p.Project == project }

// Hides reports whether even the existence of something in project is secret.
func (p *Permit) Hides(project string) bool { return p.Confined() && !p.Sees(project) }

// MayChange reports whether the caller may change what is in project.
func (p *Permit) MayChange(project string) bool {
	return p.Caller.Owner || project == p.Caller.Project
}

// RequireChange is MayChange as an error.
func (p *Permit) RequireChange(project string) error {
	if p.MayChange(project) {
		return nil
	}
	return answer.Errorf(answer.Forbidden, "capability", "changing the project %q needs its mount capability; "+
		"pass project_id and mount_capability, which the repository's owner makes with `baton token create --project`", project)
}

// NameIn is an agent's name, unless it works in a project hidden from the caller.
func (p *Permit) NameIn(project, agent string) string {
	if p.Hides(project) {
		return "another agent"
	}
	return agent
}

// Owns reports whether c is the caller's. A name alone does not reach into another project.
func (p *Permit) Owns(c live.Claim) bool { return p.Made(c) && !p.Hides(c.Project) }

// Made reports whether c was made under the caller's name, on this machine.
func (p *Permit) Made(c live.Claim) bool { return p.Is(c.Owner) && c.Machine == "" }
