package change

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/permit"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/gittest"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/store"
	"baton/schema"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

var noon = time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)

// dryRun commits some tasks, given by id with the fields that they have besides a title, and runs rule on them as the agent ada.
func dryRun(t *testing.T, tasks map[string]string, rule func(*Change)) {
	t.Helper()
	repo := gittest.New(t)
	for id, fields := range tasks {
		repo.Write(".tasks/"+id+".yaml", "title: Some task\n"+fields+"\n")
	}
	repo.Commit("Plan")
	s, err := store.Open(repo.Dir, store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	state := live.Open(s.StateDir(), func() time.Time { return noon })
	_, err = s.Update(t.Context(), func(tx *store.Tx) error {
		tx.DryRun()
		v := &view.View{
			Permit: &permit.Permit{Caller: access.Caller{Owner: true}, Agent: "ada", Zone: time.UTC}, Resolver: (*view.Resolver).Next(nil, tx.Snapshot, nil, state.Seen.Read(), state.Branches.Read),
			Now: noon, Presence: state.Presence.Read(), Branches: state.Branches.Read,
		}
		_, err := Run(t.Context(), v, tx, tx.Branch, state, func(c *Change) error { rule(c); return nil })
		return err
	})
	if err = errors.Join(err, s.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestTransitionGuardsHoldsAndFinishes(t *testing.T) {
	const held, lapsed = "status: in_progress\nowner: bob\nlease: 1h\nsince: 2030-01-02T11:30:00Z", "status: in_progress\nowner: bob\nlease: 1h\nsince: 2030-01-02T09:00:00Z"
	const unmet = "criteria: [It builds]"
	open, done := schema.State{Status: schema.Open}, schema.State{Status: schema.Done}
	cases := map[string]struct {
		fields string
		next   schema.State
		how    leave
		// refusal is part of the error, and note part of the one note that the change leaves.
		refusal, note string
	}{
		"another's hold":           {fields: held, next: open, refusal: "is held by bob"},
		"that by force":            {fields: held, next: open, how: forced, note: "ada took this from bob by force"},
		"that with leave":          {fields: held, next: open, how: Granted},
		"a lapsed hold":            {fields: lapsed, next: open, note: "whose hold had lapsed"},
		"its own hold":             {fields: strings.Replace(held, "bob", "ada", 1), next: done},
		"an unmet criterion":       {fields: unmet, next: done, refusal: "criterion 1 (It builds) is not met"},
		"a finish by force":        {fields: unmet, next: done, how: forced, note: "ada finished this by force"},
		"a finish that comes back": {fields: unmet, next: done, how: Granted},
		"a cancellation":           {fields: unmet, next: schema.State{Status: schema.Done, Resolution: schema.Cancelled}},
		"a state from the future":  {fields: "status: blocked\nsince: 2031-01-01T00:00:00Z", next: open},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			dryRun(t, map[string]string{"a": tc.fields}, func(c *Change) {
				e, _ := c.Entry("a")
				task := c.Draft(e)
				err := c.Transition(e, task, tc.next, tc.how)
				if tc.refusal != "" {
					if err == nil || !strings.Contains(answer.AsError(err).Message, tc.refusal) || !task.State.Equal(e.State) {
						t.Errorf("got %v with the state %+v, want a refusal with %q", err, task.State, tc.refusal)
					}
					return
				}
				if err != nil || task.Status != tc.next.Status || !task.Since.After(e.Since) || task.Since.Before(noon) {
					t.Errorf("got %v with the state %+v", err, task.State)
				}
				if wantsNote := tc.note != ""; wantsNote != (len(task.Notes) == 1) || wantsNote && !strings.Contains(task.Notes[0].Text, tc.note) {
					t.Errorf("the notes are %v, want %q", task.Notes, tc.note)
				}
			})
		})
	}
}

func TestAStateThatSkipsTransitionIsNotSaved(t *testing.T) {
	dryRun(t, map[string]string{"a": ""}, func(c *Change) {
		e, _ := c.Entry("a")
		task := c.Draft(e)
		task.Status = schema.Done
		if err := c.Save(e, task); err == nil {
			t.Error("it was saved")
		}
	})
}

func TestARetryFindsWhatItFiled(t *testing.T) {
	receipt := schema.NewReceipt("key", []byte("request"))
	filed := "receipt: " + string(receipt) + "\ncreated_at: "
	cases := map[string]struct {
		tasks map[string]string
		// byKey is the task that a retry with the key names, and stillToDo the one that a retry without a key does.
		byKey, stillToDo string
	}{
		"nothing":                     {tasks: map[string]string{"a": ""}},
		"a new task":                  {map[string]string{"a": "", "b": filed + "2030-01-02T11:00:00Z"}, "b", "b"},
		"an old one":                  {map[string]string{"a": filed + "2029-12-30T11:00:00Z"}, "a", ""},
		"a finished one":              {map[string]string{"a": filed + "2030-01-02T11:00:00Z\nstatus: done"}, "a", ""},
		"one from each of two clones": {map[string]string{"a": filed + "2030-01-02T10:00:00Z", "b": filed + "2030-01-02T11:00:00Z"}, "a", "b"},
		"another project's":           {tasks: map[string]string{"a": filed + "2030-01-02T11:00:00Z\nproject: web"}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			dryRun(t, tc.tasks, func(c *Change) {
				byKey := ""
				if e, ok := c.CreatedWith(receipt); ok {
					byKey = e.ID
				}
				if stillToDo := c.StillToDo(receipt)[0]; byKey != tc.byKey || stillToDo != tc.stillToDo {
					t.Errorf("got %q and %q, want %q and %q", byKey, stillToDo, tc.byKey, tc.stillToDo)
				}
			})
		})
	}
}
