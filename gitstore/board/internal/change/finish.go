package change

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/store"
	"baton/schema"
	"baton/schema/phrase"
)

// checkFinish refuses to finish task, the draft of e, while a criterion is unmet or the checks have not
// passed on the code as it is. Force gets past that, and leaves a note.
func (c *Change) checkFinish(e view.Entry, task *schema.Task, how leave) error {
	c.WarnIfUncommitted("the finish")
	var missing, cures []string
	if unmet := c.describeUnmet(e.Heads.WithLanded(task)); unmet != "" {
		missing, cures = append(missing, unmet), append(cures, "tick with met those that hold")
	}
	if unchecked, err := c.describeUnchecked(); err != nil {
		return err
	} else if unchecked != "" {
		missing, cures = append(missing, unchecked), append(cures, "commit the code and run `baton verify` in a shell"+c.inHome())
	}
	switch {
	case missing == nil:
	case how == forced:
		c.AddNote(task, c.Agent+view.ForcedFinish+strings.Join(missing, "; and ")+".")
	default:
		return answer.Unproven(task.ID + " is not done, and nothing was changed: " + strings.Join(missing, "; and ") + ". First " + strings.Join(cures, ", and "))
	}
	return nil
}

func (c *Change) describeUnmet(task *schema.Task) string {
	var named []string
	for _, n := range task.Unmet() {
		named = append(named, fmt.Sprint(n))
		if c.MayRead() {
			named[len(named)-1] += fmt.Sprintf(" (%s)", phrase.Clip(phrase.OneLine(task.Criteria[n-1]), 120))
		}
	}
	switch len(named) {
	case 0:
		return ""
	case 1:
		return "criterion " + named[0] + " is not met"
	}
	return "criteria " + phrase.Some(named) + " are not met"
}

// describeUnchecked is "" if there are no checks, or they have passed. An untracked file is not yet a change of the code.
func (c *Change) describeUnchecked() (string, error) {
	if err := c.Snap.RequireTeams("checks"); err != nil {
		return "", err
	}
	var names []string
	for _, check := range c.Snap.Checks() {
		names = append(names, phrase.Clip(phrase.OneLine(check.Name), 40))
	}
	if names == nil {
		return "", nil
	}
	key, err := c.Snap.PassKey()
	if err == nil && slices.Contains(c.live.Passes.Read().Keys, key) {
		var found store.Uncommitted
		if found, err = c.uncommitted(); found.Changed == nil {
			return "", err
		}
	}
	return "the checks (" + phrase.Some(names) + ") have not passed on the code as it is now", err
}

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
	if c.uncommitted == nil {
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
