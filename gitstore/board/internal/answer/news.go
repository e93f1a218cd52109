package answer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"baton/schema"
	"baton/schema/phrase"
)

// Loss is a hold or a claim that an agent no longer has.
type Loss struct {
	Task string `json:"task,omitempty"`
	Path string `json:"path,omitempty"`
	// Owner took it; it is empty if nobody did, as when a claim ran out or git dropped a hold.
	Owner string    `json:"owner,omitempty"`
	At    time.Time `json:"at"`
}

func (l Loss) String() string {
	return strings.TrimSuffix("you lost "+l.Task+l.Path+" to "+l.Owner, " to ")
}

// TaskNews is what others have done to a task that an agent holds or has blocked, since it last saw it.
type TaskNews struct {
	Task string `json:"task"`
	// Branch is set for values that only an unmerged branch has. They inform, and are not in force.
	Branch string `json:"branch,omitempty"`
	// Fields names what has changed. The new values follow, unless they are empty.
	Fields      []string           `json:"fields"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Criteria    []schema.Criterion `json:"criteria,omitempty"`
	DependsOn   []string           `json:"depends_on,omitempty"`
	Notes       []schema.Note      `json:"notes,omitempty"`
	// Related says what has become of tasks that this one depends on or is part of.
	Related []string `json:"related,omitempty"`
	// Status is set if the task is no longer blocked, or no longer done.
	Status string `json:"status,omitempty"`
	// SentBackTo is the branch on which to go on, if a reviewer has sent the task back.
	SentBackTo string `json:"sent_back_to,omitempty"`
	// Truncated means that one value was longer than any result, and is given only in part.
	Truncated bool `json:"truncated,omitempty"`
}

// Add makes c also tell more, which is about other fields of the same task, or other notes.
func (c *TaskNews) Add(more TaskNews) {
	c.Fields = phrase.Names(append(c.Fields, more.Fields...))
	c.Title, c.Description = c.Title+more.Title, c.Description+more.Description
	c.Criteria, c.DependsOn = append(c.Criteria, more.Criteria...), append(c.DependsOn, more.DependsOn...)
	c.Notes, c.Related = append(c.Notes, more.Notes...), append(c.Related, more.Related...)
	c.Truncated = c.Truncated || more.Truncated
}

// String says it in several lines.
func (c TaskNews) String() string {
	lines := []string{c.Task + " has changed:"}
	if c.Branch != "" {
		lines[0] = c.Task + " has changed on " + c.Branch + ", which is not merged:"
	} else if c.SentBackTo != "" {
		lines[0] = c.Task + " was sent back; take it again on " + c.SentBackTo + ":"
	}
	var criteria string
	for i, criterion := range c.Criteria {
		criteria += "\n" + criterion.Line(i+1)
	}
	for _, field := range [][2]string{{"title", c.Title}, {"description", c.Description}, {"criteria", criteria}, {"depends_on", strings.Join(c.DependsOn, ", ")}} {
		if slices.Contains(c.Fields, field[0]) {
			lines = append(lines, field[0]+": "+cmp.Or(strings.TrimRight(field[1], "\n"), "(none)"))
		}
	}
	lines = append(lines, c.Related...)
	for _, n := range c.Notes {
		lines = append(lines, fmt.Sprintf("note%s: %s", n.Origin(), n.Text))
	}
	if c.Status != "" {
		lines = append(lines, "status: "+c.Status)
	}
	if c.Truncated {
		lines = append(lines, "(That was cut. Read the task for the rest.)")
	}
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(strings.ReplaceAll(line, ": \n", ":\n"), "\n", "\n    ")
	}
	return strings.Join(lines, "\n  ")
}
