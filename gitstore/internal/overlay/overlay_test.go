package overlay

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"baton/schema"
)

func minute(n int) time.Time {
	if n == 0 {
		return time.Time{}
	}
	return time.Date(2026, 8, 24, 9, n, 0, 0, time.UTC)
}

func open(since int) schema.State { return schema.State{Status: schema.Open, Since: minute(since)} }
func done(since int) schema.State { return schema.State{Status: schema.Done, Since: minute(since)} }

func held(owner string, since int) schema.State {
	return schema.State{Status: schema.InProgress, Owner: owner, Since: minute(since)}
}

// file is a copy with a state and any edits. Its blob follows from what it says.
func file(state schema.State, edits ...func(*Copy)) Copy {
	c := Copy{Task: &schema.Task{ID: "t", Title: "Rotate", State: state, Version: 1}}
	for _, edit := range edits {
		edit(&c)
	}
	c.Blob = fmt.Sprint(*c.Task)
	return c
}

func trashed(c *Copy)                 { c.Trashed = true }
func urgent(c *Copy)                  { c.Priority = 4 }
func titled(title string) func(*Copy) { return func(c *Copy) { c.Title = title } }

func noted(text string, at int) func(*Copy) {
	return func(c *Copy) { c.Notes = append(c.Notes, schema.Note{At: minute(at), Text: text}) }
}

func mainHas(c Copy) []Head { return []Head{{Name: "main", Copy: c, Base: c}} }

func replaced(states ...schema.State) (rewinds []Rewind) {
	for _, s := range states {
		rewinds = append(rewinds, Rewind{Replaced, s})
	}
	return rewinds
}

