package share

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"baton/gitstore/internal/live"
	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/record"
	"baton/gitstore/internal/remote"
	"baton/schema"
)

// In these tests this machine is "desk", the other "lab", the task "t", and the lease an hour.
var now = time.Date(2026, 8, 24, 12, 0, 0, 0, time.UTC)

func ago(minutes int) time.Time { return now.Add(-time.Duration(minutes) * time.Minute) }

func held(owner string, minutes int) schema.State {
	return schema.State{Status: schema.InProgress, Owner: owner, Since: ago(minutes), Lease: time.Hour}
}

func done(minutes int) schema.State { return schema.State{Status: schema.Done, Since: ago(minutes)} }

var fresh = schema.State{Status: schema.Open}

func entry(machine string, state schema.State) remote.Entry {
	e := remote.Entry{State: state, Machine: machine}
	if state.Held() {
		e.Renewed = state.Since
	}
	return e
}

// knowing is a copy with e, unless that is the zero value, which this machine saw as soon as it was pushed.
func knowing(e remote.Entry, marks ...remote.Mark) *Known {
	k := &Known{&remote.Copy{Tip: "tip"}, &remote.Ledger{Machine: "desk"}}
	if e.Machine != "" {
		k.Tasks, k.Seen = map[string]remote.Entry{"t": e}, map[string]time.Time{holdKey("t", e): e.Renewed}
	}
	for _, mark := range marks {
		k.Ledger.Mark(map[string]remote.Mark{"t": mark})
	}
	return k
}

// having is a clone whose commits give every task one state.
func having(state schema.State, edits ...func(*Clone, *Local)) Clone {
	c, own := Clone{Now: now, Presence: new(live.Presence), Pushed: pushed(true)}, Local{Verdict: overlay.Verdict{State: state, Known: state.Status != ""}}
	for _, edit := range edits {
		edit(&c, &own)
	}
	c.Task = func(string) Local { return own }
	return c
}

// pushed says of every task whether the remote's branches have it.
type pushed bool

func (p pushed) Has(string) bool  { return bool(p) }
func (p pushed) Revision() string { return fmt.Sprint(bool(p)) }

func unpushed(c *Clone, _ *Local) { c.Pushed = pushed(false) }

func heard(c *Clone, _ *Local)    { c.Presence.Agents = map[string]live.Agent{"ada": {Heard: ago(1)}} }
func unsure(_ *Clone, own *Local) { own.Unsure = true }

func toldLost(c *Clone, own *Local) {
	own.Forfeit, c.Lost = true, map[string]map[string]time.Time{"t": {"ada": own.Since}}
}

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmp.Comparer(func(a, b remote.Entry) bool { return a == b })); diff != "" {
		t.Errorf("%s: %s", what, diff)
	}
}

