package view

import (
	"fmt"

	"baton/schema/phrase"
)

// Problems are the warnings that go with every listing.
func (v *View) Problems() []string {
	const most = 20
	problems := v.Snap.Problems()
	if len(problems) > 0 && (v.Confined() || !v.MayRead()) {
		return []string{"some task files need mending; the repository's owner can list them with `baton check`"}
	}
	var warnings []string
	for _, p := range problems[:min(len(problems), most)] {
		warnings = append(warnings, phrase.Clip(p.Error(), 400))
	}
	if len(problems) > most {
		warnings = append(warnings, fmt.Sprintf("%d more files need mending; `baton check` lists them", len(problems)-most))
	}
	return warnings
}

// RemarksOn warns of those of entries that an unmerged branch has deleted, or whose hand edit loses.
func (v *View) RemarksOn(entries ...Entry) []string {
	const most = 5
	var warnings []string
	for _, e := range entries {
		if deleters := e.Heads.Deleters(); len(deleters) > 0 && !e.Deleted {
			warnings = append(warnings, DeletedOn(e.ID, deleters[0]))
		}
		if e.Heads.Overruled() {
			warnings = append(warnings, Overruled(e)+"; `baton check --fix` makes it count")
		}
	}
	if len(warnings) > most {
		warnings = append(warnings[:most], "there are "+phrase.Plural(len(warnings)-most, "more such warning"))
	}
	return warnings
}

// Overruled explains a hand edit that loses.
func Overruled(e Entry) string {
	return fmt.Sprintf("%s was set to %s here without a new since, so it stays %s, as it is%s", e.ID, e.Local.Task.Status, e.Status, e.Where())
}

// DeletedOn warns of a deletion that has not been merged.
func DeletedOn(id, branch string) string {
	return id + " was deleted on " + branch + ", and goes to the trash when that branch is merged"
}

// Advice returns text, which advises merging another branch into this one. On a long-lived branch it returns
// "", because that merge would bring the default branch's unreleased code along.
func (v *View) Advice(text string) string {
	if v.Snap.OnLongLived() {
		return ""
	}
	return text
}

// HowToLand says what to do with task commits on the default branch that its upstream lacks.
func (v *View) HowToLand() string {
	local, host := v.Snap.Heads.Defaults()
	return fmt.Sprintf("%s has task commits that %s lacks; push them, or if it takes only pull requests, run `baton propose`", local.Name, host.Name)
}
