package board

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/story"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/history"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/record"
	"baton/schema"
	"baton/schema/phrase"
)

// CheckRequest asks what is wrong with this checkout's files.
type CheckRequest struct {
	// Base is the branch that this one will be merged into; "" is the default branch.
	Base string
	// Fix mends, in one commit, the problems that are Fixable, and lays all tasks' files out in zones.
	Fix bool
	// DryRun, with Fix, reports what would be mended, and changes nothing.
	DryRun bool
}

// Checked is the result of a check.
type Checked struct {
	Outcome
	// Tasks counts those that were read, outside the trash.
	Tasks int
	// Problems are what is still wrong, and Fixed what no longer is, by file and line.
	Problems, Fixed []schema.Problem
	// LaidOut counts the files whose keys Fix has put into their zones.
	LaidOut int
}

// problem is a Problem, with the change that mends it if it is Fixable.
type problem struct {
	schema.Problem
	relink relink
	// quote means that the mending is [schema.Quote].
	quote bool
	// rewrite, if set, is the mending. It comes after all others.
	rewrite func(*change.Change) error
}

// relink replaces an id in a field of a task; an empty to takes it out.
type relink struct{ field, from, to string }

// applied is a copy of t with l made.
func (l relink) applied(t *schema.Task) *schema.Task {
	t = t.Clone()
	if i := slices.Index(t.DependsOn, l.from); l.field == "depends_on" && i >= 0 {
		t.DependsOn[i] = l.to
		t.DependsOn = phrase.Names(t.DependsOn)
	} else if l.field == "parent" {
		t.Parent = l.to
	}
	return t
}

// Check looks for what hand edits and merges can leave behind, for finishes without proof, for holds that a merge
// would spread, and for code in task commits.
func (b *Board) Check(ctx context.Context, call Call, req CheckRequest) (Checked, error) {
	need := access.Read
	if req.Fix {
		need |= access.Write
	}
	s, v, err := b.look(ctx, call, need)
	if err != nil {
		return Checked{}, err
	}
	res := Checked{Outcome: Outcome{Branch: v.Snap.Branch}}
	ofBranch, finished, err := branchProblems(ctx, v, req.Base)
	if err != nil && req.Base != "" {
		return Checked{}, story.BadRevision("base", err)
	}
	var warnings []string
	if errors.Is(err, history.ErrNoBase) && v.Snap.History().Shallow() {
		warnings = []string{"holds and commits were not checked: " + story.ShallowWarnings(v)[0]}
	} else if err != nil && !errors.Is(err, history.ErrNoBase) && !errors.Is(err, history.ErrRevision) {
		return Checked{}, answer.AsError(err)
	}
	if req.Fix {
		v, res.Outcome, err = s.Write(ctx, func(c *change.Change) (err error) {
			if res.Fixed, err = stageFixes(c, req.DryRun); err == nil && !c.Confined() {
				res.LaidOut, err = c.Files.LayOut()
			}
			if res.Fixed == nil {
				c.Files.Describe(message.Message{Verb: "fix", Subject: "the layout of " + phrase.Plural(res.LaidOut, "task"), Agent: c.Agent})
			}
			return err
		})
		if err != nil {
			return Checked{}, err
		}
		res.FileWarnings = nil // they are in Problems
	}
	for _, m := range slices.Concat(allProblems(v), finishProblems(v, finished), ofBranch) {
		if !req.DryRun || !slices.Contains(res.Fixed, m.Problem) {
			res.Problems = append(res.Problems, m.Problem)
		}
	}
	schema.SortProblems(res.Problems)
	res.Warnings = append(res.Warnings, warnings...)
	for r := range v.Snap.Tasks() {
		if !r.Trashed && v.Sees(r.Task.Project) {
			res.Tasks++
		}
	}
	return res, nil
}

func allProblems(v *view.View) []problem {
	found := slices.Concat(fileProblems(v), nameProblems(v), cycleProblems(v), redactedProblems(v))
	for r := range v.Snap.Tasks() {
		if !r.Trashed && v.Sees(r.Task.Project) {
			found = append(found, taskProblems(v, r)...)
		}
	}
	if r := v.Snap.ConfigFile; r != nil && !v.Confined() {
		found = append(found, inFile(r.Path(), "", schema.ConfigProblems(bytesOf(v, r)))...)
	}
	for i := range found {
		found[i].Message = v.Snap.Secrets().From(found[i].Message)
	}
	slices.SortStableFunc(found, func(a, b problem) int { return cmp.Compare(a.File, b.File) })
	return found
}

