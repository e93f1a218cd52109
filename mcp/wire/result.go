package wire

import "baton/gitstore/board"

// Result has the keys that the todo tool and REST both answer with.
type Result struct {
	Item        *Task               `json:"item,omitempty"`
	Items       []Task              `json:"items,omitzero"`
	Total       *int                `json:"total,omitempty"`
	NextCursor  string              `json:"next_cursor,omitempty"`
	Events      []board.Event       `json:"events,omitzero"`
	Similar     []Task              `json:"similar,omitempty"`
	Dependents  []string            `json:"dependents,omitempty" schema:"-"`
	Children    []string            `json:"children,omitempty" schema:"-"`
	Commits     []board.CodeCommit  `json:"commits,omitempty" schema:"-"`
	PartOf      *board.Aim          `json:"part_of,omitempty" schema:"-"`
	EarlierWork []board.EarlierWork `json:"earlier_work,omitempty" schema:"-"`
	DeletionID  string              `json:"deletion_id,omitempty"`
	Checks
}

// Written is the result of a write to one task.
func Written(res board.Result) Result {
	return Result{Item: WholeTodo(res.Item), Similar: Rows(res.Similar, Todo), PartOf: res.PartOf, EarlierWork: res.Earlier, Checks: NewChecks(res.Checks)}
}

// Listed is the result of a list.
func Listed(page board.Page) Result {
	return Result{Items: Rows(page.Items, Todo), Total: &page.Total, NextCursor: page.Next}
}

// Detailed is the result of reading one task. It has the latest of its commits.
func Detailed(d board.Detail) Result {
	const mostCommits = 50
	return Result{Item: WholeTodo(d.Item), Dependents: IDs(d.Dependents), Children: IDs(d.Children), Commits: d.Commits[:min(len(d.Commits), mostCommits)]}
}

// IDs lists the ids of items.
func IDs(items []board.Item) (ids []string) {
	for _, it := range items {
		ids = append(ids, it.ID)
	}
	return ids
}

// Status says what a write did: changed if it changed something, and otherwise "unchanged" or "replayed".
func Status(changed string, out board.Outcome) string {
	return [...]string{board.Unchanged: "unchanged", board.Changed: changed, board.Replayed: "replayed"}[out.Effect]
}

// WholeTodo is the item of a result.
func WholeTodo(it board.Item) *Task { return new(Todo(NewTask(it))) }
