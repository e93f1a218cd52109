package importer

import (
	"cmp"
	"fmt"

	"baton/schema"
	"baton/schema/phrase"
)

// addMemories adds those whose text the board does not have, in the trash or out of it.
func (im *importer) addMemories() {
	type text struct{ project, content string }
	had, renamed := map[text]bool{}, map[string]string{}
	for _, m := range im.board.Memories {
		had[text{m.Project, phrase.OneLine(m.Content)}] = true
	}
	for _, a := range im.arrivals {
		renamed[a.OldID] = cmp.Or(renamed[a.OldID], a.ID)
	}
	found := func(kind ProblemKind, in IncomingMemory, detail string) {
		im.report.Problems = append(im.report.Problems, Problem{Kind: kind, Where: in.Where, OldID: in.ID, Detail: detail})
	}
	for _, in := range im.list.Memories {
		kind, err := schema.ParseMemoryKind(string(in.Kind))
		if err != nil || phrase.Blank(in.Content) {
			found(Unreadable, in, "a memory needs a text, and the kind fact or decision")
			continue
		}
		parts := splitText(in.Content, schema.MaxNote)
		for i, part := range parts {
			m := in.Memory
			m.Kind, m.Content, m.Project, m.Task = kind, part, cmp.Or(im.board.Project, m.Project), cmp.Or(renamed[m.Task], m.Task)
			key := text{m.Project, phrase.OneLine(part)}
			if had[key] || phrase.Blank(part) {
				continue
			}
			if i == 1 {
				found(OverLimit, in, fmt.Sprintf("the memory is split into %d", len(parts)))
			}
			if !im.list.KeepIDs {
				m.CreatedAt, m.CreatedBy, had[key] = im.board.Now, im.board.Agent, true
			}
			if !im.list.KeepIDs || !schema.PortableID(m.ID) || !im.reserve(m.ID) {
				m.ID = im.board.NewID()
			}
			im.plan.Memories = append(im.plan.Memories, IncomingMemory{m, in.Where, in.Deleted, in.Text})
			im.report.Memories++
			im.place(m.ID, m.Project, in.Deleted)
		}
	}
}