func problemAt(v *view.View, kind string, r *record.Record, key, entry, format string, args ...any) problem {
	line := schema.Line(bytesOf(v, r), key, entry)
	return problem{Problem: schema.Problem{Kind: kind, File: r.Path(), Line: line, TaskID: r.ID, Message: fmt.Sprintf(format, args...)}}
}

func fileProblems(v *view.View) (found []problem) {
	for _, p := range v.Snap.Problems() {
		if project, _ := v.ProjectOf(p.TaskID); !v.Hides(project) {
			r := v.Snap.Task(layout.Of(layout.Below(cmp.Or(p.File, "."))).ID)
			quote := p.Fixable && (r == nil || r.Path() == p.File && r.Parts == nil) // of several files with one id, only once they are one
			p.Fixable = (quote || p.Kind == "doubled" || p.Kind == schema.MisplacedKind) && v.MayChange(project)
			found = append(found, problem{Problem: p, quote: quote})
		}
	}
	return found
}

func cycleProblems(v *view.View) (found []problem) {
	for _, cycle := range v.Cycles() {
		for i, id := range cycle[:len(cycle)-1] {
			// The link is in the waiting task's depends_on, or else in its child's parent.
			r, key, entry := v.Snap.Task(id), "depends_on", cycle[i+1]
			if r == nil || !slices.Contains(r.Task.DependsOn, entry) {
				r, key, entry = v.Snap.Task(entry), "parent", id
			}
			if len(cycle) > 2 && r != nil && v.Sees(r.Task.Project) {
				found = append(found, problemAt(v, "cycle", r, key, entry, "these tasks wait for each other and will never be ready; remove one link: %s", v.ShowCycle(cycle)))
				break
			}
		}
	}
	return found
}

func taskProblems(v *view.View, r *record.Record) (found []problem) {
	t := r.Task
	found = inFile(r.Path(), t.ID, schema.TaskProblems(bytesOf(v, r)))
	if t.CreatedAt.IsZero() {
		if other := schema.WorkedOnAs(t.ID, bytesOf(v, r)); v.Snap.Task(other) != nil {
			found = append(found, problemAt(v, schema.MisplacedKind, r, "status", "", "the state or notes in this file were written for %s; move them back by hand, or if they belong here, remove the lines work_task and comment_task", other))
		}
	}
	if e, _ := v.Entry(t.ID); e.Heads.Overruled() {
		f := problemAt(v, "overruled", r, "status", "", "%s", view.Overruled(e))
		f.Warning, f.Fixable = true, v.MayChange(t.Project) && v.GuardHold(e, false) == nil
		found = append(found, f)
	}
	for _, id := range t.DependsOn {
		found = append(found, linkProblems(v, r, "depends_on", id)...)
	}
	if t.Parent != "" {
		found = append(found, linkProblems(v, r, "parent", t.Parent)...)
	}
	if limit, ok := errors.AsType[*schema.LimitError](t.CheckLimits()); ok {
		f := problemAt(v, "limit", r, limit.Field, "", "%v", limit)
		f.Warning = true
		found = append(found, f)
	}
	if t.Project != "" && !slices.Contains(v.Snap.Config.Projects, t.Project) {
		f := problemAt(v, "project", r, "project", "", "the project %q is not declared; declare it with `baton project add`", phrase.Clip(t.Project, 80))
		f.Warning = true
		found = append(found, f)
	}
	return found
}

func inFile(path, id string, problems []schema.Problem) (found []problem) {
	for _, p := range problems {
		p.File, p.TaskID = path, id
		found = append(found, problem{Problem: p})
	}
	return found
}

// linkProblems checks that one id in a field of r names another task.
func linkProblems(v *view.View, r *record.Record, field, id string) []problem {
	if id != r.Task.ID && (v.Snap.Task(id) != nil || v.Snap.Unreadable(id) != nil) || v.Hidden(id) {
		return nil
	}
	f := problemAt(v, "missing", r, field, id, "%s names %q, and there is no such task", field, phrase.Clip(id, 80))
	f.relink.field, f.relink.from = field, id
	e, ok := v.Entry(id)
	if id == r.Task.ID {
		f.Kind, f.Fixable, f.Message = "cycle", true, field+" names the task itself"
	} else if ok {
		f.Warning, f.Message = true, fmt.Sprintf("%s names %s, which only %s has%s", field, id, e.Heads.Source.Name, v.Advice("; merge that branch first"))
	} else if f.relink.to = meant(v, r.Task.ID, id); f.relink.to != "" && v.CheckCycles(f.relink.applied(r.Task)) == nil {
		f.Fixable, f.Message = true, f.Message+"; it must mean "+f.relink.to
	} else {
		f.Message += "; correct it, or look for the task with `baton recover`"
	}
	f.Fixable = f.Fixable && v.MayChange(r.Task.Project)
	return []problem{f}
}

