package board

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/importer"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/record"
	"baton/schema"
	"baton/schema/phrase"
)

// ImportRequest brings in another list. Import does not change it.
type ImportRequest struct {
	importer.List
	// DryRun reports what would be done, and changes nothing.
	DryRun bool
	// Progress, if set, is told how many of the new tasks are prepared, and Writing
	// then how many of their files are written.
	Progress, Writing func(done, total int)
}

// ImportReport says what an import did. A dry run gives the same but for the commit.
type ImportReport struct {
	Outcome `json:"-"`
	importer.Report
}

// Import files a list's new items, and brings those that it filed earlier up to date, in one commit, all or
// nothing. What was changed here, or is held, stays. Only the repository's owner may import.
func (b *Board) Import(ctx context.Context, call Call, req ImportRequest) (ImportReport, error) {
	err := requireOwner(call, "import")
	if err != nil {
		return ImportReport{}, err
	}
	if req.Format == "" || strings.Contains(req.Format, ":") {
		return ImportReport{}, answer.Errorf(Invalid, "format", "an import needs the name of its format, without a colon")
	}
	var res ImportReport
	_, res.Outcome, err = b.write(ctx, call, func(c *change.Change) error {
		c.Files.Progress(req.Writing)
		if req.DryRun {
			c.Files.DryRun()
		}
		plan, err := importer.Make(req.List, importTarget(ctx, c))
		if err != nil {
			return answer.Errorf(Invalid, "", "%v", err)
		}
		res.Report = plan.Report
		return cmp.Or(stageTasks(ctx, c, plan, req), stageRest(c, plan))
	})
	if err != nil {
		return ImportReport{}, err
	}
	return res, nil
}

func importTarget(ctx context.Context, c *change.Change) importer.Target {
	t := importer.Target{
		Tasks: map[string]*schema.Task{}, Trashed: map[string]bool{}, Taken: c.Files.Taken, NewID: c.Files.NewID,
		InFlight: map[string]bool{}, Absent: map[string]bool{}, First: firstCopies(ctx, c),
		Root: c.Snap.Root(), Project: c.Project, Agent: c.Agent, Now: c.Now,
	}
	t.ReadPaths = func(paths []string) ([]string, error) { return view.ReadPaths(t.Root, paths) }
	for e := range c.Entries() {
		t.Tasks[e.ID] = e.Task
		if e.Deleted {
			t.Trashed[e.ID] = true
		}
		t.InFlight[e.ID] = e.Heads.Elsewhere || e.Heads.Bearer != nil && !e.Heads.Bearer.Own
		t.Absent[e.ID] = e.Local == nil || e.Local.Trashed != e.Deleted
	}
	for r := range c.Snap.Memories() {
		t.Memories = append(t.Memories, r.Memory)
	}
	for r := range c.Snap.Deletions() {
		t.Deletions = append(t.Deletions, r.Deletion)
	}
	return t
}

// firstCopies returns a function that finds a task as it was filed. A list's tasks share a few commits, so those
// are asked before git is.
func firstCopies(ctx context.Context, c *change.Change) func(id string) (*schema.Task, bool) {
	var imports []*history.Revision
	find := func(id string) *record.Record {
		for _, rev := range imports {
			if edit, _ := rev.Edit(id); edit.Old == nil && edit.New != nil { // what cannot be read shows nothing
				return edit.New
			}
		}
		return nil
	}
	return func(id string) (*schema.Task, bool) {
		if find(id) == nil {
			var oldest string
			for rev, err := range c.Snap.History().Log(ctx, c.Snap.Head().Commit.String(), id, 0) {
				if err == nil {
					oldest = rev.Commit
				}
			}
			if rev, err := c.Snap.History().Revision(ctx, oldest); err == nil {
				imports = append(imports, rev)
			}
		}
		if first := find(id); first != nil {
			return first.Task, first.Trashed
		}
		return nil, false
	}
}

func stageUpdate(c *change.Change, u *importer.Update) error {
	e, _ := c.Entry(u.From.ID)
	if u.Moves && e.Deleted {
		if err := c.Restore(e.ID); err != nil {
			return err
		}
	}
	task, goes := u.Apply(c.Draft(e)), u.Moves && u.From.Deleted != nil
	if u.Moves {
		if err := c.Follow(e, task, u.From.State); err != nil {
			return err
		}
	}
	if err := c.Save(e, task); err != nil || !goes {
		return err
	}
	return c.Files.Trash(e.ID)
}

func stageTasks(ctx context.Context, c *change.Change, plan *importer.Plan, req ImportRequest) error {
	m := message.Message{Verb: "import", Subject: phrase.Plural(plan.Added, "task") + " from " + req.Format, Body: plan.Summary(), Agent: c.Agent}
	for i, in := range plan.Tasks {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := c.StartFromText(in.ID, in.Text)
		if err == nil {
			err = c.BringIn(&in.Task)
		}
		if err == nil && in.Deleted != nil {
			err = c.Files.Trash(in.ID)
		}
		if err != nil {
			return answer.Within(in.Name(), err)
		}
		m.Tasks = append(m.Tasks, in.ID)
		if req.Progress != nil {
			req.Progress(i+1, len(plan.Tasks))
		}
	}
	for _, u := range plan.Updates {
		if err := cmp.Or(ctx.Err(), stageUpdate(c, u)); err != nil {
			return answer.Within(u.From.Name(), err)
		}
		m.Tasks = append(m.Tasks, u.From.ID)
	}
	if n := len(plan.Updates); n > 0 {
		m.Subject += fmt.Sprintf(", and update %d", n)
	}
	c.Files.Describe(m)
	return nil
}

// stageRest stages a plan's memories, deletions and projects.
func stageRest(c *change.Change, plan *importer.Plan) error {
	for _, in := range plan.Memories {
		err := c.StartFromText(in.ID, in.Text)
		if err == nil {
			err = c.PutMemory(&in.Memory)
		}
		if err == nil && in.Deleted != nil {
			err = c.Files.Trash(in.ID)
		}
		if err != nil {
			return answer.Within(in.Where, err)
		}
	}
	for _, d := range plan.Deletions {
		if err := c.PutDeletion(d); err != nil {
			return err
		}
	}
	config := c.Snap.Config
	declared := phrase.Names(config.Projects)
	if config.Projects = phrase.Names(slices.Concat(declared, plan.Projects)); len(config.Projects) == len(declared) {
		return nil
	}
	return cmp.Or(c.Snap.Require("projects"), c.Files.PutConfig(config))
}