func TestStepSettlesATask(t *testing.T) {
	ours, theirs, none := entry("desk", held("ada", 10)), entry("lab", held("bob", 10)), remote.Entry{}
	finish := remote.Mark{Since: ago(0), At: now}
	take := func(was remote.Entry) remote.Mark {
		return remote.Mark{Since: ago(10), At: ago(10), Pushed: true, Was: was}
	}
	renewed := entry("desk", held("ada", 30))
	renewed.Renewed = ago(1)
	for name, c := range map[string]struct {
		known *Known
		clone Clone
		want  remote.Entry
		due   bool // by Due, which does not look at the branches
	}{
		"an unmarked state stays here":           {knowing(none), having(done(0)), none, false},
		"a committed finish is published":        {knowing(ours, finish), having(done(0)), entry("desk", done(0)), true},
		"also as the task's first entry":         {knowing(none, finish), having(done(0)), entry("desk", done(0)), true},
		"a finish that is not yet committed":     {knowing(ours, finish), having(held("ada", 10)), ours, true},
		"another machine's hold stands":          {knowing(theirs, finish), having(done(0)), theirs, true},
		"until it has lapsed":                    {knowing(entry("lab", held("bob", 61)), finish), having(done(0)), entry("desk", done(0)), true},
		"a young hold is left alone":             {knowing(ours), having(held("ada", 10), heard), ours, false},
		"an older one is renewed":                {knowing(entry("desk", held("ada", 30))), having(held("ada", 30), heard), renewed, true},
		"unless its agent is silent":             {knowing(entry("desk", held("ada", 30))), having(held("ada", 30)), entry("desk", held("ada", 30)), false},
		"a hold that git dropped is released":    {knowing(ours), having(fresh), released(ours, "desk"), false},
		"unless a head cannot be read":           {knowing(ours), having(fresh, unsure), ours, false},
		"a hold that was told lost is released":  {knowing(ours), having(held("ada", 10), toldLost), released(ours, "desk"), true},
		"an unpushed task's state stays here":    {knowing(none, finish), having(done(0), unpushed), none, true},
		"until the task has been pushed":         {knowing(none, remote.Mark{Since: ago(9), At: ago(9), Private: true}), having(held("ada", 0)), entry("desk", held("ada", 0)), true},
		"one that was published is taken back":   {knowing(entry("desk", done(5))), having(done(5), unpushed), none, false},
		"but not while it is held":               {knowing(ours), having(held("ada", 10), unpushed), ours, false},
		"a take without its commit is withdrawn": {knowing(ours, take(none)), having(fresh), none, true},
		"which puts back the state before":       {knowing(ours, take(entry("lab", done(20)))), having(fresh), entry("lab", done(20)), true},
		"but never another machine's hold":       {knowing(ours, take(theirs)), having(fresh), released(ours, "desk"), true},
	} {
		t.Run(name, func(t *testing.T) {
			before := c.known.Tasks["t"]
			next, _ := Step(c.known, c.clone)
			check(t, "entry", next.Tasks["t"], c.want)
			check(t, "due", Due(c.known, c.clone), c.due)
			check(t, "the known document", c.known.Tasks["t"], before)

			again, _ := Step(knowing(c.want), c.clone)
			check(t, "a second step", again.Tasks["t"], c.want)
		})
	}
}

func TestAMarkWaitsAWhileForItsCommit(t *testing.T) {
	for minutes, settled := range map[int]int{1: 0, 3: 1} {
		_, news := Step(knowing(remote.Entry{}, remote.Mark{Since: ago(minutes), At: ago(minutes)}), having(fresh))
		check(t, fmt.Sprint("settled after ", minutes, " minutes"), len(news.Settled), settled)
	}
}

func TestStepYieldsAClaimThatAnotherMachineMadeFirst(t *testing.T) {
	claim := func(id, path, owner, machine string) live.Claim {
		return live.Claim{ID: id, Path: path, Owner: owner, Machine: machine, TTL: time.Hour, Renewed: now, Expires: now.Add(time.Hour)}
	}
	known, clone := knowing(remote.Entry{}), having(fresh)
	known.Claims = []live.Claim{claim("1", "auth", "bob", "lab")}
	clone.Presence.Claims = []live.Claim{claim("2", "auth/key.go", "ada", ""), claim("3", "docs", "ada", "")}
	next, news := Step(known, clone)
	check(t, "claims", next.Claims, []live.Claim{claim("1", "auth", "bob", "lab"), claim("3", "docs", "ada", "desk")})
	check(t, "taken", news.Taken, []TakenClaim{{claim("2", "auth/key.go", "ada", "desk"), "bob"}})
}

func TestStepSendsEachMessageOnce(t *testing.T) {
	clone := having(fresh)
	clone.Mail = []live.Message{{ID: "from before sharing", At: now}, {ID: "new", From: "ada", To: "bob", At: now, Outgoing: true}}
	next, news := Step(knowing(remote.Entry{}), clone)
	check(t, "messages", next.Messages, []live.Message{{ID: "new", From: "ada", To: "bob", At: now, Machine: "desk"}})
	check(t, "sent", news.Sent, []string{"new"})
}

func TestOnlyAMessageThatWasReadMakesRoom(t *testing.T) {
	known, clone := knowing(remote.Entry{}), having(fresh)
	for i := range maxMessages {
		known.Messages = append(known.Messages, live.Message{ID: fmt.Sprint(i), To: "bob", At: now})
	}
	clone.Mail = []live.Message{{ID: "new", To: "bob", At: now, Outgoing: true}}
	next, news := Step(known, clone)
	check(t, "while all are unread", next.Messages, known.Messages)
	check(t, "sent", news.Sent, nil)
	check(t, "due", Due(known, clone), false)

	clone.Mail = append([]live.Message{{ID: "7", To: "bob", At: now, ReadBy: []string{"bob"}}}, clone.Mail...)
	next, news = Step(known, clone)
	check(t, "sent", news.Sent, []string{"new"})
	check(t, "the one that was read", (&live.Mail{Messages: next.Messages}).Find("7"), nil)
	check(t, "kept", len(next.Messages), maxMessages)
}

