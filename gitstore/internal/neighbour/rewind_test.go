package neighbour

import (
	"testing"
	"time"

	"baton/gitstore/internal/overlay"
	"baton/schema"
)

func TestWhichStepsAreRewinds(t *testing.T) {
	at := func(status schema.Status, hour int) overlay.Copy {
		since := time.Date(2030, 1, 2, hour, 0, 0, 0, time.UTC)
		return overlay.Copy{Task: &schema.Task{State: schema.State{Status: status, Since: since}}}
	}
	for name, c := range map[string]struct {
		old, now overlay.Copy
		rewinds  bool
		kind     overlay.RewindKind
	}{
		"filed":                           {now: at(schema.Open, 1)},
		"the same state":                  {old: at(schema.Done, 2), now: at(schema.Done, 2)},
		"reopened later":                  {old: at(schema.Done, 2), now: at(schema.Open, 3)},
		"reverted to an earlier state":    {old: at(schema.Done, 2), now: at(schema.Open, 1), rewinds: true, kind: overlay.Replaced},
		"changed by hand, with its since": {old: at(schema.Done, 2), now: at(schema.Open, 2), rewinds: true, kind: overlay.Replaced},
		"removed":                         {old: at(schema.Done, 2), rewinds: true, kind: overlay.Removed},
	} {
		got, rewinds := rewindOf(c.old, c.now)
		if rewinds != c.rewinds || rewinds && (got.Kind != c.kind || !got.State.Equal(c.old.State)) {
			t.Errorf("%s: got %+v, %v", name, got, rewinds)
		}
	}
}
