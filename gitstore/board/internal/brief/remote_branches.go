package brief

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/neighbour"
	"baton/schema"
	"baton/schema/phrase"
)

// WorkOnRemoteBranches names the fetched branches that have unfinished tasks which are held or blocked there, or
// which the board lacks. The branch with the latest such work comes first.
func WorkOnRemoteBranches(v *view.View) (remarks []string) {
	const mostNamed = 3
	if v.Confined() {
		return nil
	}
	var found []remoteWork
	for branch := range v.Snap.Heads.Branches() {
		if !branch.Fetched {
			continue
		}
		if work := workOn(v, branch); work.count > 0 {
			found = append(found, work)
		}
	}
	slices.SortStableFunc(found, func(a, b remoteWork) int { return b.latest.Compare(a.latest) })
	for _, work := range found[:min(len(found), mostNamed)] {
		remarks = append(remarks, work.remark(v))
	}
	return remarks
}

// remoteWork is the unfinished tasks of one fetched branch.
type remoteWork struct {
	branch  neighbour.Branch
	count   int
	holders []string
	latest  time.Time
}

func workOn(v *view.View, branch neighbour.Branch) remoteWork {
	work := remoteWork{branch: branch}
	for _, id := range slices.Sorted(branch.Changed) {
		e, known := v.Entry(id)
		if !known {
			e = view.FileEntry(branch.Read(id))
		} else if !e.Heads.OnlyFetched() || e.Heads.Branch != branch.Name || e.Status == schema.Open {
			continue
		}
		if e.Task == nil || !e.Unfinished() || !v.Sees(e.Project) {
			continue
		}
		work.count++
		work.latest = schema.Later(work.latest, e.UpdatedAt)
		if e.Held() {
			work.holders = append(work.holders, phrase.Clip(phrase.OneLine(v.Snap.Secrets().From(e.Owner)), 64))
		}
	}
	return work
}

func (w remoteWork) remark(v *view.View) string {
	remark := fmt.Sprintf("%s has %s", w.branch.Name, phrase.Plural(w.count, "unfinished task"))
	if holders := phrase.Names(w.holders); holders != nil {
		remark += " (held by " + phrase.Some(holders) + ")"
	}
	// The name is another's text, and an agent may run the command as it is.
	local := w.branch.LocalName
	if strings.HasPrefix(local, "-") {
		return remark
	}
	remark += "; to go on there: git switch " + phrase.ShellWord(local)
	if v.Snap.Heads.HasBranch(local) {
		remark += " && git merge " + phrase.ShellWord(w.branch.Name)
	}
	return remark
}
