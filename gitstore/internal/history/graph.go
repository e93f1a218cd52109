package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"baton/gitstore/internal/git"
)

// graph is some commits with their parents.
type graph struct {
	order   []git.OID
	parents map[git.OID][]git.OID
}

// commits runs a git command that prints a commit on each line, with its parents if it was asked for them.
func (h *History) commits(ctx context.Context, c git.Command) (graph, error) {
	out, err := h.Repo.Run(ctx, c)
	g := graph{parents: map[git.OID][]git.OID{}}
	for line := range strings.Lines(string(out)) {
		var ids []git.OID
		for hex := range strings.FieldsSeq(line) {
			id, parseErr := git.ParseOID(hex)
			ids, err = append(ids, id), cmp.Or(err, parseErr)
		}
		if len(ids) > 0 {
			g.order, g.parents[ids[0]] = append(g.order, ids[0]), ids[1:]
		}
	}
	return g, err
}

// between runs `git rev-list` on what from reaches and not does not. They go
// by standard input, because there may be more than a command line holds.
func (h *History) between(ctx context.Context, from, not []git.OID, options ...string) (graph, error) {
	args := slices.Concat([]string{"rev-list", "--date-order", "--ignore-missing"}, options, []string{"--stdin"})
	return h.commits(ctx, git.Command{Args: args, Stdin: slices.Concat(idLines("", from), idLines("^", not), []byte("\n"))})
}

func idLines(before string, ids []git.OID) (lines []byte) {
	for _, id := range ids {
		lines = append(lines, before+id.String()+"\n"...)
	}
	return lines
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