// meant is the one other task whose id was typed in capitals, or shortened as commands allow; or "".
func meant(v *view.View, own, typed string) string {
	const shortest = 4
	fits := v.WithPrefix(typed)
	if len(fits) != 1 || fits[0] == own || v.Snap.Task(fits[0]) == nil {
		return ""
	}
	if id := fits[0]; len(typed) >= min(shortest, len(id)) && v.StandsFor(typed, id) {
		return id
	}
	return ""
}

// stageFixes stages the mending of what is Fixable.
func stageFixes(c *change.Change, dryRun bool) (fixed []schema.Problem, err error) {
	if dryRun {
		c.Files.DryRun()
	}
	var drafts []*schema.Task
	var body []string
	var rewrites []func(*change.Change) error
	restamp := map[string]bool{}
	for _, f := range allProblems(c.View) {
		if !f.Fixable {
			continue
		}
		if f.rewrite != nil {
			rewrites, fixed, body = append(rewrites, f.rewrite), append(fixed, f.Problem), append(body, f.File+": "+f.Message)
			continue
		}
		if f.quote {
			// A file's first problems are of this kind, so no other mending of its draft is lost.
			t, err := c.Files.Quote(f.File)
			if err != nil {
				return nil, err
			}
			drafts = append(slices.DeleteFunc(drafts, func(d *schema.Task) bool { return d.ID == t.ID }), t)
			fixed, body = append(fixed, f.Problem), append(body, fmt.Sprintf("%s:%d: mended the YAML", f.File, f.Line))
			continue
		}
		restamp[f.TaskID] = restamp[f.TaskID] || f.Kind == "overruled"
		// Problems come by file, so a task's are together.
		others, draft := drafts, c.Snap.Record(f.TaskID).Subject()
		if n := len(drafts) - 1; n >= 0 && drafts[n].ID == f.TaskID {
			others, draft = drafts[:n:n], drafts[n]
		}
		// Links that are each sound may close a cycle together.
		if next := append(others, f.relink.applied(draft)); f.relink.to == "" || c.CheckCycles(next...) == nil {
			drafts, fixed, body = next, append(fixed, f.Problem), append(body, f.File+": "+f.Message)
		}
	}
	for _, t := range drafts {
		e, isTask := c.Entry(t.ID)
		err = c.Files.Unite(t.ID)
		if err == nil && restamp[t.ID] {
			err = c.Transition(e, t, t.State, change.Granted)
		}
		if err == nil && isTask && e.Local != nil && !t.Equal(e.Local.Task) {
			err = c.Save(e, t)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, rewrite := range rewrites {
		if err := rewrite(c); err != nil {
			return nil, err
		}
	}
	c.Describe("fix", strings.Join(body, "\n"), drafts...)
	return fixed, nil
}

// nameProblems finds the tasks whose files git could not check out on macOS or Windows.
func nameProblems(v *view.View) (found []problem) {
	first := map[string]string{}
	for r := range v.Snap.Tasks() {
		if !v.Sees(r.Task.Project) {
			continue
		}
		f := problem{Problem: schema.Problem{Kind: "name", File: r.Path(), TaskID: r.Task.ID, Warning: true}}
		key := strings.ToLower(norm.NFC.String(f.File))
		if !schema.PortableID(f.TaskID) {
			f.Message = "Windows allows no file of this name; rename it"
		} else if twin := first[key]; twin != "" {
			f.Message = "macOS takes this file and " + twin + " for one, and so may Windows; rename either"
		} else {
			first[key] = f.File
			continue
		}
		found = append(found, f)
	}
	return found
}

// bytesOf is nil if r's file has changed since it was read.
func bytesOf(v *view.View, r *record.Record) []byte {
	data, _ := v.Snap.Bytes(r)
	return data
}
