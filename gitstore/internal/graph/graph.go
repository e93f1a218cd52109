// Package graph finds cycles among tasks. A graph is a function from a task to those that it waits for.
package graph

import (
	"math"
	"slices"

	"baton/schema"
)

// Knots finds the strongly connected components of a graph, by Tarjan's method. It visits each task once, and
// only if a question leads there.
type Knots struct {
	from  func(string) []string
	order map[string]int
	stack []string
	// Found maps each visited task that is in a cycle with another to a number, from 1, that its component shares.
	Found map[string]int
}

// NewKnots returns the knots of a graph, with those that can be reached from starts already found.
func NewKnots(from func(string) []string, starts ...string) *Knots {
	k := &Knots{from: from, order: map[string]int{}, Found: map[string]int{}}
	for _, id := range starts {
		k.visit(id)
	}
	return k
}

// Ties reports whether two tasks are the same, or each waits for the other.
func (k *Knots) Ties(a, b string) bool {
	k.visit(a)
	return a == b || k.Found[a] != 0 && k.Found[a] == k.Found[b]
}

// visit returns the earliest place in the order of visits that id leads back to.
func (k *Knots) visit(id string) int {
	const finished = math.MaxInt
	if place := k.order[id]; place != 0 {
		return place
	}
	own, height := len(k.order)+1, len(k.stack)
	k.order[id], k.stack = own, append(k.stack, id)
	low := own
	for _, next := range k.from(id) {
		low = min(low, k.visit(next))
	}
	if low == own {
		for _, member := range k.stack[height:] {
			k.order[member] = finished
			if len(k.stack)-height > 1 {
				k.Found[member] = own
			}
		}
		k.stack = k.stack[:height]
	}
	return low
}

// Route is a shortest way from one task to another, both included, or nil.
func Route(start, end string, from func(string) []string) []string {
	came := map[string]string{start: ""}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if id == end {
			var way []string
			for ; id != ""; id = came[id] {
				way = append(way, id)
			}
			slices.Reverse(way)
			return way
		}
		for _, next := range from(id) {
			if _, seen := came[next]; !seen {
				came[next] = id
				queue = append(queue, next)
			}
		}
	}
	return nil
}

// Waits is the graph in which a task points at what it waits for: its dependencies and its children.
type Waits struct {
	// Changed has the tasks that stand in for, or beside, those of the board.
	Changed  map[string]*schema.Task
	living   func(id string) *schema.Task
	parts    func(id string) []string
	children map[string][]string // among Changed
}

// WaitsWith returns the graph of a board after a change. living returns a task of the board,
// or nil if it is missing or deleted, and parts lists the living parts of one.
func WaitsWith(living func(id string) *schema.Task, parts func(id string) []string, changed ...*schema.Task) Waits {
	g := Waits{Changed: map[string]*schema.Task{}, living: living, parts: parts, children: map[string][]string{}}
	for _, t := range changed {
		g.Changed[t.ID] = t
		g.children[t.Parent] = append(g.children[t.Parent], t.ID)
	}
	return g
}

// From lists what a task waits for.
func (g Waits) From(id string) []string {
	t := g.Changed[id]
	if t == nil {
		t = g.living(id)
	}
	if t == nil {
		return nil
	}
	unchanged := slices.DeleteFunc(slices.Clone(g.parts(id)), func(part string) bool { return g.Changed[part] != nil })
	return slices.Concat(t.DependsOn, g.children[id], unchanged)
}
