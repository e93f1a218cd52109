package web

import (
	"cmp"
	"maps"
	"slices"

	"baton/gitstore/board"
	"baton/schema"
)

// plan is the graph of what some tasks wait for.
type plan struct {
	Parent *card      `json:"parent,omitempty"`
	Nodes  []planNode `json:"nodes"`
	// Chain is the longest line of unfinished tasks that wait for each other, first to last.
	Chain []string `json:"chain"`
	Total int      `json:"total"`
}

type planNode struct {
	Card card `json:"card"`
	// Column is further right than those of all that it waits for.
	Column int `json:"column"`
	// After lists what it waits for, but for what it waits for through those anyway.
	After []string `json:"after,omitempty"`
}

func (s *Server) plan(r *request) (p plan, err error) {
	var req board.ListRequest
	if err := r.read(filterArguments(&req.Filter)); err != nil {
		return p, err
	}
	req.Limit, req.LabelsInPart = maxLimit, true
	var page board.Page
	if req.Parent == "" {
		page, err = s.board.List(r.Context(), r.call, req)
	} else if page, err = s.board.List(r.Context(), r.call, board.ListRequest{Filter: board.Filter{Status: "all"}}); err == nil {
		if page.Items = family(page.Items, req.Parent); page.Items == nil {
			return p, &board.Error{Code: board.NotFound, Message: "there is no such task on this branch"}
		}
		page.Total, page.Items, p.Parent = len(page.Items), page.Items[:min(len(page.Items), maxLimit)], new(newCard(page.Items[0]))
	}
	p.Nodes, p.Chain = layOut(page.Items)
	p.Total = page.Total
	return p, err
}

// family picks a task, then its parts at any depth, and then the unfinished tasks outside that they wait for.
func family(all []board.Item, id string) (picked []board.Item) {
	byID, parts := map[string]board.Item{}, map[string][]string{}
	for _, it := range all {
		byID[it.ID], parts[it.Parent] = it, append(parts[it.Parent], it.ID)
	}
	pick := func(ids []string) {
		for _, id := range ids {
			if it, ok := byID[id]; ok {
				picked = append(picked, it)
				delete(byID, id)
			}
		}
	}
	pick([]string{id})
	for i := 0; i < len(picked); i++ {
		pick(parts[picked[i].ID])
	}
	for _, it := range picked[:min(len(picked), maxLimit)] {
		pick(it.WaitsFor())
	}
	return picked
}

// layOut leaves out the links to other tasks, and those that would close a cycle.
func layOut(items []board.Item) (nodes []planNode, chain []string) {
	byID := map[string]board.Item{}
	for _, it := range items {
		byID[it.ID] = it
	}
	type placed struct {
		planNode
		behind map[string]bool // all that it waits for
		chain  []string
	}
	done := map[string]*placed{}
	var place func(id string) *placed
	place = func(id string) *placed {
		it, known := byID[id]
		if p, begun := done[id]; begun || !known {
			return p
		}
		done[id] = nil
		p := &placed{planNode: planNode{Card: newCard(it)}, behind: map[string]bool{}}
		for _, link := range it.Links() {
			if before := place(link.ID); before != nil {
				p.After, p.Column = append(p.After, link.ID), max(p.Column, before.Column+1)
				maps.Copy(p.behind, before.behind)
				p.chain = longer(p.chain, before.chain)
			}
		}
		p.After = slices.DeleteFunc(p.After, func(other string) bool { return p.behind[other] })
		for _, other := range p.After {
			p.behind[other] = true
		}
		p.chain = append(slices.Clip(p.chain), id)
		if it.Status == schema.Done {
			p.chain = nil
		}
		done[id] = p
		return p
	}
	nodes, chain = []planNode{}, []string{}
	for _, it := range items {
		p := place(it.ID)
		nodes, chain = append(nodes, p.planNode), longer(chain, p.chain)
	}
	slices.SortStableFunc(nodes, func(a, b planNode) int { return cmp.Compare(a.Column, b.Column) })
	return nodes, chain
}

func longer(a, b []string) []string {
	if len(b) > len(a) {
		return b
	}
	return a
}
