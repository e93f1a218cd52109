package board_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"baton/gitstore/board"
	"baton/gitstore/importer"
	"baton/schema"
)

// A source is a list of two items, of which a test changes the first.
func source(changes ...func(*importer.Incoming)) board.ImportRequest {
	req := incoming("a", "1:Rotate", "2:Other")
	req.Tasks[0].Description, req.Tasks[0].Notes = "Why", []schema.Note{{By: "kim", Text: "First"}}
	for _, change := range changes {
		change(req.Tasks[0])
	}
	return req
}

func closed(in *importer.Incoming)   { in.Status = schema.Done }
func archived(in *importer.Incoming) { in.Deleted = &schema.Deleted{} }
func begun(in *importer.Incoming)    { in.Status, in.Owner = schema.InProgress, "kim" }
func reworded(in *importer.Incoming) { in.Title, in.Description = "Rotate all", "Because" }
func discussed(in *importer.Incoming) {
	in.Notes = append(in.Notes, schema.Note{By: "kim", Text: "Second"})
}

func (d *desk) gist(id string) string {
	for _, it := range d.dump().Items {
		if it.ID == id {
			return fmt.Sprintf("%s/%s/%s/%d notes/trashed %v", it.Title, it.Description, it.Status, len(it.Notes), it.Deleted != nil)
		}
	}
	return ""
}

func TestImportingAgainBringsWhatOnlyTheSourceChanged(t *testing.T) {
	type changes = []func(*importer.Incoming)
	edit := func(d *desk, id string) { d.steer(board.UpdateRequest{ID: id, Fields: board.Fields{Title: "Mine"}}) }
	for name, c := range map[string]struct {
		first, then changes
		here        func(*desk, string)
		want, clash string
	}{
		"all of it":        {then: changes{closed, reworded, discussed}, want: "Rotate all/Because/done/2 notes/trashed false"},
		"reopened":         {first: changes{closed}, want: "Rotate/Why/open/1 notes/trashed false"},
		"its own hold":     {first: changes{begun}, then: changes{closed}, want: "Rotate/Why/done/1 notes/trashed false"},
		"archived":         {then: changes{archived}, want: "Rotate/Why/open/1 notes/trashed true"},
		"archived no more": {first: changes{archived}, then: changes{begun}, want: "Rotate/Why/in_progress/1 notes/trashed false"},
		"edited here":      {here: edit, then: changes{reworded}, want: "Mine/Because/open/1 notes/trashed false", clash: `was changed here, and the source has the title "Rotate all"`},
		"edited, archived": {here: edit, then: changes{archived}, want: "Mine/Why/open/1 notes/trashed false", clash: "deleted it"},
		"edited by hand": {here: func(d *desk, id string) { d.retype(fileOf(id), "Why", "By hand"); d.Commit("Edit") },
			then: changes{reworded}, want: "Rotate all/By hand/open/1 notes/trashed false", clash: "changed description"},
		"finished here": {here: func(d *desk, id string) { d.set("ada", id, "done", "") }, then: changes{begun}, want: "Rotate/Why/done/1 notes/trashed false", clash: "the status in_progress"},
		"deleted here":  {here: func(d *desk, id string) { d.remove(id) }, then: changes{reworded}, want: "Rotate/Why/open/1 notes/trashed true", clash: "was deleted here"},
		"held": {here: func(d *desk, id string) { d.set("ada", id, "in_progress", "") },
			then: changes{closed, reworded, discussed}, want: "Rotate/Why/in_progress/2 notes/trashed false", clash: "is held by ada"},
		"in review": {here: func(d *desk, id string) { d.branch("ada").set("ada", id, "done", "") },
			then: changes{reworded}, want: "Rotate/Why/done/1 notes/trashed false", clash: "is on another branch"},
	} {
		for _, release := range []string{"this release", "one without marks"} {
			t.Run(name+" after "+release, func(t *testing.T) {
				d := newDesk(t)
				d.bring(source(c.first...))
				first := d.dump().Items[0]
				if release != "this release" {
					d.Write(first.File, regexp.MustCompile(`source_marks: .*\n`).ReplaceAllString(d.Read(first.File), ""))
					d.Git("commit", "-qa", "--amend", "--no-edit")
				}
				if c.here != nil {
					c.here(d, first.ID)
				}
				report := d.bring(source(c.then...))
				equal(t, "the task", d.gist(first.ID), c.want)
				if len(report.Problems) != min(len(c.clash), 1) || c.clash != "" && !strings.Contains(report.Problems[0].Detail, c.clash) {
					t.Errorf("the report has %+v, want %q", report.Problems, c.clash)
				}
				d.Repo.Check()
			})
		}
	}
}

func TestWhatAHoldKeptOutArrivesOnceItHasEnded(t *testing.T) {
	d := newDesk(t)
	d.bring(source())
	id := d.dump().Items[0].ID
	d.set("ada", id, "in_progress", "")
	d.bring(source(reworded))
	d.set("ada", id, "open", "")
	equal(t, "updated", fmt.Sprint(d.bring(source(reworded)).Updated), fmt.Sprintf("[{%s 1 Rotate all [title description]}]", id))
}

func TestTwoSidesThatCameToAgreeFollowTheSourceAgain(t *testing.T) {
	d := newDesk(t)
	d.bring(source())
	id := d.dump().Items[0].ID
	d.set("ada", id, "done", "")
	equal(t, "findings", problems(d.bring(source(closed))), "")
	d.bring(source())
	equal(t, "status", d.get(id).Status, schema.Open)
}

