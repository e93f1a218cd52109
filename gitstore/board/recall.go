package board

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"baton/gitstore/internal/fold"
	"baton/schema"
)

// RecallRequest asks for what an agent needs to resume.
type RecallRequest struct {
	// Query brings tasks and memories that match it to the front.
	Query string
	// MaxItems is 8 if 0. Holds are listed even beyond it.
	MaxItems int
	// MaxTokens bounds Text, and is 1500 if 0.
	MaxTokens int
}

// Recalled is what an agent needs to resume, best first.
type Recalled struct {
	Items []Recollection
	// Text says the same in words, within the token budget.
	Text string
	// Omitted counts what was relevant but did not fit.
	Omitted  int
	Warnings []string
}

// Recollection is a task or a memory.
type Recollection struct {
	// Why is "hold", "match", "memory", "blocked", "overdue" or "ready".
	Why    string
	Item   *Item
	Memory *schema.Memory
	// Text is its part of Recalled.Text.
	Text string
}

const (
	maxRecallItems  = 200
	minRecallTokens = 50
	maxRecallTokens = 6000 // a result holds the text twice, and must stay under 60 KB
)

// Recall gives every hold of the agent's own or in its worktree, then the
// memories, blocked, overdue and ready tasks that matter most.
func (b *Board) Recall(ctx context.Context, call Call, req RecallRequest) (Recalled, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return Recalled{}, err
	}
	limit, budget := cmp.Or(req.MaxItems, 8), cmp.Or(req.MaxTokens, 1500)
	switch {
	case limit < 0:
		return Recalled{}, errorf(Invalid, "max_items", "max_items cannot be negative")
	case budget < minRecallTokens:
		return Recalled{}, errorf(Invalid, "max_tokens", "max_tokens must be at least %d", minRecallTokens)
	case len(req.Query) > maxSearch:
		return Recalled{}, tooLarge("query", maxSearch, "bytes")
	}
	items, total := v.recollect(keywords(req.Query), min(limit, maxRecallItems))
	res := v.tell(items, total, min(budget, maxRecallTokens))
	res.Warnings = v.problems()
	return res, nil
}

// recollect returns the holds and then, up to limit, the best of each other
// kind in turn, so that a long list of one kind cannot crowd out the rest.
func (v *view) recollect(words []string, limit int) (items []Recollection, total int) {
	var holds []entry
	needles := fold.Needles(words)
	kinds := []string{"match", "blocked", "overdue", "ready"}
	queues := []best{{limit: limit}, {limit: limit}, {limit: limit}, {limit: limit}}
	for e := range v.visible() {
		if !e.unfinished() {
			continue
		}
		if v.ownHold(e) || v.heldHere(e) {
			holds = append(holds, e)
			continue
		}
		hits := 0
		if len(words) > 0 {
			hits = countWords(v.searchText(e), needles, len(words)/2+1)
		}
		kind := 3
		switch {
		case 2*hits > len(words):
			kind = 0
		case e.Status == schema.Blocked:
			kind = 1
		case v.overdue(e):
			kind = 2
		case !v.ready(e):
			continue
		}
		r := v.rank(e, ByPriority)
		if kind == 0 {
			v.scratch = fold.Append(v.scratch[:0], e.Title)
			r.Keys = [3]int64{int64(-hits - countWords(v.scratch, needles, 0)), r.Keys[0], r.Keys[1]}
		}
		total++
		queues[kind].add(e, r)
	}

	holds = v.inListOrder(holds)
	slices.SortStableFunc(holds, func(a, b entry) int { return cmp.Compare(rankTrue(v.ownHold(a)), rankTrue(v.ownHold(b))) })
	for _, e := range holds {
		items = append(items, Recollection{Why: "hold", Item: new(v.item(e))})
	}
	lists := [][]Recollection{nil}
	for _, m := range v.rankMemories(words, holds) {
		lists[0] = append(lists[0], Recollection{Why: "memory", Memory: m})
	}
	for i := range queues {
		var list []Recollection
		for _, e := range queues[i].entries() {
			list = append(list, Recollection{Why: kinds[i], Item: new(v.item(e))})
		}
		lists = append(lists, list)
	}
	for round := range limit {
		for _, list := range lists {
			if round < len(list) && len(items) < limit {
				items = append(items, list[round])
			}
		}
	}
	return items, total + len(holds) + len(lists[0])
}

// heldHere reports whether e is held, under any name, by an agent that works in
// this worktree. An agent that has lost its context may have lost its name too.
func (v *view) heldHere(e entry) bool {
	if e.Status != schema.InProgress || e.far != nil {
		return false
	}
	// The hold may be on a branch that the worktree has since left.
	checkout := v.presence.Agents[e.Owner].Checkout
	return checkout == "" && e.elsewhere() == nil || v.checkout.isAt(checkout)
}

func rankTrue(b bool) int {
	if b {
		return 0
	}
	return 1
}

// countWords counts the words that text has, but gives up once that cannot come to needed.
func countWords(text []byte, words []fold.Needle, needed int) (n int) {
	for i, word := range words {
		if n+len(words)-i < needed {
			break
		}
		if word.In(text) {
			n++
		}
	}
	return n
}

// rankMemories orders memories by the query's words, the rarer the weightier,
// and by whether they are about the holds. With a query, the rest are left out.
func (v *view) rankMemories(words []string, holds []entry) []*schema.Memory {
	var paths, ids []string
	for _, e := range holds {
		paths, ids = append(paths, e.Paths...), append(append(ids, e.ID), e.DependsOn...)
	}
	memories := v.memories()
	score := map[*schema.Memory]float64{}
	having := make([][]*schema.Memory, len(words))
	for _, m := range memories {
		if about(m, paths, ids) {
			score[m] = 0.5
		}
		if len(words) == 0 {
			continue
		}
		text := fold.String(m.Content + "\n" + strings.Join(m.Paths, "\n"))
		for i, word := range words {
			if strings.Contains(text, word) {
				having[i] = append(having[i], m)
			}
		}
	}
	for _, list := range having {
		for _, m := range list {
			score[m] += math.Log(1 + float64(len(memories))/float64(len(list)))
		}
	}
	if len(words) > 0 {
		memories = slices.DeleteFunc(memories, func(m *schema.Memory) bool { return score[m] == 0 })
	}
	slices.SortStableFunc(memories, func(a, b *schema.Memory) int { return cmp.Compare(score[b], score[a]) })
	return memories
}
