package demo

import (
	"fmt"
	"path/filepath"
	"strings"

	"baton/cmd/baton/internal/terminal"
)

// MaxMachines is the most clones that the demo makes.
const MaxMachines = 16

// clones is several clones, standing for machines, that share only a bare
// repository. With fewer of them than agents, the rest get worktrees.
type clones struct {
	count   int
	origin  string
	owners  []*agent // of each machine's clone, the lead first
	settled int
}

// workers is how many agents there are besides the lead.
func (c *clones) workers() int { return max(3, c.count-1) }

// open makes the lead's plan available to the workers.
func (c *clones) open(lead *agent) {
	c.origin = filepath.Join(lead.root, "origin.git")
	lead.git("init", "-q", "--bare", "-b", "main", c.origin)
	lead.git("-C", c.origin, "config", "receive.autogc", "false")
	lead.git("remote", "add", "origin", c.origin)
	c.name(lead)
	lead.cli("init", "--remote", "origin")
	lead.git("push", "-q", "-u", "origin", "main")
	lead.say(lead, "baton init", terminal.Plain.Of("--remote origin, and pushes main"))
}

func (c *clones) name(owner *agent) {
	c.owners = append(c.owners, owner)
	owner.git("config", "baton.machine", fmt.Sprint("machine-", len(c.owners)))
}

// settle gives a worker a checkout of the lead's work, on a branch of its name.
func (c *clones) settle(lead, worker *agent) {
	c.settled++
	if c.settled >= c.count {
		c.owners[c.settled%c.count].git("worktree", "add", "-q", "-b", worker.name, worker.dir, "main")
		return
	}
	lead.git("clone", "-q", c.origin, worker.dir)
	worker.git("switch", "-q", "-c", worker.name)
	c.name(worker)
}

// fetch returns the revision by which to can merge from's branch.
func (c *clones) fetch(to, from *agent) string {
	branch := from.git("branch", "--show-current")
	from.git("push", "-q", "origin", branch)
	to.git("fetch", "-q", "origin")
	return "origin/" + branch
}

func (c *clones) inspect(s *story) {
	s.heading("The machines agreed through one ref. No code was pushed")
	refs := s.lead.git("-C", c.origin, "for-each-ref", "--format=%(refname)")
	s.expect(refs == "refs/baton/live\nrefs/heads/main", "the remote has other refs: "+refs)
	s.show("git -C origin.git for-each-ref", refs)
	s.lead.cli("sync")
	_, held, _ := strings.Cut(s.lead.cli("status"), "\nIn progress\n")
	s.expect(strings.Contains(held, " at machine-") || c.count == 2, "the lead does not see the other machines' holds")
	s.show("baton sync && baton status", "In progress\n"+strings.ReplaceAll(held, "\t", "  "))
}