func TestStepDropsLandedEntriesInBatches(t *testing.T) {
	for landed, left := range map[int]int{pruneAt - 1: pruneAt, pruneAt: 1} {
		known, clone := knowing(entry("lab", held("bob", 10))), having(fresh)
		for i := range landed {
			known.Tasks[fmt.Sprint(i)] = entry("lab", done(5))
		}
		clone.Default = Landed{"main", "commit", func(string) *record.Record { return &record.Record{Task: &schema.Task{State: done(5)}} }}
		next, _ := Step(known, clone)
		check(t, "entries left", len(next.Tasks), left)
		check(t, "the others must fetch", next.Landed.Branch == "main", left == 1)
	}
}

func TestReceive(t *testing.T) {
	ours, overdue := entry("desk", held("ada", 10)), entry("desk", held("ada", 61))
	for name, c := range map[string]struct {
		before, after remote.Entry
		ended         []EndedHold
		republish     bool
	}{
		"nothing changed":              {ours, ours, nil, false},
		"another machine took it":      {ours, entry("lab", held("bob", 1)), []EndedHold{{"t", "ada", "bob", ago(10), false}}, false},
		"the ref was deleted":          {ours, remote.Entry{}, nil, true},
		"it went while it was overdue": {overdue, remote.Entry{}, []EndedHold{{"t", "ada", "", ago(61), false}}, true},
		"it was never ours":            {entry("lab", held("bob", 10)), remote.Entry{}, nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			news := Receive(knowing(c.before), &knowing(c.after).Document, "desk", now)
			check(t, "ended", news.Ended, c.ended)
			check(t, "marked", len(news.Marks) > 0, c.republish)
		})
	}
}

func TestTheHoldersMachineGivesUpFirst(t *testing.T) {
	for minutes, over := range map[int]bool{59: false, 61: true} {
		ours := entry("desk", held("ada", minutes))
		check(t, "given up", CutOff(knowing(ours), having(ours.State)).Ended != nil, over)
	}
	// A machine that has only just seen the hold allows for a clock that is off.
	for minutes, over := range map[int]bool{61: false, 89: false, 91: true} {
		theirs := entry("lab", held("bob", minutes))
		known := knowing(theirs)
		known.Seen[holdKey("t", theirs)] = now
		check(t, "lapsed", known.Lapsed("t", now), over)
	}
}

func TestWhatAWriteAsksOfTheRemote(t *testing.T) {
	move := func(state schema.State, isNew bool) func(*Write) {
		return func(w *Write) { w.Move(&schema.Task{ID: "t", State: state}, isNew) }
	}
	for name, c := range map[string]struct {
		do                  func(*Write)
		fetch, first, later bool
	}{
		"a take is pushed first":       {do: move(held("ada", 0), false), first: true},
		"a finish is published later":  {do: move(done(0), false), later: true},
		"unless it ends a remote hold": {do: func(w *Write) { w.End("t"); move(done(0), false)(w) }, first: true},
		"a new task stays here":        {do: move(done(0), true)},
		"unless it is held":            {do: move(held("ada", 0), true), later: true},
		"an old copy asks for a fetch": {do: (*Write).NeedFetch, fetch: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := NewWrite(knowing(entry("lab", held("bob", 10))), pushed(true), "ada", "main", now)
			c.do(w)
			ask, err := w.Ask(false, false, nil)
			check(t, "error, fetch, first and later", []bool{err != nil, ask.Fetch, ask.Proposes(), w.Announces()}, []bool{false, c.fetch, c.first, c.later})
			again, _ := w.Ask(false, true, &Offer{Granted: &ask})
			check(t, "pending and used once granted", []bool{again.Pending(), again.Used}, []bool{false, c.first})
		})
	}
}
