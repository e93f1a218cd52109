package change

import (
	"maps"
	"slices"

	"baton/schema"
	"baton/schema/phrase"
)

func (c *Change) openParts() (warnings []string) {
	for _, id := range slices.Sorted(maps.Keys(c.moved)) {
		var open []string
		if _, known := c.Entry(id); !known || c.moved[id].Status != schema.Done {
			continue
		}
		for _, part := range c.ChildrenOf(id) {
			if now := c.moved[part.ID]; (now == nil && c.Outstanding(part) || now != nil && now.Status != schema.Done) && !c.Hides(part.Project) {
				open = append(open, part.ID)
			}
		}
		if open != nil && c.moved[id].Achieved() {
			warnings = append(warnings, id+" still has unfinished parts: "+phrase.Some(open))
		} else if open != nil {
			warnings = append(warnings, "the unfinished parts of "+id+" are no longer offered: "+phrase.Some(open))
		}
	}
	return warnings
}

// LateWarnings are those that need not keep the clone's other writers waiting.
func (c *Change) LateWarnings() []string { return append(c.openParts(), c.uncommittedWork()...) }

// WarnIfUncommitted has the result name the uncommitted files under paths, or anywhere, which do not travel with what is written.
func (c *Change) WarnIfUncommitted(what string, paths ...string) {
	if c.uncommitted == nil && !c.InRun() { // which commits them
		c.travels, c.uncommitted = what, c.Snap.Uncommitted(c.ctx, paths...)
	}
}

func (c *Change) uncommittedWork() []string {
	if c.uncommitted == nil {
		return nil
	}
	where := "this worktree"
	if c.Away() {
		where = "the worktree of " + c.Snap.Branch
	}
	found, _ := c.uncommitted() // the write stands without the warning
	switch files, warning := found.All(), where+" has uncommitted work, which does not travel with "+c.travels; {
	case files == nil:
		return nil
	case c.Confined() || !c.MayRead():
		return []string{warning}
	default:
		return []string{warning + ": " + phrase.Some(files)}
	}
}
