package permit

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/live"
	"baton/schema"
	"baton/schema/phrase"
)

// Call says who is asking, and where. Only Caller is required.
type Call struct {
	// Caller is what the connection vouches for; the rest is what the call says.
	Caller access.Caller
	// Agent is the name to act under.
	Agent string
	// Worktree is the path or branch of one of the clone's worktrees. It is
	// remembered for Agent.
	Worktree string
	// Directory is where the agent's client says that it works now. If that is in another worktree of the clone,
	// the call goes there, unless it has a Worktree.
	Directory string
	// Conversation is the client's id of the conversation that makes the call.
	Conversation string
	// Project narrows the call to one declared project, and files new tasks in it.
	Project string
	// Capability is a mount capability for Project.
	Capability string
	// Timezone is the IANA zone in which times without an offset are read.
	Timezone string
	// AllowSecret lets a text through that looks like a credential. Only a person may set it.
	AllowSecret bool
	// Command marks a call from a command line. It works in the worktree where it is run, whatever its
	// agent has told a server, and its agent has had no result since the last command to bring it news.
	Command bool
	// Prefixes lets ids be shortened while only one task fits.
	Prefixes bool
	// RelativeDates lets a date be given like "tomorrow", "friday 17:00" or "+3d".
	RelativeDates bool
}

const maxAgentName = 64

// Verifier returns what a token allows.
type Verifier func(token string) (access.Grant, error)

// Check returns the permit of a call that needs the given scopes. Its agent is "" if the call names none.
func Check(call Call, need access.Scopes, verify Verifier) (p *Permit, err error) {
	p = &Permit{Caller: call.Caller, Prefixes: call.Prefixes, Relative: call.RelativeDates, AllowSecret: call.AllowSecret, Command: call.Command}
	p.Conversation = phrase.Clip(call.Conversation, 200)
	if err := cmp.Or(p.mount(strings.TrimSpace(call.Project), call.Capability, verify), p.Require(need)); err != nil {
		return nil, err
	}
	if call.Timezone != "" {
		if p.Zone, err = schema.LoadZone(call.Timezone); err != nil {
			return nil, answer.BadField("timezone", err)
		}
	}
	p.Agent, err = p.givenName(call.Agent)
	p.Person = p.Caller.Owner && (p.Agent == "" || p.Agent == live.Human)
	if err == nil && call.AllowSecret && !p.Person {
		return nil, answer.Errorf(answer.Forbidden, "allow_secret", "only a person may let a text through that looks like a credential; say where it is kept instead")
	}
	return p, err
}

// mount settles which project the call is about, and narrows the caller to
// what a capability argument allows.
func (p *Permit) mount(project, capability string, verify Verifier) error {
	c := &p.Caller
	if capability != "" && !c.Owner {
		if project == "" {
			return answer.Errorf(answer.BadProject, "project", "a mount capability goes together with project_id; pass both")
		}
		grant, err := verify(capability)
		switch {
		case err != nil:
			return answer.Errorf(answer.Forbidden, "capability", "the mount capability is refused: %v; ask the repository's owner for a new one", err)
		case grant.Project != project || c.Project != "" && c.Project != project:
			return answer.Errorf(answer.Forbidden, "capability", "the mount capability, or this connection, is not for that project")
		case grant.Agent != "" && c.Agent != "" && grant.Agent != c.Agent:
			return answer.Errorf(answer.Forbidden, "capability", "the mount capability is for another agent")
		}
		c.Project, c.Agent = project, cmp.Or(c.Agent, grant.Agent)
		c.Scopes &= grant.Scopes
		c.Widget = c.Widget || grant.Widget
	}
	if p.Confined() && project != "" && project != c.Project {
		return answer.Errorf(answer.Forbidden, "project", "this connection is for the project %q only", c.Project)
	}
	p.Project = cmp.Or(project, c.Project)
	return nil
}

// givenName is the name that the call or its connection states, if any.
func (p *Permit) givenName(argument string) (string, error) {
	argument = strings.TrimSpace(argument)
	if bound := p.Caller.Agent; bound != "" && argument != "" && argument != bound {
		return "", answer.Errorf(answer.Forbidden, "agent", "this token acts as %q only; leave out agent, or pass that name", bound)
	}
	name := cmp.Or(argument, p.Caller.Agent, p.Caller.DefaultAgent)
	switch {
	case name == "":
		return "", nil
	case p.Caller.Owner && strings.EqualFold(name, live.Human):
		return live.Human, nil
	}
	return name, CheckAgent(name)
}

// CheckAgent returns an *Error if an agent may not be called name.
func CheckAgent(name string) error {
	switch {
	case strings.EqualFold(name, live.Human) || name == live.Everyone:
		return answer.Errorf(answer.Invalid, "agent", "the agent name %q is reserved; choose another and keep to it", name)
	case name == "" || utf8.RuneCountInString(name) > maxAgentName:
		return answer.Errorf(answer.Invalid, "agent", "an agent's name has 1 to %d characters", maxAgentName)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return answer.Errorf(answer.Invalid, "agent", "an agent's name is one line of text without control characters")
	}
	return nil
}

// FallbackName is the nth choice, from 1, of a name for an agent that gives none and works in the worktree at root.
func (p *Permit) FallbackName(root string, n int) string {
	// The client's name is cut first: the worktree is what tells agents apart.
	end := "@" + phrase.Clip(phrase.OneLine(filepath.Base(root)), maxAgentName*3/4)
	if n > 1 {
		end = fmt.Sprint("-", n, end)
	}
	return phrase.Clip(cmp.Or(phrase.OneLine(p.Caller.Client), "agent"), maxAgentName-utf8.RuneCountInString(end)) + end
}

// PersonName is the name under which a person acts whom git knows by that name, which may be "".
func PersonName(gitName string) string {
	if name := phrase.Clip(phrase.OneLine(gitName), maxAgentName); CheckAgent(name) == nil {
		return name
	}
	return live.Human
}
