// Package brief writes what an agent needs to know to begin a task, or to go on with its work.
package brief

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/rescue"
	"baton/gitstore/board/internal/session"
	"baton/gitstore/board/internal/trace"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/search"
	"baton/schema"
	"baton/schema/phrase"
)

// RecallRequest asks for what an agent needs to resume.
type RecallRequest struct {
	// Query brings tasks and memories that match it to the front. If it names a file or a line as in Why, those are the tasks behind it.
	Query string
	// MaxItems is the most tasks and memories. Holds are listed even beyond it. If 0, it is 8, and
	// decisions and the memories about the holds are not counted.
	MaxItems int
	// MaxTokens bounds Text, and is 1500 if 0.
	MaxTokens int
}

// Recalled is what an agent needs to resume, best first.
type Recalled struct {
	// Agent is the name that the caller has.
	Agent string
	Items []Recollection
	// Text says the same in words, within the token budget.
	Text string
	// Omitted counts what was relevant but did not fit.
	Omitted  int
	Warnings []string
}

// Recollection is a task or a memory.
type Recollection struct {
	// Why is "hold", "behind", "match", "memory", "blocked", "overdue" or "ready".
	Why    string
	Item   *answer.Item
	Memory *schema.Memory
	// Text is its part of Recalled.Text.
	Text string
}

const (
	maxRecallItems  = 200
	minRecallTokens = 50
	maxRecallTokens = 6000 // a result holds the text twice, and must stay under 60 KB
)

// Recall is the verb of that name, for a call that has begun.
func Recall(ctx context.Context, s *session.Session, v *view.View, traces *trace.Memo, req RecallRequest) (Recalled, error) {
	limit, budget := cmp.Or(req.MaxItems, 8), cmp.Or(req.MaxTokens, 1500)
	switch {
	case limit < 0:
		return Recalled{}, answer.Errorf(answer.Invalid, "max_items", "max_items cannot be negative")
	case budget < minRecallTokens:
		return Recalled{}, answer.Errorf(answer.Invalid, "max_tokens", "max_tokens must be at least %d", minRecallTokens)
	case len(req.Query) > view.MaxSearch:
		return Recalled{}, answer.PastLimit("query", view.MaxSearch, "bytes")
	}
	items, total := recollect(v, search.Loose(req.Query), min(limit, maxRecallItems), req.MaxItems == 0)
	behind, remarks := recallBehind(ctx, v, req.Query, min(limit, maxRecallItems))
	around := lookAround(ctx, v, traces, items)
	around.remarks = slices.Concat(remarks, rescue.LossWarnings(ctx, s, v), around.remarks)
	res := tellRecalled(v, append(behind, items...), around, total+len(behind), min(budget, maxRecallTokens))
	res.Agent, res.Warnings = v.Agent, v.Problems()
	return res, nil
}

// recallBehind finds the tasks behind a query that names a file of the worktree, or says that there is none.
func recallBehind(ctx context.Context, v *view.View, query string, limit int) (items []Recollection, remarks []string) {
	path, _ := trace.CutLines(strings.TrimSpace(query))
	paths, _ := view.ReadPaths(v.Snap.Root(), []string{path})
	if len(paths) == 0 || v.Confined() || !strings.ContainsAny(query, "./:") { // a plain word is one to search for
		return nil, nil
	}
	if _, err := os.Lstat(filepath.Join(v.Snap.Root(), paths[0])); err != nil {
		return nil, nil
	}
	found, err := trace.Explain(ctx, v, query)
	for _, b := range found.Tasks[:min(len(found.Tasks), limit)] {
		items = append(items, Recollection{Why: "behind", Item: &b.Item})
	}
	var possible []string
	for _, b := range found.Possible {
		possible = append(possible, view.Briefly(b.Item.Task))
	}
	switch {
	case possible != nil:
		return items, []string{found.Place + " may be from the work on " + phrase.Some(possible)}
	case err != nil || items == nil:
		return nil, []string{"no task is behind " + found.Place}
	}
	return items, nil
}

// recollect returns the holds and then, up to limit, the best of each other
// kind in turn, so that a long list of one kind cannot crowd out the rest.
func recollect(v *view.View, query *search.Query, limit int, weightyToo bool) (items []Recollection, total int) {
	var holds []view.Entry
	kinds := []string{"match", "blocked", "overdue", "ready"}
	queues := []view.Best{{Limit: limit}, {Limit: limit}, {Limit: limit}, {Limit: limit}}
	for e := range v.Pending() {
		if !e.Unfinished() {
			continue
		}
		if v.OwnHold(e) || v.HeldHere(e) {
			holds = append(holds, e)
			continue
		}
		hits := 0
		if len(query.Words) > 0 {
			hits = query.Score(v.SearchText(query, e), e.Title)
		}
		kind := 3
		switch {
		case hits > 0:
			kind = 0
		case e.Status == schema.Blocked:
			kind = 1
		case v.Overdue(e):
			kind = 2
		case !v.Ready(e) && (!e.SentBack() || !v.Is(e.DoneBy)):
			continue
		}
		r := v.Rank(e, view.ByOffer)
		if kind == 0 {
			r.Keys = [3]int64{int64(-hits), r.Keys[0], r.Keys[1]}
		}
		total++
		queues[kind].Add(e, r)
	}

	holds = v.InListOrder(holds)
	slices.SortStableFunc(holds, func(a, b view.Entry) int {
		return cmp.Compare(view.TrueFirst(v.OwnHold(a)), view.TrueFirst(v.OwnHold(b)))
	})
	for _, e := range holds {
		items = append(items, Recollection{Why: "hold", Item: new(v.Item(e))})
	}
	lists := [][]Recollection{nil}
	memories, isAbout := rankMemories(v, query, holds)
	var weighty []Recollection
	for _, m := range memories {
		r := Recollection{Why: "memory", Memory: m}
		if weightyToo && len(query.Words) == 0 && len(weighty) < maxRecallItems && (m.Kind == schema.Decision || isAbout(m)) {
			weighty = append(weighty, r)
		} else {
			lists[0] = append(lists[0], r)
		}
	}
	for i := range queues {
		var list []Recollection
		for _, e := range queues[i].Entries() {
			list = append(list, Recollection{Why: kinds[i], Item: new(v.Item(e))})
		}
		lists = append(lists, list)
	}
	others := inTurn(lists...)
	others = others[:min(len(others), max(0, limit-len(holds)))]
	// A text that is too long loses its last items, so these two take turns as well.
	return append(items, inTurn(others, weighty)...), total + len(holds) + len(memories)
}

// inTurn lists the first of each list, then the second of each, and so on.
func inTurn(lists ...[]Recollection) (all []Recollection) {
	for round, more := 0, true; more; round++ {
		more = false
		for _, list := range lists {
			if round < len(list) {
				all, more = append(all, list[round]), true
			}
		}
	}
	return all
}

// rankMemories orders memories by the query, and by whether they are about the holds.
func rankMemories(v *view.View, query *search.Query, holds []view.Entry) (ranked []*schema.Memory, isAbout func(*schema.Memory) bool) {
	var paths, ids []string
	for _, e := range holds {
		paths, ids = append(paths, e.Paths...), append(append(ids, e.ID), e.DependsOn...)
	}
	isAbout = func(m *schema.Memory) bool { return view.IsAbout(m, paths, ids) }
	return query.Rank(v.Memories(), isAbout), isAbout
}
