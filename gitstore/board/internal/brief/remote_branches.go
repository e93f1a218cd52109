package brief

import (
	"fmt"
	"strings"

	"baton/gitstore/board/internal/view"
	"baton/schema"
	"baton/schema/phrase"
)

// WorkOnRemoteBranches names the remote-tracking branches that have unfinished tasks which the board lacks, or shows as
// not yet taken. They are no heads, so without this a second machine would see nothing of the first one's work.
func WorkOnRemoteBranches(v *view.View) (remarks []string) {
	const mostRead, mostNamed = 20, 3
	if v.Confined() {
		return nil
	}
	_, upstream := v.Snap.Heads.Defaults()
	past := v.Snap.History()
	for _, branch := range past.RemoteBranches(mostRead) {
		if branch.Name == upstream.Name || strings.Contains(branch.Name, "/-") || len(remarks) == mostNamed {
			continue
		}
		count, holders := 0, []string{}
		for t := range past.TasksIn(branch.Commit, v.Snap.Head().Commit, func(id string) bool { _, known := v.Entry(id); return known }) {
			e, known := v.Entry(t.ID)
			if t.Status == schema.Done || !v.Sees(t.Project) || known && (!t.Held() || !e.Unfinished() || !t.Since.After(e.Since)) {
				continue
			}
			count++
			if t.Held() {
				holders = append(holders, phrase.Clip(phrase.OneLine(t.Owner), 64))
			}
		}
		if count == 0 {
			continue
		}
		remark := fmt.Sprintf("%s has %s", branch.Name, phrase.Plural(count, "unfinished task"))
		if holders = phrase.Names(holders); holders != nil {
			remark += " (held by " + phrase.Some(holders) + ")"
		}
		// The name is another's text, and an agent may run the command as it is.
		_, local, _ := strings.Cut(branch.Name, "/")
		remark += "; to go on there: git switch " + phrase.ShellWord(local)
		if v.Snap.Heads.HasBranch(local) {
			remark += " && git merge " + phrase.ShellWord(branch.Name)
		}
		remarks = append(remarks, remark)
	}
	return remarks
}
