package schema

import "time"

// A task's fields are described in this file and nowhere else. The file format,
// the cache, merge, diff, undo, export, flags, tool arguments and results all
// walk the table below. A new field needs a line in Task and a row in Fields,
// and if calls may set it a line in Input.

// Task is one task file. Empty and default values are left out of the file.
// A Task handed out by a store is shared: Clone it before changing it.
type Task struct {
	ID    string
	Title string
	State
	Priority       Priority
	Due            Due
	DeferUntil     Due    // it is not ready before
	Assignee       string // no other agent is offered it
	Labels         []string
	DependsOn      []string
	Parent         string
	DiscoveredFrom string // the task that its filer was holding
	Paths          []string
	Project        string
	Scope          string
	Bucket         string
	Team           string
	Source         string // where an imported task came from, as "format:old-id"
	Description    string
	Criteria       []string
	Met            []string // the texts of the criteria that have been ticked, so that rewording one unticks it
	// DroppedCriteria were unmet when an agent removed or reworded them, and no person has set the criteria since.
	DroppedCriteria []string
	Notes           []Note
	Version         int // 1 where the file has none
	CreatedAt       time.Time
	CreatedBy       string
	UpdatedAt       time.Time
	Receipt         Receipt   // of the creation
	Receipts        []Receipt // of the latest other keyed changes
	// SourceMarks has a hash of each field as its source last had it, by which an import tells who has changed one.
	SourceMarks string

	// Unclear has what the task's file says that could not be taken for sure. It is not itself
	// stored. A task is not ready while it has one that is more than a Warning.
	Unclear []Problem
	// Annotated means that the file has comments, or keys that are no field.
	Annotated bool
}

// Input is what a call sets, as the user spelled it. What is empty is not
// given. A list replaces the task's.
type Input struct {
	Title       string
	Description string
	Status      string // any spelling
	Priority    string // a name or an integer
	Due         string // a date or a time
	Note        string // appended to the notes
	Labels      []string
	DependsOn   []string
	Paths       []string
	Parent      string
	Scope       string
	Bucket      string
	Team        string
	Source      string
	Criteria    []string
	Assignee    string
	DeferUntil  string // a date or a time
}

