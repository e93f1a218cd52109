package board

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/overlay"
	"baton/schema"
	"baton/schema/phrase"
)

// landingGate says what keeps one branch from landing.
type landingGate struct {
	*view.View
	branch string
	// person is the one whose clone this is.
	person string
}

// obstacleTo ends a sentence about e, and is "" if e may land. hasFinish means that the branch's copy is finished.
func (g landingGate) obstacleTo(e view.Entry, hasFinish bool) string {
	switch {
	case e.Deleted || g.Landed(e) && e.Status == schema.Done || e.Resolution != "" && !hasFinish:
		return ""
	case e.Resolution != "":
		return "has been cancelled on " + g.BranchOf(e) + ", and would land as done without that branch, so merge it first"
	case e.SentBack():
		return "has been sent back"
	case e.Status == schema.Blocked:
		return "is blocked"
	case e.Status != schema.Done:
		return "is not finished"
	case !hasFinish:
		return "is finished only on " + g.BranchOf(e)
	}
	// Whoever finishes a task here has been shown what this clone's own person had cancelled.
	if stop := g.AllHeads(e).UnseenStop(); stop != nil && stop.DoneBy != g.person {
		return "is finished, but someone has blocked or cancelled it on " + stop.Name + ", so cancel it if you agree"
	}
	finished := g.Masked(withLandedCriteria(g.View, e, e.Task))
	switch verdict := cmp.Or(g.Judge(finished), new(Finish)).Verdict; {
	case finished.Unmet() != nil:
		return "is done, but " + g.DescribeUnmet(finished)
	case verdict == VerdictForced:
		return "was finished by force"
	case verdict == VerdictCriteriaChanged:
		return "was finished after an agent had dropped a criterion that was not met"
	}
	return ""
}

// obstaclesToCode has a clause for each task whose state does not fit the code that the span brings for it. judged
// are the tasks whose work the span shows. It shows none once a task has got a later state from the default branch.
func (g landingGate) obstaclesToCode(ctx context.Context, span *history.Span, judged []Item) (clauses []string, err error) {
	standing, err := standingCode(ctx, g.View, span)
	isJudged := map[string]bool{}
	for _, it := range judged {
		isJudged[it.ID] = true
	}
	for _, id := range slices.Sorted(maps.Keys(standing)) {
		switch e, ok := g.Entry(id); {
		case !ok:
		case e.Deleted || e.Resolution != "":
			for _, commit := range standing[id] {
				clauses = append(clauses, fmt.Sprintf("%s has been given up, but its code would land; take that out with `git revert %s` on its branch", view.Briefly(e.Task), phrase.Commit(commit.String())))
			}
		case standing[id] == nil:
			if e.Achieved() && !g.Landed(e) {
				clauses = append(clauses, view.Briefly(e.Task)+" is done, but its code has been reverted, so bring that back, or reopen or cancel the task")
			}
		case !isJudged[e.ID]:
			hasState := slices.ContainsFunc(g.AllHeads(e).Bearers(), func(h *overlay.Head) bool { return h.Name == g.branch })
			if why := g.obstacleTo(e, hasState); why != "" {
				clauses = append(clauses, view.Briefly(e.Task)+", whose code would land, "+why)
			}
		}
	}
	return clauses, err
}

// standingCode has, for each task that a commit of the span was made for, those that no later one has reverted. The latest is first.
func standingCode(ctx context.Context, v *view.View, span *history.Span) (map[string][]git.OID, error) {
	to, _ := git.ParseOID(span.To) // Compare has read both
	from, _ := git.ParseOID(span.From)
	commits, err := v.Snap.History().Commits(ctx, to, from)
	standing := map[string][]git.OID{}
	later := map[string]int{} // by subject, since a rebase changes the id that a revert names
	for _, c := range commits {
		subject := message.FirstLine(c.Message)
		if reapplied, ok := strings.CutPrefix(subject, "Reapply "); ok { // as newer gits call the revert of a revert
			subject = `Revert "Revert ` + reapplied + `"`
		}
		revert := `Revert "` + subject + `"`
		isReverted := later[revert] > 0
		if isReverted {
			later[revert]--
		} else {
			later[subject]++
		}
		for _, id := range message.Implements(c.Message) {
			own := standing[id]
			if !isReverted {
				own = append(own, c.ID)
			}
			standing[id] = own
		}
	}
	return standing, err
}
