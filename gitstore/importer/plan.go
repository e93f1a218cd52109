package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"baton/schema"
	"baton/schema/phrase"
)

// Target is what an import may know of the board that it adds to.
type Target struct {
	// Tasks has every task by id, and Trashed those of them that are deleted.
	Tasks   map[string]*schema.Task
	Trashed map[string]bool
	// InFlight has those that are being worked on on another branch, and Absent those that only other branches have.
	InFlight, Absent map[string]bool
	// First returns a task as the commit that filed it has it, or nil.
	First     func(id string) (task *schema.Task, trashed bool)
	Memories  []*schema.Memory
	Deletions []*schema.Deletion
	// Taken reports whether any file has an id, and NewID returns one that none has.
	Taken func(id string) bool
	NewID func() string
	// ReadPaths makes paths relative to Root, the top of the worktree.
	ReadPaths func([]string) ([]string, error)
	Root      string
	// Project, unless "", gets all that is imported.
	Project, Agent string
	Now            time.Time
}

// Plan is what an import does to a board.
type Plan struct {
	Tasks    []*Incoming
	Updates  []*Update
	Memories []IncomingMemory
	// Deletions explain the items that go to the trash.
	Deletions []*schema.Deletion
	// Projects are those that the items are in.
	Projects []string
	Report
}

// Report counts what is in a Plan.
type Report struct {
	// Added and Known count the list's tasks: those that are new, and those imported earlier.
	Added int `json:"added"`
	Known int `json:"known"`
	// Updated says what has arrived for tasks that were imported earlier.
	Updated []Arrived `json:"updated"`
	// ByStatus counts the added tasks outside the trash, the cancelled apart from the done, and Trashed the others.
	ByStatus map[schema.Status]int `json:"by_status"`
	Trashed  int                   `json:"trashed"`
	// Dependencies and Parents count the links of the added tasks.
	Dependencies int `json:"dependencies"`
	Parents      int `json:"parents"`
	// Memories counts those added.
	Memories int `json:"memories"`
	// Problems are grouped by kind. Of items imported earlier and not updated, they only say what was left as it is.
	Problems []Problem `json:"findings"`
}

// importer is the making of one Plan.
type importer struct {
	list     List
	board    Target
	arrivals []*arrival
	fresh    []*arrival // those that are not known
	lists    []*earlierList
	taken    map[string]bool // with KeepIDs: the ids in use, in lower case
	// inDoubt means that the list has been taken for a copy of an earlier one, though it may only be like it.
	inDoubt bool
	oldIDs  map[string]string // by id
	trashed map[schema.Deleted][]string
	plan    Plan
	report  *Report
}

// Make plans the import of what is new in list. It changes neither argument. It fails if that would change
// or build on tasks which may be another list's.
func Make(list List, board Target) (*Plan, error) {
	im := &importer{list: list, board: board, trashed: map[schema.Deleted][]string{}}
	im.report = &im.plan.Report
	im.report.Updated = []Arrived{}
	im.report.ByStatus, im.report.Problems = map[schema.Status]int{}, append([]Problem{}, list.Problems...)
	im.receive()
	if list.KeepIDs {
		im.identifyOwn()
	} else {
		im.identify()
	}
	im.fresh = slices.DeleteFunc(slices.Clone(im.arrivals), func(a *arrival) bool { return a.known })
	im.report.Added, im.report.Known = len(im.fresh), len(im.arrivals)-len(im.fresh)
	im.linkArrivals()
	updated := im.updateKnown()
	if im.inDoubt && (len(im.report.Updated) > 0 || list.InOrder) {
		return nil, errors.New("nothing was imported, because this list is much like an earlier one, and would be mixed with it. " +
			"If it is another list, import it with --separate; if it is a later copy, with --same")
	}
	for i, a := range im.fresh {
		// Lists run by age, so a millisecond between undated items keeps their order.
		im.complete(a, board.Now.Add(time.Duration(i+1-len(im.fresh))*time.Millisecond))
		if !list.KeepIDs { // the marks are of the item as the list has it, also if the board cannot take a link
			a.SourceMarks = a.marksWhenFitted(list.Format).String()
		}
	}
	im.breakCycles(im.fresh, updated)
	for _, a := range im.fresh {
		a.fit(list.Format)
		im.add(a)
	}
	im.addMemories()
	im.logDeletions()
	im.gatherProblems()
	return &im.plan, nil
}

// arrival is an item on its way in: a copy that may be changed.
type arrival struct {
	Incoming
	source string
	within *arrival
	known  bool // it was imported earlier, and ID is that task's
	// updated means that something of it has arrived although it is known.
	updated bool
	// edited is when the source says that it was last changed, or zero.
	edited time.Time
}

