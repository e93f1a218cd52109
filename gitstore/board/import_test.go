package board_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"baton/gitstore/board"
	"baton/gitstore/importer"
	"baton/schema"
)

// incoming reads items written as "ID:TITLE", then perhaps ">DEPENDENCY" and "^PARENT", between spaces.
func incoming(origin string, specs ...string) board.ImportRequest {
	req := board.ImportRequest{List: importer.List{Format: "tool", Origin: "/lists/" + origin}}
	for i, spec := range specs {
		words := strings.Fields(spec)
		in := &importer.Incoming{Where: fmt.Sprint("line ", i+1)}
		in.OldID, in.Title, _ = strings.Cut(words[0], ":")
		for _, link := range words[1:] {
			if link[0] == '^' {
				in.Parent = link[1:]
			} else {
				in.DependsOn = append(in.DependsOn, link[1:])
			}
		}
		req.Tasks = append(req.Tasks, in)
	}
	return req
}

// bring imports req, and checks that a dry run foretells it and that a second run does nothing.
func (d *desk) bring(req board.ImportRequest) board.ImportReport {
	t := d.t
	t.Helper()
	d.clock.advance(time.Second)
	head, dry := d.Head(), req
	dry.DryRun = true
	foretold := ok(d.Import(t.Context(), owner(), dry))(t)
	equal(t, "HEAD after a dry run", d.Head(), head)
	report := ok(d.Import(t.Context(), owner(), req))(t)
	if diff := cmp.Diff(foretold, report, cmpopts.IgnoreFields(board.Outcome{}, "Commit", "FileWarnings")); diff != "" {
		t.Fatalf("the dry run differs from the real one:\n%s", diff)
	}
	if report.Effect == board.Changed {
		equal(t, "the import's parent", d.Git("rev-parse", "HEAD^"), head)
	}
	again := ok(d.Import(t.Context(), owner(), req))(t)
	if again.Effect != board.Unchanged || again.Known != len(req.Tasks) {
		t.Fatalf("a second run did %+v", again)
	}
	return report
}

func (d *desk) dump() board.Dump {
	d.t.Helper()
	return ok(d.Export(d.t.Context(), owner(), board.ExportRequest{Trash: true, Memories: true}))(d.t)
}

// outline writes every task as incoming reads it, but with titles for ids.
func (d *desk) outline() string {
	d.t.Helper()
	items, titles := d.dump().Items, map[string]string{}
	for _, it := range items {
		titles[it.ID] = it.Title
	}
	var lines []string
	for _, it := range items {
		line := it.Title
		for _, id := range it.DependsOn {
			line += " >" + titles[id]
		}
		if it.Parent != "" {
			line += " ^" + titles[it.Parent]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, ", ")
}

func problems(report board.ImportReport) string {
	var list []string
	for _, f := range report.Problems {
		list = append(list, strings.TrimSpace(string(f.Kind)+" "+f.OldID))
	}
	return strings.Join(list, ", ")
}

func TestImportFilesTasksAndTrash(t *testing.T) {
	d := newDesk(t)
	req := incoming("a", "x-1:Keep >x-2", "x-2:Drop")
	req.Tasks[0].Description, req.Tasks[0].Paths = "Body\n", []string{"./src/", "../out"}
	req.Tasks[0].Keep("estimate", "3 days")
	req.Tasks[1].Deleted = &schema.Deleted{}
	report := d.bring(req)
	equal(t, "counts", fmt.Sprint(report.Added, report.Trashed, report.Dependencies, report.ByStatus), "2 1 1 map[open:1]")
	equal(t, "subject", d.Git("log", "-1", "--format=%s"), "task: import 2 tasks from tool")
	items := d.dump().Items
	equal(t, "source", items[0].Source, "tool:x-1")
	equal(t, "description", items[0].Description, "Body\n\n## From tool\n\n- estimate: 3 days\n- path: ../out")
	equal(t, "paths", fmt.Sprint(items[0].Paths), "[src/]")
	equal(t, "ready beside a deleted dependency", items[0].Ready(), true)
	equal(t, "search", fmt.Sprint(d.titles(board.Filter{Search: "x-1"})), "[Keep]")
	restored := ok(d.Restore(t.Context(), owner(), board.RestoreRequest{DeletionID: items[1].Deleted.ID}))(t)
	equal(t, "restored", restored.Count, 1)
	d.Repo.Check()
	d.refuses(board.Forbidden, func() error { return second(d.Import(t.Context(), as("ada"), req)) })
}

func TestImportIsAllOrNothing(t *testing.T) {
	d := newDesk(t)
	req := incoming("a", "1:Good", "2:Bad\xff")
	d.refuses(board.Storage, func() error { return second(d.Import(t.Context(), owner(), req)) })
}

func TestImportLinks(t *testing.T) {
	for name, c := range map[string]struct {
		items             []string
		outline, problems string
	}{
		"forward":            {[]string{"1:a >2 ^3", "2:b", "3:c"}, "a >b ^c, b, c", ""},
		"dangling":           {[]string{"1:a >9 ^8"}, "a", "dangling_link 1, dangling_link 1"},
		"doubled":            {[]string{"1:a", "1:b", "2:c >1"}, "a, b, c >a", "guessed 1, doubled_id 1"},
		"to itself":          {[]string{"1:a >1 ^1"}, "a", "cyclic_link 1, cyclic_link 1"},
		"ring":               {[]string{"1:a >2", "2:b >3", "3:c >1"}, "a >b, b >c, c", "cyclic_link 3"},
		"on its parent":      {[]string{"2:b >1 ^1", "1:a"}, "b ^a, a", "cyclic_link 2"},
		"on its child":       {[]string{"1:a >2", "2:b ^1"}, "a >b, b ^a", ""},
		"through its parent": {[]string{"3:c >4 ^2", "4:d >1", "2:b ^1", "1:a"}, "c >d ^b, d, b ^a, a", "cyclic_link 4"},
		"ring of parents":    {[]string{"1:a ^2", "2:b ^1"}, "a ^b, b", "cyclic_link 2"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			equal(t, "findings", problems(d.bring(incoming("a", c.items...))), c.problems)
			equal(t, "board", d.outline(), c.outline)
		})
	}
}

