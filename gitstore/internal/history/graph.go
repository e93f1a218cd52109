package history

import (
	"strings"

	"baton/gitstore/internal/git"
)

// graph is some commits with their parents.
type graph struct {
	order   []git.OID
	parents map[git.OID][]git.OID
}

func readGraph(out []byte) (graph, error) {
	g := graph{parents: map[git.OID][]git.OID{}}
	for line := range strings.Lines(string(out)) {
		var ids []git.OID
		for hex := range strings.FieldsSeq(line) {
			id, err := git.ParseOID(hex)
			if err != nil {
				return g, err
			}
			ids = append(ids, id)
		}
		if len(ids) > 0 {
			g.order, g.parents[ids[0]] = append(g.order, ids[0]), ids[1:]
		}
	}
	return g, nil
}

// children counts each commit's children in g.
func (g graph) children() map[git.OID]int {
	count := map[git.OID]int{}
	for _, parents := range g.parents {
		for _, p := range parents {
			count[p]++
		}
	}
	return count
}

// childrenFirst is g's order, but with each commit held back until its children are out.
func (g graph) childrenFirst() []git.OID {
	waiting, held := g.children(), map[git.OID]bool{}
	sorted := make([]git.OID, 0, len(g.order))
	for _, id := range g.order {
		if waiting[id] > 0 {
			held[id] = true
			continue
		}
		next := len(sorted)
		for sorted = append(sorted, id); next < len(sorted); next++ {
			for _, p := range g.parents[sorted[next]] {
				waiting[p]--
				if waiting[p] == 0 && held[p] {
					sorted = append(sorted, p)
				}
			}
		}
	}
	return sorted
}

// ancestry lists tip and its ancestors in g, each after its parents.
func (g graph) ancestry(tip git.OID) []git.OID {
	var line []git.OID
	seen := map[git.OID]bool{}
	var visit func(id git.OID)
	visit = func(id git.OID) {
		parents, in := g.parents[id]
		if !in || seen[id] {
			return
		}
		seen[id] = true
		for _, p := range parents {
			visit(p)
		}
		line = append(line, id)
	}
	visit(tip)
	return line
}