func TestStateOf(t *testing.T) {
	fresh := file(open(0))
	side := func(name string, state schema.State) Head { return Head{Name: name, Copy: file(state), Base: fresh} }
	for name, c := range map[string]struct {
		in      Input
		want    schema.State
		where   string
		forfeit bool
	}{
		"1: the default branch alone": {
			in: Input{Defaults: mainHas(file(done(1)))}, want: done(1), where: "main"},
		"1: a branch that changed the state": {
			in: Input{Defaults: mainHas(fresh), Others: []Head{side("a", held("ada", 1))}}, want: held("ada", 1), where: "a"},
		"1: a branch that only has its base's state is no candidate": {
			in:   Input{Defaults: mainHas(fresh), Others: []Head{{Name: "a", Copy: file(done(5), urgent), Base: file(done(5))}}},
			want: open(0), where: "main"},
		"1: without a default branch every head is a candidate": {
			in:   Input{Others: []Head{{Name: "a", Copy: file(held("ada", 1))}, {Name: "b", Copy: file(done(2))}}},
			want: done(2), where: "b"},
		"2: a reverted squash stays reverted": {
			in:   Input{Defaults: mainHas(fresh), Others: []Head{{Name: "a", Copy: file(done(2)), Base: fresh, Behind: replaced(done(2))}}},
			want: open(0), where: "main"},
		"2: a state set after the reverted one counts": {
			in:   Input{Defaults: mainHas(fresh), Others: []Head{{Name: "a", Copy: file(held("ada", 3)), Base: fresh, Behind: replaced(done(2))}}},
			want: held("ada", 3), where: "a"},
		"2: one side branch does not void another": {
			in: Input{Defaults: mainHas(fresh), Others: []Head{
				side("a", held("ada", 1)), {Name: "b", Copy: fresh, Base: fresh, Rewinds: replaced(held("ada", 1))}}},
			want: held("ada", 1), where: "a"},
		"2: a side branch's revert of a landed finish waits for its merge": {
			in:   Input{Defaults: mainHas(file(done(2))), Others: []Head{{Name: "a", Copy: fresh, Base: file(done(2))}}},
			want: done(2), where: "main"},
		"2: the upstream's revert undoes what the local branch still has": {
			in: Input{Defaults: []Head{
				{Name: "main", Copy: file(done(2)), Base: file(done(2))}, {Name: "origin/main", Copy: fresh, Base: file(done(2))}}},
			want: open(0), where: "origin/main"},
		"2: the upstream voids the local branch": {
			in: Input{Defaults: []Head{
				{Name: "main", Copy: file(done(2)), Base: fresh, Behind: replaced(done(2))}, {Name: "origin/main", Copy: fresh, Base: fresh}}},
			want: open(0), where: "origin/main"},
		"3: the latest since wins, however far along the other is": {
			in: Input{Defaults: mainHas(fresh), Others: []Head{side("a", done(1)), side("b", held("bob", 2))}}, want: held("bob", 2), where: "b"},
		"3: at equal since the changed state wins": {
			in:   Input{Defaults: mainHas(file(done(1))), Others: []Head{{Name: "a", Copy: file(open(1)), Base: file(done(1))}}},
			want: open(1), where: "a"},
		"3: also where it was changed from another side branch's": {
			in: Input{Defaults: mainHas(fresh), Others: []Head{
				side("a", done(1)), {Name: "b", Copy: file(open(1)), Base: fresh, Rewinds: replaced(done(1))}}},
			want: open(1), where: "b"},
		"4: another machine's hold beats a later hold": {
			in:   Input{Defaults: mainHas(file(held("ada", 9))), Remote: &Remote{State: held("bob", 1), Branch: "b", Machine: "lab"}},
			want: held("bob", 1), where: "b at lab"},
		"4: but not a later finish": {
			in: Input{Defaults: mainHas(file(done(9))), Remote: &Remote{State: held("bob", 1), Machine: "lab"}}, want: done(9), where: "main"},
		"4: its later finish wins": {
			in: Input{Defaults: mainHas(file(open(1))), Remote: &Remote{State: done(2), Machine: "lab"}}, want: done(2), where: "lab"},
		"4: its earlier finish loses": {
			in: Input{Defaults: mainHas(file(open(3))), Remote: &Remote{State: done(2), Machine: "lab"}}, want: open(3), where: "main"},
		"4: this clone's own entry is ignored": {
			in: Input{Defaults: mainHas(fresh), Remote: &Remote{State: held("ada", 1), Machine: "desk", Own: true}}, want: open(0), where: "main"},
		"5: a hold that was told lost": {
			in:   Input{Defaults: mainHas(file(held("ada", 1))), Lost: map[string]time.Time{"ada": minute(1)}},
			want: held("ada", 1), where: "main", forfeit: true},
		"5: the same agent's next hold": {
			in: Input{Defaults: mainHas(file(held("ada", 2))), Lost: map[string]time.Time{"ada": minute(1)}}, want: held("ada", 2), where: "main"},
		"5: a hold that the others were told had ended": {
			in:   Input{Defaults: mainHas(file(held("ada", 1))), Remote: &Remote{State: open(2), Machine: "desk", Own: true}},
			want: held("ada", 1), where: "main", forfeit: true},
		"5: but not by a take that is yet to be committed": {
			in:   Input{Defaults: mainHas(file(held("ada", 1))), Remote: &Remote{State: held("bob", 2), Machine: "desk", Own: true, Pending: true}},
			want: held("ada", 1), where: "main"},
		"5: a hold in the trash": {
			in: Input{Defaults: mainHas(file(held("ada", 1), trashed))}, want: held("ada", 1), where: "main", forfeit: true},
	} {
		t.Run(name, func(t *testing.T) {
			// Neither who asks nor the order of the branches may matter.
			for asker := range len(c.in.Others) + 1 {
				in := c.in
				in.Others = slices.Clone(in.Others)
				if asker > 0 {
					own := &in.Others[asker-1]
					own.Own, in.Here, in.HereBase = true, own.Copy, own.Base
					slices.Reverse(in.Others)
				}
				v := StateOf(in)
				if where := Place(v.Branch, v.Machine); !v.Equal(c.want) || where != c.where || v.Forfeit != c.forfeit {
					t.Errorf("asker %d: %+v on %s, forfeit %t; want %+v on %s, forfeit %t", asker, v.State, where, v.Forfeit, c.want, c.where, c.forfeit)
				}
			}
		})
	}
}