func TestAnOlderOrThinnerCopyTakesNothingAway(t *testing.T) {
	d := newDesk(t)
	on := func(day int) func(*importer.Incoming) {
		return func(in *importer.Incoming) { in.UpdatedAt = time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC) }
	}
	d.bring(source(on(1)))
	d.bring(source(on(2), closed))
	equal(t, "findings", problems(d.bring(source(on(1)))), "left_as_it_is 1")
	thin := incoming("a", "1:Rotate", "2:Other")
	thin.Lacks = []string{"status", "description"}
	equal(t, "effect", d.bring(thin).Effect, board.Unchanged)
}

func TestALinkThatWouldCloseACycleHereIsAClash(t *testing.T) {
	d := newDesk(t)
	d.bring(incoming("a", "1:a", "2:b"))
	items := d.dump().Items
	d.steer(board.UpdateRequest{ID: items[1].ID, Fields: board.Fields{DependsOn: []string{items[0].ID}}})
	equal(t, "findings", problems(d.bring(incoming("a", "1:a >2", "2:b"))), "left_as_it_is 1")
	equal(t, "board", d.outline(), "a, b >a")
}

func TestAStepThatIsGivenUpLetsNoOtherOvertake(t *testing.T) {
	d := newDesk(t)
	plan := incoming("a", "1:a", "2:b", "3:c", "4:d")
	plan.InOrder = true
	d.bring(plan)
	items := d.dump().Items
	d.steer(board.UpdateRequest{ID: items[1].ID, Fields: board.Fields{Status: "cancelled"}})
	d.remove(items[2].ID)
	equal(t, "ready too early", d.get(items[3].ID).Ready(), false)
	d.set("ada", items[0].ID, "done", "")
	equal(t, "ready in its turn", d.get(items[3].ID).Ready(), true)
}

func TestItemsWithOneTitleKeepTheirOwnTasks(t *testing.T) {
	d := newDesk(t)
	req := incoming("a", "x:Update", "x:Update", "y:Other")
	closed(req.Tasks[0])
	d.bring(req)
	req.Tasks = req.Tasks[1:]
	equal(t, "effect", d.bring(req).Effect, board.Unchanged)
}

func TestAListWithAnotherNameIsAnotherList(t *testing.T) {
	d := newDesk(t)
	req := incoming("a", "1:Docs", "2:Checks")
	for _, req.Name = range []string{"login", "search"} {
		equal(t, "added", d.bring(req).Added, 2)
	}
}

func TestTwoClonesThatImportOneItemFileOneTask(t *testing.T) {
	d := newDesk(t)
	d.add("First")
	other := d.shallowClone("100")
	req := source(func(in *importer.Incoming) { in.CreatedAt = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC) })
	d.bring(req)
	other.bring(req)
	equal(t, "id", other.dump().Items[0].ID, d.dump().Items[0].ID)
}

func TestAListThatIsOnlyLikeAnotherChangesNoneOfItsTasksUnasked(t *testing.T) {
	d := newDesk(t)
	d.bring(incoming("albums", "1:Begin", "2:Lint", "3:Albums"))
	req := incoming("invoices", "1:Begin", "2:Lint", "3:Invoices")
	req.LooseIDs = true
	d.refuses(board.Invalid, func() error { return second(d.Import(t.Context(), owner(), req)) })
	req.Same = true
	equal(t, "updated", len(d.bring(req).Updated), 1)
}

func TestItemsOfAnotherAgeAreAnotherList(t *testing.T) {
	d := newDesk(t)
	for month := range 2 {
		req := incoming("", "1:CI", "2:Dashboard")
		for _, in := range req.Tasks {
			in.CreatedAt = time.Date(2026, time.Month(month+1), 1, 0, 0, 0, 0, time.UTC)
		}
		equal(t, "added", d.bring(req).Added, 2)
		for _, in := range req.Tasks {
			in.CreatedAt = in.CreatedAt.Add(9 * time.Hour)
		}
		equal(t, "added from another time zone", d.bring(req).Added, 0)
	}
}

func TestANumberThatPassesToOtherWorkLeavesTheNotesBehind(t *testing.T) {
	d := newDesk(t)
	d.bring(incoming("a", "1:Mail", "2:Other"))
	d.steer(board.UpdateRequest{ID: d.dump().Items[0].ID, Fields: board.Fields{Note: "Use a relay"}})
	req := incoming("a", "1:Colours", "2:Other")
	req.LooseIDs = true
	d.bring(req)
	equal(t, "board", d.outline(), "Mail, Other, Colours")
}

func TestStepsWithOneTitleKeepTheirTasksUnderNewIDs(t *testing.T) {
	d := newDesk(t)
	d.bring(incoming("a", "1:API", "2:Test >1", "3:UI", "4:Test >3"))
	d.bring(incoming("a", "9:API", "8:Test >9", "7:UI", "6:Test >7"))
	equal(t, "board", d.outline(), "API, Test >API, UI, Test >UI")
}

func TestAnotherPlanFromTheSameTemplateAtTheSamePathReplacesNothing(t *testing.T) {
	d := newDesk(t)
	plan := func(name string) board.ImportRequest {
		req := incoming("a", "1:Begin", "2:Lint", "3:"+name+"Model", "4:"+name+"View")
		req.LooseIDs, req.InOrder = true, true
		return req
	}
	d.bring(plan("Login"))
	cart := plan("Cart")
	d.refuses(board.Invalid, func() error { return second(d.Import(t.Context(), owner(), cart)) })
	cart.Separate = true
	equal(t, "added", d.bring(cart).Added, 4)
	equal(t, "effect without the flag", d.bring(plan("Cart")).Effect, board.Unchanged)
}