func (im *importer) receive() {
	im.arrivals = make([]*arrival, len(im.list.Tasks))
	of := make(map[*Incoming]*arrival, len(im.list.Tasks))
	for i, in := range im.list.Tasks {
		a := &arrival{Incoming: *in, edited: in.UpdatedAt}
		a.Task, a.kept, a.problems = *in.Clone(), slices.Clip(in.kept), slices.Clip(in.problems)
		a.ID, a.OldID = "", strings.TrimSpace(a.OldID)
		a.source = im.sourceFor(cmp.Or(a.OldID, titleHash(im.list.Format, a.Title)))
		im.arrivals[i], of[in] = a, a
	}
	for _, a := range im.arrivals {
		a.within = of[a.Within]
	}
}

func (im *importer) sourceFor(oldID string) string {
	return phrase.Clip(im.list.Format+":"+oldID, schema.MaxPath)
}

// complete gives a what every task that Baton files has. A task of Baton's own is left as it was.
func (im *importer) complete(a *arrival, undated time.Time) {
	a.Project, a.Status = cmp.Or(im.board.Project, a.Project), cmp.Or(a.Status, schema.Open)
	if im.list.KeepIDs {
		return
	}
	if a.Status != schema.Open && a.Since.IsZero() {
		a.Since = a.UpdatedAt
	}
	if a.CreatedAt.IsZero() {
		a.CreatedAt = undated
		if !a.UpdatedAt.IsZero() && a.UpdatedAt.Before(undated) {
			a.CreatedAt = a.UpdatedAt
		}
	}
	if a.Achieved() && a.Unmet() != nil { // by which an older release tells it from a finish by hand
		a.Since = cmp.Or(a.Since, a.CreatedAt)
	}
	a.Assignee = phrase.OneLine(a.Assignee)
	a.Source, a.Version, a.UpdatedAt = a.source, 1, schema.Later(a.UpdatedAt, a.CreatedAt)
	a.Owner, a.DoneBy, a.CreatedBy = phrase.OneLine(a.Owner), phrase.OneLine(a.DoneBy), cmp.Or(phrase.OneLine(a.CreatedBy), im.board.Agent)
	a.Labels = phrase.Names(a.Labels)
	a.Notes = slices.DeleteFunc(a.Notes, func(n schema.Note) bool { return phrase.Blank(n.Text) })
	slices.SortStableFunc(a.Notes, func(x, y schema.Note) int {
		if x.At.IsZero() || y.At.IsZero() {
			return 0
		}
		return x.At.Compare(y.At)
	})
	var paths []string
	for _, typed := range a.Paths {
		p, err := im.board.ReadPaths([]string{typed})
		paths = append(paths, p...)
		if err != nil {
			a.Keep("path", typed)
			a.Remark(UnreadableValue, "%v", err)
		}
	}
	a.Paths = phrase.Names(paths)
}

func (im *importer) add(a *arrival) {
	im.plan.Tasks = append(im.plan.Tasks, &a.Incoming)
	im.place(a.ID, a.Project, a.Deleted)
	r := im.report
	r.Dependencies += len(a.DependsOn)
	if a.Parent != "" {
		r.Parents++
	}
	if a.Deleted == nil {
		r.ByStatus[cmp.Or(schema.Status(strings.Replace(a.Resolution, schema.Duplicate, schema.Cancelled, 1)), a.Status)]++
	} else {
		r.Trashed++
	}
}

// place notes the project of something that is added, and its deletion if it has one.
func (im *importer) place(id, project string, deleted *schema.Deleted) {
	if at, known := slices.BinarySearch(im.plan.Projects, project); !known && project != "" {
		im.plan.Projects = slices.Insert(im.plan.Projects, at, project)
	}
	if deleted != nil {
		im.trashed[*deleted] = append(im.trashed[*deleted], id)
	}
}

// logDeletions records how things came to be in the trash. What the list does not explain is one deletion, made now.
func (im *importer) logDeletions() {
	const most = 10000 // ids in one file; that many of the longest stay under schema.MaxFile
	used := map[string]bool{}
	for _, d := range im.board.Deletions {
		used[strings.ToLower(d.ID)] = true
	}
	for how, ids := range im.trashed {
		if how == (schema.Deleted{}) && im.list.KeepIDs {
			continue // it had been moved by hand
		} else if how == (schema.Deleted{}) {
			how = schema.Deleted{At: im.board.Now, By: im.board.Agent, Reason: "deleted or archived in " + im.list.Format}
		}
		for part := range slices.Chunk(ids, most) {
			if !schema.PortableID(how.ID) || used[strings.ToLower(how.ID)] {
				how.ID = im.board.NewID()
			}
			used[strings.ToLower(how.ID)] = true
			im.plan.Deletions = append(im.plan.Deletions, &schema.Deletion{ID: how.ID, At: how.At, By: how.By, Reason: how.Reason, IDs: part})
		}
	}
}