func TestFloorCountsEveryStateThatCouldComeBack(t *testing.T) {
	fresh := file(open(0))
	for name, in := range map[string]Input{
		"void":     {Defaults: mainHas(fresh), Others: []Head{{Copy: file(done(7)), Base: fresh, Behind: replaced(done(7))}}},
		"reverted": {Defaults: mainHas(fresh), Others: []Head{{Copy: fresh, Base: fresh, Behind: replaced(done(7))}}},
		"own push": {Defaults: mainHas(fresh), Remote: &Remote{State: done(7), Own: true}},
		"lost":     {Defaults: mainHas(fresh), Lost: map[string]time.Time{"ada": minute(7)}},
	} {
		if v := StateOf(in); !v.Floor.Equal(minute(7)) || !v.Equal(open(0)) {
			t.Errorf("%s: floor %v, state %+v", name, v.Floor, v.State)
		}
	}
}

// seen is what a checkout is shown of a task, besides its state.
type seen struct {
	Title, Notes, From, DeletedOn string
	Priority                      schema.Priority
	Deleted, Overruled            bool
	Deleters                      []string
}

func TestOf(t *testing.T) {
	fresh := file(open(0))
	// on is the input for a checkout of the branch "here".
	on := func(here, base, main Copy, others ...Head) Input {
		return Input{Defaults: mainHas(main), Here: here, HereBase: base, Others: append(others, Head{Name: "here", Own: true, Copy: here, Base: base})}
	}
	for name, c := range map[string]struct {
		in   Input
		want *seen
	}{
		"a field that only the default branch changed": {
			on(file(open(0), titled("Ours")), fresh, file(open(0), urgent)), &seen{Title: "Ours", Priority: 4}},
		"a field that both changed": {
			on(file(open(0), titled("Ours")), fresh, file(open(0), titled("Theirs"))), &seen{Title: "Ours"}},
		"another branch's fields": {
			on(fresh, fresh, fresh, Head{Name: "a", Copy: file(open(0), titled("Theirs")), Base: fresh}), &seen{Title: "Rotate"}},
		"notes in order of time, with their branch": {
			on(file(open(0), noted("ours", 2)), fresh, file(open(0), noted("landed", 3)), Head{Name: "a", Copy: file(open(0), noted("theirs", 1)), Base: fresh}),
			&seen{Title: "Rotate", Notes: "theirs@a ours@ landed@main"}},
		"a note that this checkout took out": {
			on(fresh, file(open(0), noted("secret", 1)), file(open(0), noted("secret", 1))), &seen{Title: "Rotate"}},
		"only on another branch": {
			on(Copy{}, Copy{}, Copy{}, Head{Name: "a", Copy: file(open(0), noted("hello", 1))}), &seen{Title: "Rotate", From: "a", Notes: "hello@a"}},
		"only in another branch's trash": {
			on(Copy{}, Copy{}, Copy{}, Head{Name: "a", Copy: file(open(0), trashed)}), nil},
		"only on a branch whose squash was reverted": {
			on(Copy{}, Copy{}, Copy{}, Head{Name: "a", Copy: fresh, Behind: []Rewind{{Removed, open(0)}}}), nil},
		"deleted on the default branch": {
			on(fresh, fresh, file(open(0), trashed)), &seen{Title: "Rotate", Deleted: true, DeletedOn: "main"}},
		"restored here since": {
			on(fresh, file(open(0), trashed), file(open(0), trashed)), &seen{Title: "Rotate"}},
		"deleted on another branch": {
			on(fresh, fresh, fresh, Head{Name: "a", Copy: file(open(0), trashed), Base: fresh}), &seen{Title: "Rotate", Deleters: []string{"a"}}},
		"a hand edit that loses": {
			on(file(done(0)), fresh, fresh, Head{Name: "a", Copy: file(held("ada", 1)), Base: fresh}), &seen{Title: "Rotate", Overruled: true}},
	} {
		t.Run(name, func(t *testing.T) {
			var got *seen
			if task := Of(c.in, func(string) Work { return NoWork }); task.Shown != nil {
				got = &seen{Title: task.Shown.Title, Priority: task.Shown.Priority, Deleted: task.Deleted, DeletedOn: task.DeletedOn, Deleters: task.Deleters(), Overruled: task.Overruled()}
				for _, n := range task.Shown.Notes {
					got.Notes = strings.TrimSpace(got.Notes + " " + n.Text + "@" + n.Branch)
				}
				if task.Source != nil {
					got.From = task.Source.Name
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
