package board

import (
	"cmp"
	"context"
	"slices"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/search"
	"baton/schema"
	"baton/schema/phrase"
)

// RememberRequest stores something that stays true after its task is done.
type RememberRequest struct {
	Content string
	// Kind is "fact", the default, or "decision".
	Kind string
	// Paths are where it matters. It is delivered to agents that start work there.
	Paths []string
	// Task is the id of the task that it came from.
	Task string
	// Replaces is the id of a memory that goes to the trash in the same commit. It supplies the Kind and Paths that are not given.
	Replaces string
}

// Remembered is a stored memory.
type Remembered struct {
	Outcome
	Memory *schema.Memory
	File   string
	// Deleted is set for one in the trash.
	Deleted bool
	// Similar, from Remember, lists up to three others with much the same words.
	Similar []*schema.Memory
}

// Remember commits a memory. The same text twice is stored once: the second
// call only adds its paths.
func (b *Board) Remember(ctx context.Context, call Call, req RememberRequest) (Remembered, error) {
	return b.writeMemory(ctx, call, func(c *change.Change) (*schema.Memory, error) {
		if phrase.Blank(req.Replaces) {
			return stageMemory(c, req)
		}
		return replaceMemory(c, req)
	})
}

func (b *Board) writeMemory(ctx context.Context, call Call, rule func(*change.Change) (*schema.Memory, error)) (Remembered, error) {
	var res Remembered
	v, out, err := b.write(ctx, call, func(c *change.Change) (err error) {
		res.Memory, err = rule(c)
		return err
	})
	if err != nil {
		return Remembered{}, err
	}
	res.Outcome, res.Memory = out, v.Memory(res.Memory)
	b.told.Tell(v.Agent, res.Memory)
	if r := v.Snap.Memory(res.Memory.ID); r != nil {
		res.File = r.Path()
	}
	if v.MayRead() {
		res.Similar = search.SimilarMemories(res.Memory, v.Memories())
	}
	return res, nil
}

func replaceMemory(c *change.Change, req RememberRequest) (*schema.Memory, error) {
	old, err := c.FindMemory("replaces", req.Replaces)
	if err != nil {
		return nil, err
	} else if err := c.RequireChange(old.Memory.Project); err != nil {
		return nil, err
	}
	req.Kind = cmp.Or(req.Kind, string(old.Memory.Kind))
	if len(req.Paths) == 0 {
		req.Paths = old.Memory.Paths
	}
	m, err := stageMemory(c, req)
	if err != nil || old.Trashed || m.ID == old.Memory.ID {
		return m, err
	}
	describeMemory(c, m)
	return m, c.LogDeletion(&schema.Deletion{ID: c.Files.NewID(), At: c.Now, By: c.Agent, Reason: "Replaced by " + m.ID, IDs: []string{old.Memory.ID}})
}

func describeMemory(c *change.Change, m *schema.Memory) {
	c.Files.Describe(message.Message{Verb: "remember", Subject: m.ID + " (a " + string(m.Kind) + ")", Agent: c.Agent, Tasks: phrase.Names([]string{m.Task})})
}

func stageMemory(c *change.Change, req RememberRequest) (*schema.Memory, error) {
	m, err := readMemory(c, req)
	if err != nil {
		return nil, err
	}
	text := phrase.OneLine(m.Content)
	for r := range c.Snap.Memories() {
		if old := r.Memory; !r.Trashed && old.Project == m.Project && phrase.OneLine(old.Content) == text {
			paths := phrase.Names(slices.Concat(old.Paths, m.Paths))
			decided := m.Kind == schema.Decision && old.Kind != m.Kind && req.Replaces != ""
			if len(paths) == len(phrase.Names(old.Paths)) && !decided {
				return old, nil
			}
			*m = *old
			m.Paths = paths
			if decided {
				m.Kind = schema.Decision
			}
			break
		}
	}
	describeMemory(c, m)
	return m, c.PutMemory(m)
}

func readMemory(c *change.Change, req RememberRequest) (*schema.Memory, error) {
	switch {
	case phrase.Blank(req.Content):
		return nil, answer.Errorf(Invalid, "content", "say what to remember")
	case len(req.Content) > schema.MaxNote:
		return nil, answer.PastLimit("content", schema.MaxNote, "bytes")
	}
	if err := cmp.Or(view.CheckText("content", req.Content), c.RequireChange(c.Project)); err != nil {
		return nil, err
	}
	m := &schema.Memory{ID: c.Files.NewID(), Content: req.Content, Project: c.Project, CreatedAt: c.Now, CreatedBy: c.Agent}
	var err error
	if m.Kind, err = schema.ParseMemoryKind(req.Kind); err != nil {
		return nil, answer.BadField("kind", err)
	}
	if m.Paths, err = view.ReadPaths(c.Snap.Root(), req.Paths); err != nil {
		return nil, err
	}
	if !phrase.Blank(req.Task) {
		e, err := c.Find("id", req.Task)
		if err != nil {
			return nil, err
		}
		m.Task = e.ID
	}
	return m, nil
}
