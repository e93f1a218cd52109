package cli

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"baton/cmd/baton/internal/terminal"
)

// describe gives a node's status and title.
func (g *graph) describe(id string) (status terminal.Span, title string) {
	it, ok := g.items[id]
	if !ok {
		return terminal.Red.Of("missing"), ""
	}
	return statusOf(it), terminal.Line(it.Title)
}

// tree draws each task once, however many wait for it.
type tree struct {
	*graph
	w *terminal.Writer
	// maxDepth is where a branch breaks off, to go on as a tree of its own.
	// Otherwise a long chain would leave the screen, and take space by its square.
	maxDepth int
	expanded map[string]bool
	onPath   map[string]bool
}

func (g *graph) printTree(w *terminal.Writer) {
	t := tree{g, w, max(2, cmp.Or(w.Width, 120)/12), map[string]bool{}, map[string]bool{}}
	for _, id := range g.order {
		if !t.expanded[id] {
			t.draw(id, "", "", "", 0)
		}
	}
}

// draw prints id after branch, and what it waits for after indent.
func (t tree) draw(id, above, branch, indent string, depth int) {
	var notes []string
	if t.isPart(id, above) {
		notes = append(notes, "part")
	}
	var below []string
	for _, b := range t.below[id] {
		if _, ok := t.drawn[b]; ok {
			below = append(below, b)
		}
	}
	switch {
	case t.onPath[id]:
		notes, below = append(notes, "cycle"), nil
	case t.expanded[id]:
		notes, below = append(notes, "see above"), nil
	case depth >= t.maxDepth && len(below) > 0:
		notes, below = append(notes, "see below"), nil
	default:
		if cut := len(t.below[id]) - len(below); cut > 0 {
			notes = append(notes, fmt.Sprintf("%d not shown", cut))
		}
		t.expanded[id], t.onPath[id] = true, true
		defer delete(t.onPath, id)
	}
	t.printLine(id, branch, notes)
	for i, b := range below {
		if i < len(below)-1 {
			t.draw(b, id, indent+"├─ ", indent+"│  ", depth+1)
		} else {
			t.draw(b, id, indent+"└─ ", indent+"   ", depth+1)
		}
	}
}

func (t tree) printLine(id, branch string, notes []string) {
	status, title := t.describe(id)
	var note string
	if len(notes) > 0 {
		note = " (" + strings.Join(notes, ", ") + ")"
	}
	status.Text = " [" + status.Text + "]"
	if title != "" {
		title = " " + title
	}
	if t.w.IsTerminal() {
		title = terminal.Truncate(title, max(2, t.w.Width-terminal.Width(branch+id+status.Text+note)))
	}
	t.w.Printf("%s%s%s%s%s\n", terminal.Dim.Of(branch), terminal.Cyan.Of(id), title, status, terminal.Dim.Of(note))
}

// printMermaid names nodes by number, as an id may be any text, "end" included.
func (g *graph) printMermaid(w *terminal.Writer) {
	w.Printf("flowchart LR\n")
	for i, id := range g.order {
		status, title := g.describe(id)
		if title != "" {
			title = mermaidText(terminal.Truncate(title, 60)) + "<br>"
		}
		w.Printf("  t%d[\"%s%s, %s\"]:::%s\n", i, title, mermaidText(terminal.Line(id)), status.Text, strings.ReplaceAll(status.Text, " ", "_"))
	}
	for _, e := range g.edges() {
		arrow := "-->"
		if e.Kind == "parent" {
			arrow = "-.->"
		}
		w.Printf("  t%d %s t%d\n", g.drawn[e.From], arrow, g.drawn[e.To])
	}
	w.Printf(`  classDef open stroke:#2da44e,stroke-width:2px
  classDef in_progress,lapsed stroke:#bf8700,stroke-width:2px
  classDef blocked,missing stroke:#cf222e,stroke-width:2px
  classDef done,deleted opacity:0.5
`)
}

// mermaidText writes as an entity each ASCII character that could mean
// something to Mermaid, Markdown or HTML.
func mermaidText(s string) string {
	var out strings.Builder
	for i, r := range s {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || i > 0 && strings.ContainsRune(" ,/-'?", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	// Mermaid takes any line with "direction LR" in it for a statement, and $$ for
	// mathematics even as entities, unless a zero-width space parts them.
	return strings.NewReplacer("direction", "directio#110;", "#36;", "#36;#8203;").Replace(out.String())
}
