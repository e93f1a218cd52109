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
	// Chain is the longest line of unfinished tasks that wait for each other, first to last. It ends at a task that
	// was asked for, and may run through any.
	Chain []string `json:"chain"`
	// Total counts the tasks that were asked for, and Shown those of them that are among Nodes.
	Total int `json:"total"`
	Shown int `json:"shown"`
}

type planNode struct {
	Card card `json:"card"`
	// Column is further right than those of all that it waits for.
	Column int `json:"column"`
	// After lists what it waits for, but for what it waits for through those anyway.
	After []string `json:"after,omitempty"`
	// Outside marks one that was not asked for, and is there because the chain runs through it.
	Outside bool `json:"outside,omitempty"`
}

func (s *Server) plan(r *request) (p plan, err error) {
	var req board.ListRequest
	if err := r.read(filterArguments(&req.Filter)); err != nil {
		return p, err
	}
	req.LabelsInPart = true
	all, err := s.board.List(r.Context(), r.call, board.ListRequest{Filter: board.Filter{Status: "all"}})
	if err != nil {
		return p, err
	}
	var asked board.Page
	if req.Parent == "" {
		asked, err = s.board.List(r.Context(), r.call, req)
	} else if asked.Items = family(all.Items, req.Parent); asked.Items == nil {
		return p, &board.Error{Code: board.NotFound, Message: "there is no such task on this branch"}
	} else {
		p.Parent = new(newCard(asked.Items[0]))
	}
	tasks := byID(all.Items)
	p.Total, p.Chain = len(asked.Items), longestChain(asked.Items, tasks)
	p.draw(asked.Items, tasks)
	return p, err
}

func byID(items []board.Item) map[string]board.Item {
	tasks := make(map[string]board.Item, len(items))
	for _, it := range items {
		tasks[it.ID] = it
	}
	return tasks
}

// draw lays out the first of the tasks that were asked for, and the start of the chain.
func (p *plan) draw(asked []board.Item, all map[string]board.Item) {
	drawn, isAsked := slices.Clip(asked[:min(len(asked), maxLimit)]), byID(asked)
	first := byID(drawn)
	for _, id := range p.Chain[:min(len(p.Chain), maxLimit)] {
		if _, isDrawn := first[id]; !isDrawn {
			drawn = append(drawn, all[id])
		}
	}
	p.Nodes = layOut(drawn)
	for i, node := range p.Nodes {
		if _, ok := isAsked[node.Card.ID]; ok {
			p.Shown++
		} else {
			p.Nodes[i].Outside = true
		}
	}
}

// family picks a task, then its parts at any depth, and then the unfinished tasks outside that they wait for.
func family(all []board.Item, id string) (picked []board.Item) {
	left, parts := byID(all), map[string][]string{}
	for _, it := range all {
		parts[it.Parent] = append(parts[it.Parent], it.ID)
	}
	pick := func(ids []string) {
		for _, id := range ids {
			if it, ok := left[id]; ok {
				picked = append(picked, it)
				delete(left, id)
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

// longestChain returns the longest that ends at one of ends. A link that would close a cycle does not count.
func longestChain(ends []board.Item, all map[string]board.Item) []string {
	length, before := map[string]int{}, map[string]string{}
	var measure func(id string) int
	measure = func(id string) int {
		it, known := all[id]
		if n, begun := length[id]; begun || !known || it.Status == schema.Done {
			return n
		}
		length[id] = 0
		longest := 0
		for _, link := range it.Links() {
			if n := measure(link.ID); n > longest {
				longest, before[id] = n, link.ID
			}
		}
		length[id] = longest + 1
		return length[id]
	}
	last, chain := "", []string{}
	for _, it := range ends {
		if measure(it.ID) > length[last] {
			last = it.ID
		}
	}
	for id := last; id != ""; id = before[id] {
		chain = append(chain, id)
	}
	slices.Reverse(chain)
	return chain
}

// layOut leaves out the links to other tasks, and those that would close a cycle.
func layOut(items []board.Item) []planNode {
	type placed struct {
		planNode
		behind map[string]bool // all that it waits for
	}
	tasks, done := byID(items), map[string]*placed{}
	var place func(id string) *placed
	place = func(id string) *placed {
		it, known := tasks[id]
		if p, begun := done[id]; begun || !known {
			return p
		}
		done[id] = nil
		p := &placed{planNode: planNode{Card: newCard(it)}, behind: map[string]bool{}}
		for _, link := range it.Links() {
			if before := place(link.ID); before != nil {
				p.After, p.Column = append(p.After, link.ID), max(p.Column, before.Column+1)
				maps.Copy(p.behind, before.behind)
			}
		}
		p.After = slices.DeleteFunc(p.After, func(other string) bool { return p.behind[other] })
		for _, other := range p.After {
			p.behind[other] = true
		}
		done[id] = p
		return p
	}
	nodes := []planNode{}
	for _, it := range items {
		nodes = append(nodes, place(it.ID).planNode)
	}
	slices.SortStableFunc(nodes, func(a, b planNode) int { return cmp.Compare(a.Column, b.Column) })
	return nodes
}
