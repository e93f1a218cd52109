package board_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"baton/gitstore/board"
)

// code commits a new file, at the time of the desk's clock.
func (d *desk) code(file string, args ...string) {
	d.Write(file, file+"\n")
	d.Git("add", file)
	d.Git(append([]string{"commit", "-qm", "Write " + file, "--date", d.clock.now().Format(time.RFC3339)}, args...)...)
}

// why names the tasks behind a place by their titles. One that only may be has a question mark.
func (d *desk) why(place string) string {
	d.t.Helper()
	res := ok(d.Why(d.t.Context(), owner(), place))(d.t)
	var titles []string
	for _, b := range res.Tasks {
		titles = append(titles, b.Item.Title)
	}
	for _, b := range res.Possible {
		titles = append(titles, b.Item.Title+"?")
	}
	slices.Sort(titles)
	return strings.Join(titles, " ")
}

func TestWhyTraceAndTidyAgreeOnWhoseWorkACommitIs(t *testing.T) {
	take := func(d *desk, agent, id string) { d.set(agent, id, "in_progress", "") }
	for name, c := range map[string]struct {
		// work commits the file pay/x on a branch. A has the path pay/ and B web/, if paths is set.
		work  func(d *desk, a, b string)
		paths bool
		want  string
	}{
		"a task that is held on main is not a worker's": {want: "A", work: func(d *desk, a, b string) {
			take(d, "lead", b)
			d.Git("switch", "-qc", "work")
			take(d, "ada", a)
			d.code("pay/x")
		}},
		"a hold that only came with main may be the one": {want: "B?", work: func(d *desk, _, b string) {
			take(d, "lead", b)
			d.Git("switch", "-qc", "work")
			d.code("pay/x")
		}},
		"a hold from main that is finished on the branch": {want: "A", work: func(d *desk, a, _ string) {
			take(d, "ada", a)
			d.Git("switch", "-qc", "work")
			d.code("pay/x")
			d.set("ada", a, "done", "")
		}},
		"two agents in one checkout, by their paths": {want: "A", paths: true, work: func(d *desk, a, b string) {
			d.Git("switch", "-qc", "work")
			take(d, "ada", a)
			take(d, "bob", b)
			d.code("pay/x")
			d.set("bob", b, "done", "")
		}},
		"two agents in one checkout, without paths": {want: "A? B?", work: func(d *desk, a, b string) {
			d.Git("switch", "-qc", "work")
			take(d, "ada", a)
			take(d, "bob", b)
			d.code("pay/x")
		}},
		"a part comes before its parent": {want: "A", work: func(d *desk, a, b string) {
			ok(d.Update(d.t.Context(), owner(), board.UpdateRequest{ID: a, Fields: board.Fields{Parent: b}}))(d.t)
			d.Git("switch", "-qc", "work")
			take(d, "lead", b)
			take(d, "ada", a)
			d.code("pay/x")
		}},
		"a hold that had lapsed": {work: func(d *desk, a, _ string) {
			d.Git("switch", "-qc", "work")
			take(d, "ada", a)
			d.clock.advance(2 * time.Hour)
			d.code("pay/x")
		}},
		"a commit that was written before the take may be the one": {want: "A?", work: func(d *desk, a, _ string) {
			d.Git("switch", "-qc", "work")
			take(d, "ada", a)
			d.code("pay/x", "--date", "2020-01-01T00:00:00Z")
		}},
		"renaming a finished task's file finishes nothing": {want: "A", work: func(d *desk, a, b string) {
			d.Git("switch", "-qc", "work")
			d.set("bob", b, "done", "")
			take(d, "ada", a)
			d.Git("mv", ".tasks/"+b+".yaml", ".tasks/renamed.yaml")
			d.code("pay/x")
		}},
		"another author's commit": {work: func(d *desk, a, _ string) {
			d.Git("switch", "-qc", "work")
			take(d, "ada", a)
			d.code("pay/x", "--author", "Lin <lin@example.com>")
		}},
		"code that was amended into a finish": {want: "A", work: func(d *desk, a, _ string) {
			d.Git("switch", "-qc", "work")
			d.set("ada", a, "done", "")
			d.Write("pay/x", "x\n")
			d.Git("add", "pay/x")
			d.Git("commit", "-q", "--amend", "--no-edit")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			a, b := board.Fields{Title: "A"}, board.Fields{Title: "B"}
			if c.paths {
				a.Paths, b.Paths = []string{"pay/"}, []string{"web/"}
			}
			ids := map[string]string{"A": d.file(a), "B": d.file(b)}
			c.work(d, ids["A"], ids["B"])
			equal(t, "why", d.why("pay/x:1"), c.want)

			var trailers []string
			for title, id := range ids {
				detail, err := d.Trace(t.Context(), owner(), board.TraceRequest{ID: id})
				if err != nil { // its file was renamed
					detail = ok(d.Trace(t.Context(), owner(), board.TraceRequest{ID: "renamed"}))(t)
				}
				equal(t, "the commits of "+title, len(detail.Commits) > 0, title == c.want)
				if title == c.want {
					trailers = append(trailers, id)
				}
			}
			tidied := ok(d.Tidy(t.Context(), owner(), board.TidyRequest{}))(t)
			equalList(t, "trailers", tidied.Commits[slices.IndexFunc(tidied.Commits, func(c board.TidyCommit) bool { return c.Kind == "code" })].Implements, trailers...)
		})
	}
}

func TestATasksCommitsFollowTheCodeAndNotTheNotes(t *testing.T) {
	d := newDesk(t)
	id, other := d.add("A"), d.add("B")
	d.set("ada", id, "in_progress", "")
	for i := range 3 {
		d.code(fmt.Sprint("file", i))
		for range 2 {
			equal(t, "commits", len(ok(d.Trace(t.Context(), owner(), board.TraceRequest{ID: id}))(t).Commits), i+1)
			d.set("lead", other, "", fmt.Sprint("Note ", d.Head()))
		}
	}
	d.Git("reset", "-q", "--hard", "HEAD~3")
	equal(t, "commits after a reset", len(ok(d.Trace(t.Context(), owner(), board.TraceRequest{ID: id}))(t).Commits), 2)
}

func TestWhyPassesOverReformatting(t *testing.T) {
	d := newDesk(t)
	id := d.add("A")
	d.set("ada", id, "in_progress", "")
	d.code("x")
	d.set("ada", id, "done", "")
	d.Git("config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
	equal(t, "with a file that is missing", d.why("x:1"), "A")

	d.Write("x", "\tx\n")
	d.Commit("Indent")
	equal(t, "after reformatting", d.why("x:1"), "")
	d.Write(".git-blame-ignore-revs", "# Indent\r\n"+d.Head()+"\r\n"+strings.Repeat("1", 40)+"\nabc123\n")
	equal(t, "with that commit listed", d.why("x:1"), "A")
	equal(t, "commits without a task", len(ok(d.Why(t.Context(), owner(), "x"))(t).Others), 0)
}