func TestImportAgain(t *testing.T) {
	first := []string{"1:a", "2:b >1", "3:c"}
	for name, c := range map[string]struct {
		origin          string
		items           []string
		board, problems string
	}{
		"grown and reordered":          {"a", []string{"4:d >2 ^3", "3:c", "1:a", "2:b >1"}, "a, b >a, c, d >b ^c", ""},
		"link to what has left":        {"a", []string{"3:c", "4:d >1"}, "a, b >a, c, d >a", "left_as_it_is"},
		"renumbered":                   {"a", []string{"1:d >2", "2:a", "3:b >2", "4:c"}, "a, b >a, c, d >a", ""},
		"retitled":                     {"a", []string{"1:a", "2:other >1", "3:c"}, "a, other >a, c", ""},
		"old links to new":             {"a", []string{"1:a >4", "2:b >1", "3:c", "4:d"}, "a >d, b >a, c, d", ""},
		"turned round":                 {"a", []string{"1:a >2", "2:b", "3:c"}, "a >b, b, c", ""},
		"an id doubled since":          {"a", []string{"3:d", "1:a", "2:b >1", "3:c"}, "a, b >a, c, d", ""},
		"a title doubled since":        {"a", []string{"1:a", "1:a", "2:b >1", "3:c"}, "a, b >a, c, a", "doubled_id 1"},
		"cycle through the old":        {"a", []string{"1:a", "3:c", "4:d >2 ^1"}, "a, b >a, c, d ^a", "left_as_it_is, cyclic_link 4"},
		"copied and grown":             {"b", []string{"1:a", "2:b >1", "3:c", "4:d >1"}, "a, b >a, c, d >a", "guessed"},
		"another list with those ids":  {"b", []string{"1:a", "2:e >1 >3"}, "a, b >a, c, a, e >a", "dangling_link 2"},
		"another list at the old path": {"a", []string{"1:a", "2:e", "3:f >2"}, "a, b >a, c, a, e, f >e", ""},
		"only the new part":            {"b", []string{"4:d >2"}, "a, b >a, c, d >b", "guessed 4"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.bring(incoming("a", first...))
			equal(t, "findings", problems(d.bring(incoming(c.origin, c.items...))), c.problems)
			equal(t, "board", d.outline(), c.board)
			equal(t, "added from the first list", d.bring(incoming("a", first...)).Added, 0)
		})
	}
}

func TestImportAgainLeavesWorkAlone(t *testing.T) {
	d := newDesk(t)
	req := incoming("a", "1:a", "2:b")
	other := d.branch("other")
	d.bring(req)
	items := d.dump().Items
	ok(d.try("ada", items[0].ID, board.Fields{Title: "Better", Status: "done"}))(t)
	d.remove(items[1].ID)
	equal(t, "effect", d.bring(req).Effect, board.Unchanged)
	equal(t, "added beside a neighbour that has them", other.bring(incoming("a", "1:a")).Added, 0)
}

func TestImportTellsReusedIDsByAge(t *testing.T) {
	d := newDesk(t)
	dated := func(day int, specs ...string) board.ImportRequest {
		req := incoming("a", specs...)
		req.Tasks[len(specs)-1].CreatedAt = time.Date(2026, 1, day, 0, 0, 0, 123456789, time.UTC)
		return req
	}
	d.bring(dated(1, "1:a", "2:b"))
	equal(t, "retitled", d.bring(dated(1, "1:a", "2:c")).Added, 0)
	equal(t, "id used again", d.bring(dated(2, "1:a", "2:d")).Added, 1)
	equal(t, "title used again", d.bring(dated(3, "1:a", "3:b")).Added, 1)
}

