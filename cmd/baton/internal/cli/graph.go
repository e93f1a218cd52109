package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"baton/gitstore/board"
	"baton/mcp/wire"
)

type graphOptions struct {
	id, format string
	labels     []string
	all        bool
	limit      int
}

func newGraphCmd(a *app) *cobra.Command {
	var opts graphOptions
	cmd := &cobra.Command{
		Use:        "graph [ID]",
		SuggestFor: []string{"tree", "deps"},
		Short:      "Draw what waits for what",
		Long: `Draw each unfinished task with, below it, what it waits for: its dependencies
and its parts. With an id, draw that task's tree alone.

In Mermaid, an arrow leads from a task to the one that waits for it, and is
dotted for a part.`,
		Example: `baton graph
baton graph r7c --all
baton graph --format mermaid > plan.mmd`,
		Args:              argsAsInUse,
		ValidArgsFunction: firstArg(a.completeIDs("")),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.id = cmp.Or(args...)
			return runGraph(cmd.Context(), a, opts)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.format, "format", "tree", "draw as `FORMAT`: tree or mermaid")
	flags.BoolVarP(&opts.all, "all", "a", false, "include finished tasks")
	flags.StringSliceVarP(&opts.labels, "label", "l", nil, "start from the tasks with all these `LABELS`")
	flags.IntVarP(&opts.limit, "limit", "L", 200, "draw at most `N` tasks; 0 is all")
	a.projectFlag(cmd, "start from the tasks in the project `NAME`")
	completeFlag(cmd, "format", oneOf("tree", "mermaid"))
	completeFlag(cmd, "label", a.completeLabels)
	return cmd
}

func runGraph(ctx context.Context, a *app, opts graphOptions) error {
	switch {
	case opts.format != "tree" && opts.format != "mermaid":
		return invalidf("unknown format %q; use tree or mermaid", opts.format)
	case opts.limit < 0:
		return invalidf("--limit cannot be negative")
	case opts.id != "" && len(opts.labels) > 0:
		return invalidf("give an id or --label, not both")
	}
	starts, err := graphStarts(ctx, a, opts)
	if err != nil {
		return err
	}
	a.project = "" // what a project's tasks wait for may lie outside it
	live, liveErr := ask(ctx, a, (*board.Board).List, board.ListRequest{Filter: board.Filter{Status: "all"}})
	trash, err := ask(ctx, a, (*board.Board).List, board.ListRequest{Filter: board.Filter{Status: "deleted"}})
	if err = cmp.Or(liveErr, err); err != nil {
		return err
	}
	g := newGraph(slices.Concat(live.Items, trash.Items), wire.IDs(starts), opts.all, opts.limit)
	switch {
	case a.json:
		return a.printJSON(g.json(live.Warnings))
	case opts.format == "mermaid":
		g.printMermaid(a.out)
	case g.total == 0:
		a.remarkf("No tasks to draw.")
	default:
		g.printTree(a.out)
	}
	if len(g.order) < g.total {
		a.remarkf("Showing %d of %d tasks; --limit 0 shows all.", len(g.order), g.total)
	}
	a.warn(live.Warnings...)
	return nil
}

func graphStarts(ctx context.Context, a *app, opts graphOptions) ([]board.Item, error) {
	if opts.id != "" {
		d, err := ask(ctx, a, (*board.Board).Get, opts.id)
		return []board.Item{d.Item}, err
	}
	filter := board.Filter{Labels: opts.labels}
	if opts.all {
		filter.Status = "all"
	}
	page, err := ask(ctx, a, (*board.Board).List, board.ListRequest{Filter: filter})
	return page.Items, err
}

// graph is some tasks and all that they wait for. It may have cycles.
type graph struct {
	items map[string]board.Item // a missing dependency has none
	below map[string][]string   // what each task waits for
	order []string              // the ids to draw, each tree's top first
	drawn map[string]int        // their places in order
	total int                   // how many there are without the limit
}

// newGraph gathers from items what lies below starts, up to limit tasks unless that is 0.
func newGraph(items []board.Item, starts []string, withFinished bool, limit int) *graph {
	g := &graph{items: map[string]board.Item{}, below: map[string][]string{}, drawn: map[string]int{}}
	for _, it := range items {
		g.items[it.ID] = it
		for _, link := range it.Links() {
			if !link.Inherited && (link.Waiting || withFinished) { // what an ancestor waits for is drawn there
				g.below[it.ID] = append(g.below[it.ID], link.ID)
			}
		}
	}
	awaited := map[string]bool{}
	for _, id := range g.walk(starts) {
		for _, below := range g.below[id] {
			awaited[below] = true
		}
	}
	// The tops come first. What is left after them hangs from a cycle.
	tops := slices.DeleteFunc(slices.Clone(starts), func(id string) bool { return awaited[id] })
	g.order = g.walk(append(tops, starts...))
	g.total = len(g.order)
	if limit > 0 {
		g.order = g.order[:min(limit, g.total)]
	}
	for i, id := range g.order {
		g.drawn[id] = i
	}
	return g
}

// walk lists, depth first and once each, the tasks at and below starts.
func (g *graph) walk(starts []string) []string {
	var order []string
	seen := map[string]bool{}
	var visit func(ids []string)
	visit = func(ids []string) {
		for _, id := range ids {
			if !seen[id] {
				seen[id], order = true, append(order, id)
				visit(g.below[id])
			}
		}
	}
	visit(starts)
	return order
}

// edge says that To waits for From.
type edge struct {
	From string `json:"from"`
	To   string `json:"to"`
	Kind string `json:"kind"` // "depends_on" or "parent"
}

func (g *graph) edges() []edge {
	edges := []edge{}
	for _, to := range g.order {
		for _, from := range g.below[to] {
			if _, ok := g.drawn[from]; !ok {
				continue
			}
			e := edge{from, to, "depends_on"}
			if g.isPart(from, to) {
				e.Kind = "parent"
			}
			edges = append(edges, e)
		}
	}
	return edges
}

func (g *graph) isPart(id, of string) bool {
	it, ok := g.items[id]
	return ok && of != "" && it.Parent == of
}

func (g *graph) json(warnings []string) any {
	var items []board.Item
	for _, id := range g.order {
		if it, ok := g.items[id]; ok {
			items = append(items, it)
		}
	}
	return struct {
		Tasks    []wire.Task `json:"tasks"`
		Edges    []edge      `json:"edges"`
		Total    int         `json:"total"`
		Warnings []string    `json:"warnings"`
	}{tasksJSON(items), g.edges(), g.total, wire.List(warnings)}
}
