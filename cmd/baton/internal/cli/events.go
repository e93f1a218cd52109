package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/schema"
)

// detail is one thing to say about an event.
type detail struct {
	// label is Baton's own word, and by names a note's author if it is not the event's.
	label, by string
	// old is set if text replaces it.
	old, text string
	// patch means that text is lines that begin with "+", "-" or " ".
	patch bool
}

// detailsOf says what an event's action and author leave unsaid.
func detailsOf(ev board.Event) (details []detail) {
	if ev.Action == schema.ActionBroken {
		return []detail{{label: "cause", text: ev.Reason}}
	}
	if ev.Proof != nil { // first, since a long list is cut
		details = append(details, detail{label: "proof", text: ev.Proof.String()})
	}
	if ev.Forced {
		details[0].text = strings.Replace(details[0].text, "forced", "FORCED", 1)
	}
	var reason string
	for _, c := range ev.Changes {
		switch {
		case implied(ev, c), ev.Criteria != nil && (c.Field == "met" || c.Field == "criteria" && c.Old == ""):
		case c.Field == "description" && c.Old != "":
			details = append(details, detail{label: c.Field, text: patchOf(c.Old, c.New), patch: true})
		case c.New == "":
			details = append(details, detail{label: c.Field + " was", text: c.Old})
		default:
			details = append(details, detail{label: c.Field, old: c.Old, text: c.New})
		}
		if c.Field == "reason" {
			reason = c.New
		}
	}
	for _, c := range ev.Criteria {
		details = append(details, detail{label: map[bool]string{true: "met", false: "NOT met"}[c.Met], text: c.Text})
	}
	note := func(label string, n schema.Note) {
		if n.By == ev.By {
			n.By = ""
		}
		details = append(details, detail{label: label, by: n.By, text: n.Text})
	}
	for _, n := range ev.Notes {
		if n.Text != reason {
			note("note", n)
		}
	}
	for _, n := range ev.NotesRemoved {
		note("note removed", n)
	}
	return details
}

// implied reports whether c goes without saying after "taken by ada" and the like.
func implied(ev board.Event, c schema.FieldChange) bool {
	if ev.Via != "" || !ev.Action.SetsState() {
		return false
	}
	switch c.Field {
	case "status":
		return true
	case "owner", "done_by":
		return c.Old+c.New == ev.By || ev.Action == schema.ActionSentBack
	}
	return c.Field == "reason" && c.New == "" || c.Field == "resolution" && c.New == string(ev.Action)
}

// patchOf is the lines that differ, each with one around it.
func patchOf(old, new string) string {
	old, new = strings.TrimSuffix(old, "\n")+"\n", strings.TrimSuffix(new, "\n")+"\n"
	unified, _ := udiff.ToUnified("", "", old, udiff.Lines(old, new), 1) // the edits are old's own, so they fit
	var lines []string
	for i, line := range strings.Split(strings.TrimSuffix(unified, "\n"), "\n") {
		if i > 2 && strings.HasPrefix(line, "@@") {
			lines = append(lines, " …")
		} else if i > 2 {
			lines = append(lines, line)
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), " (the last line end)")
}

func (d detail) lead() string {
	if d.by != "" {
		return d.label + " by " + terminal.Truncate(terminal.Line(d.by), 24) + ": "
	}
	return d.label + ": "
}

func (d detail) value() string {
	if d.old != "" {
		return d.old + " → " + d.text
	}
	return d.text
}

func (a *app) printDetails(indent string, details []detail) {
	for _, d := range details {
		if !d.patch {
			a.out.Hanging(terminal.Dim.Of(indent+d.lead()), terminal.Plain.Of(d.value()))
			continue
		}
		a.out.Block(indent, terminal.Dim.Of(d.lead()))
		for line := range strings.SplitSeq(d.text, "\n") {
			style := map[byte]terminal.Style{'+': terminal.Green, '-': terminal.Red}[line[0]]
			a.out.Hanging(style.Of(indent+"  "+line[:1]+" "), style.Of(line[1:]))
		}
	}
}

func actionOf(ev board.Event) terminal.Span {
	switch ev.Action {
	case schema.ActionBroken, schema.ActionRemoved, schema.ActionDeleted, schema.ActionBlocked, schema.ActionCancelled:
		return terminal.Red.Of(ev.Action.Words())
	case schema.ActionFinished, schema.ActionFiled, schema.ActionRestored:
		return terminal.Green.Of(ev.Action.Words())
	case schema.ActionTaken:
		return terminal.Yellow.Of(ev.Action.Words())
	}
	return terminal.Plain.Of(ev.Action.Words())
}

// fitted is text on one line, cut on a terminal to the columns that used leaves.
func (a *app) fitted(text string, used int) string {
	text = terminal.Line(text)
	if a.out.IsTerminal() {
		return terminal.Truncate(text, max(10, a.out.Width-used))
	}
	return text
}

// inBrief is details on one line.
func inBrief(details []detail) string {
	var parts []string
	for _, d := range details {
		if d.patch {
			parts = append(parts, d.label+" changed")
		} else {
			parts = append(parts, d.lead()+d.value())
		}
	}
	return strings.Join(parts, "; ")
}

// printDeed prints one thing that a command did, or would do, to a task.
func (a *app) printDeed(ev board.Event, action terminal.Span) {
	action.Text = fmt.Sprintf("%-9s", action.Text)
	a.out.Printf("  %s %s  %s\n", action, terminal.Cyan.Of(ev.TaskID), a.fitted(ev.Title, len(action.Text)+terminal.Width(ev.TaskID)+5))
	a.printDetails("            ", detailsOf(ev))
}