func TestImportSeparate(t *testing.T) {
	d := newDesk(t)
	d.bring(incoming("a", "1:a", "2:b"))
	req := incoming("b", "1:a", "2:b")
	req.Separate = true
	equal(t, "added", d.bring(req).Added, 2)
	equal(t, "added to it later", d.bring(incoming("b", "1:a", "2:b", "3:c")).Added, 1)
}

// Whatever the lists, each link is there or reported, no cycle is left, and a second run does nothing.
func TestImportRandomLists(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d, random := newDesk(t), rand.New(rand.NewPCG(seed, 0))
			for round := range 8 {
				var specs []string
				for _, id := range random.Perm(16)[:12] {
					specs = append(specs, fmt.Sprintf("%d:t%[1]d >%d ^%d", id, random.IntN(16), random.IntN(16)))
				}
				report := d.bring(incoming("a", specs...))
				if dropped := strings.Count(problems(report), "_link"); round == 0 {
					equal(t, "links", report.Dependencies+report.Parents+dropped, 2*report.Added)
				}
				equal(t, "warnings", fmt.Sprint(ok(d.List(t.Context(), owner(), board.ListRequest{}))(t).Warnings), "[]")
			}
		})
	}
}

func TestImportPastLimits(t *testing.T) {
	d := newDesk(t)
	req := incoming("a", "1:title", "2:description", "3:note", "4:labels", "5:file", "6:")
	title, long := strings.Repeat("é", schema.MaxTitle+1), strings.Repeat("日本語", schema.MaxDescription/8)
	req.Tasks[0].Title, req.Tasks[1].Description, req.Tasks[2].Notes = title, long, []schema.Note{{By: "ada", Text: long}}
	for i := range schema.MaxList + 1 {
		req.Tasks[3].Labels = append(req.Tasks[3].Labels, fmt.Sprint("l", i))
	}
	req.Tasks[4].Description = strings.Repeat("x", schema.MaxFile)
	equal(t, "findings", problems(d.bring(req)), "over_limit 1, over_limit 2, over_limit 3, over_limit 4, over_limit 5, over_limit 5, guessed 6")
	items := d.dump().Items
	whole := func(it board.Item) (text string) {
		for _, n := range it.Notes {
			text += n.Text
		}
		return it.Description + text
	}
	for _, it := range items {
		equal(t, "limits", it.CheckLimits(), nil)
	}
	equal(t, "the title is kept", strings.HasSuffix(items[0].Description, title), true)
	equal(t, "the description is kept", whole(items[1]) == long, true)
	equal(t, "the note is kept", whole(items[2]) == long, true)
	equal(t, "the last label is kept", strings.HasSuffix(items[3].Description, "l1000"), true)
	equal(t, "the loss is noted", strings.HasSuffix(whole(items[4]), "only in the original."), true)
	equal(t, "title", items[5].Title, "(no title)")
	d.set("ada", items[4].ID, "done", "There is room for a note")
}

func own(dump board.Dump) board.ImportRequest {
	req := board.ImportRequest{List: importer.List{Format: "baton", KeepIDs: true, Memories: dump.Memories}}
	for _, it := range dump.Items {
		req.Tasks = append(req.Tasks, &importer.Incoming{Task: *it.Task, OldID: it.ID, Deleted: it.Deleted})
	}
	return req
}

func TestImportOwnIDs(t *testing.T) {
	d := newDesk(t)
	d.Write(".tasks/fix.yaml", "title: Ours\n")
	d.Commit("Plan")
	req := incoming("a", "fix:Theirs", "fix-2:Second >fix", "FIX:Capitals", "../up:Path", "nul:Device", "config:Config >fix-2")
	req.Format, req.KeepIDs = "baton", true
	equal(t, "findings", problems(d.bring(req)), "doubled_id fix, doubled_id FIX, doubled_id ../up, doubled_id nul")
	var got []string
	for _, it := range d.dump().Items {
		got = append(got, fmt.Sprint(it.ID, ":", it.Title, it.DependsOn))
	}
	equal(t, "board", strings.Join(got, " "), "FIX-4:Capitals[] config:Config[fix-2] fix:Ours[] fix-2:Second[fix-3] fix-3:Theirs[] imported:Path[] imported-2:Device[]")
	slices.Reverse(req.Tasks)
	equal(t, "added after reordering", d.bring(req).Added, 0)
	equal(t, "added from its own export", d.bring(own(d.dump())).Added, 0)
}

func TestExportHidesOtherProjects(t *testing.T) {
	d := newDesk(t)
	req := incoming("a", "a:Secret", "b:Shown >a")
	req.KeepIDs, req.Tasks[1].Project = true, "web"
	req.Memories = []importer.IncomingMemory{{Memory: schema.Memory{Content: "Secret too"}}}
	d.bring(req)
	call := as("ada")
	call.Caller.Project = "web"
	dump := ok(d.Export(t.Context(), call, board.ExportRequest{Trash: true, Memories: true}))(t)
	equal(t, "tasks and memories", fmt.Sprint(len(dump.Items), len(dump.Memories)), "1 0")
	equal(t, "links", len(dump.Items[0].DependsOn), 0)
}