// Fields lists a task's fields in the order of its JSON. A file has them by zone.
var Fields = []*Field{
	{Key: "id", role: bookkeeping, Of: func(t *Task) any { return &t.ID }},
	{Key: "title", Of: func(t *Task) any { return &t.Title }, Argument: &Argument{
		Order: 1, Of: func(in *Input) any { return &in.Title }, Form: Prose, NeverEmpty: true,
		Flag: "title", Short: "t", Help: "a new `TITLE`",
	}},
	{Key: "status", role: state, Of: func(t *Task) any { return &t.Status }, Argument: &Argument{
		Order: 3, Of: func(in *Input) any { return &in.Status }, NeverEmpty: true, Usual: []string{"open", "in_progress", "blocked", "done"},
		Flag: "status", Short: "s", Help: "`STATUS`: open, in_progress, blocked or done",
	}},
	{Key: "owner", role: state, Of: func(t *Task) any { return &t.Owner }},
	{Key: "since", role: state, Of: func(t *Task) any { return &t.Since }},
	{Key: "lease", role: state, Of: func(t *Task) any { return &t.Lease }},
	{Key: "reason", role: state, Of: func(t *Task) any { return &t.Reason }},
	{Key: "done_by", role: state, Of: func(t *Task) any { return &t.DoneBy }},
	{Key: "resolution", role: state, Of: func(t *Task) any { return &t.Resolution }},
	{Key: "duplicate_of", role: state, Of: func(t *Task) any { return &t.DuplicateOf }},
	{Key: "proof", role: state, Of: func(t *Task) any { return &t.Proof }},
	{Key: "priority", Of: func(t *Task) any { return &t.Priority }, Argument: &Argument{
		Order: 4, Of: func(in *Input) any { return &in.Priority }, Usual: []string{"low", "medium", "high", "urgent"},
		Flag: "priority", Short: "p", Help: "`LEVEL`: low, medium, high, urgent or an integer", Doc: "low, medium (default), high or urgent",
	}},
	{Key: "due_at", Of: func(t *Task) any { return &t.Due }, Argument: &Argument{
		Order: 5, hashedAs: "due", Of: func(in *Input) any { return &in.Due },
		Usual: []string{"today", "tomorrow", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"},
		Flag:  "due", Help: "`WHEN` it is due: 2026-09-04, tomorrow, \"friday 17:00\", +3d", Doc: "2026-09-04 or 2026-09-04T16:00:00Z",
	}},
	{Key: "defer_until", Of: func(t *Task) any { return &t.DeferUntil }, Argument: &Argument{
		Order: 17, Of: func(in *Input) any { return &in.DeferUntil }, Usual: []string{"tomorrow", "monday", "+1w"},
		Flag: "defer", Help: "keep it from being offered until `WHEN`", Doc: "Not ready before this date",
	}},
	{Key: "assignee", Of: func(t *Task) any { return &t.Assignee }, Argument: &Argument{
		Order: 16, Of: func(in *Input) any { return &in.Assignee }, Limit: MaxName,
		Flag: "assignee", Help: "offer it only to `NAME`", Doc: "Offered to no other agent",
	}},
	{Key: "labels", Of: func(t *Task) any { return &t.Labels }, Argument: &Argument{
		Order: 7, Of: func(in *Input) any { return &in.Labels }, Form: Labels, Limit: MaxName,
		Flag: "label", Short: "l", Help: "its `LABELS`", Doc: "Replaces the labels; as a filter, all must match",
	}},
	{Key: "depends_on", Of: func(t *Task) any { return &t.DependsOn }, Argument: &Argument{
		Order: 8, Of: func(in *Input) any { return &in.DependsOn }, Form: IDs,
		Flag: "depends-on", Help: "the `IDS` of tasks that must be done first", Doc: "Ids to be done first",
	}},
	{Key: "parent", Of: func(t *Task) any { return &t.Parent }, Argument: &Argument{
		Order: 10, Of: func(in *Input) any { return &in.Parent }, Form: IDs,
		Flag: "parent", Help: "the `ID` of the task that it is part of", Doc: "Id of the item it is part of",
	}},
	{Key: "discovered_from", Of: func(t *Task) any { return &t.DiscoveredFrom }},
	{Key: "paths", Of: func(t *Task) any { return &t.Paths }, Argument: &Argument{
		Order: 9, Of: func(in *Input) any { return &in.Paths }, Form: Paths,
		Flag: "path", Help: "a `PATH` that it touches; repeat for more", Doc: "Files or folders it touches",
	}},
	{Key: "project", Of: func(t *Task) any { return &t.Project }},
	{Key: "scope", Of: func(t *Task) any { return &t.Scope }, Argument: &Argument{
		Order: 11, Of: func(in *Input) any { return &in.Scope }, Limit: MaxName, Rare: true, Flag: "scope", Help: "the `NAME` of its scope",
	}},
	{Key: "bucket", Of: func(t *Task) any { return &t.Bucket }, Argument: &Argument{
		Order: 12, Of: func(in *Input) any { return &in.Bucket }, Limit: MaxName, Rare: true, Flag: "bucket", Help: "the `NAME` of its bucket",
	}},
	{Key: "team", Of: func(t *Task) any { return &t.Team }, Argument: &Argument{
		Order: 13, Of: func(in *Input) any { return &in.Team }, Limit: MaxName, Rare: true, Flag: "team", Help: "the `NAME` of its team",
	}},
	{Key: "source", Of: func(t *Task) any { return &t.Source }, Argument: &Argument{
		Order: 14, Of: func(in *Input) any { return &in.Source }, Limit: MaxPath, Rare: true, Flag: "source", Help: "`WHERE` it came from, like github:412",
	}},
	{Key: "description", Of: func(t *Task) any { return &t.Description }, Argument: &Argument{
		Order: 2, Of: func(in *Input) any { return &in.Description }, Form: Prose,
		Flag: "description", Short: "d", Help: "the details, as Markdown `TEXT`", Doc: "Markdown",
	}},
	{Key: "criteria", Of: func(t *Task) any { return &t.Criteria }, Argument: &Argument{
		Order: 15, Of: func(in *Input) any { return &in.Criteria }, Form: Prose, Limit: MaxCriterion,
		Flag: "criterion", Help: "`TEXT` that must be true before it is done; repeat for more", Doc: "What must be true before it is done",
	}},
	{Key: "dropped_criteria", Of: func(t *Task) any { return &t.DroppedCriteria }},
	{Key: "met", Of: func(t *Task) any { return &t.Met }},
	{Key: "notes", role: notes, Of: func(t *Task) any { return &t.Notes }, Argument: &Argument{
		Name: "note", Order: 6, Of: func(in *Input) any { return &in.Note }, Form: Prose, NeverEmpty: true,
		Flag: "note", Short: "n", Help: "add a note with this `TEXT`", Doc: "Appended to the notes; for delete_all, the reason",
	}},
	{Key: "version", role: bookkeeping, Of: func(t *Task) any { return &t.Version }},
	{Key: "created_at", Of: func(t *Task) any { return &t.CreatedAt }},
	{Key: "created_by", Of: func(t *Task) any { return &t.CreatedBy }},
	{Key: "updated_at", role: bookkeeping, Of: func(t *Task) any { return &t.UpdatedAt }},
	{Key: "source_marks", role: bookkeeping, Of: func(t *Task) any { return &t.SourceMarks }},
	{Key: "receipt", role: bookkeeping, Of: func(t *Task) any { return (*string)(&t.Receipt) }},
	{Key: "receipts", role: bookkeeping, Of: func(t *Task) any { return &t.Receipts }},
}
