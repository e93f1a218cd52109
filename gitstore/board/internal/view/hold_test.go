package view

import (
	"testing"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/repopath"
)

func TestWhoGetsPastAHold(t *testing.T) {
	for name, c := range map[string]struct {
		holder, lease string
		silent        time.Duration // since the holder was last heard from
		lead          string
		owner, force  bool
		passes        bool
	}{
		"its holder":                    {holder: "ada", lease: "1h", passes: true},
		"another":                       {holder: "bob", lease: "1h"},
		"another, as the lease ends":    {holder: "bob", lease: "1h", silent: time.Hour},
		"another, once it has lapsed":   {holder: "bob", lease: "1h", silent: time.Hour + time.Second, passes: true},
		"another, if it has no lease":   {holder: "bob", silent: 10 * time.Hour},
		"force, where there is no lead": {holder: "bob", lease: "1h", force: true, passes: true},
		"force, under another's lead":   {holder: "bob", lease: "1h", force: true, lead: "cy"},
		"force by the lead":             {holder: "bob", lease: "1h", force: true, lead: "ada", passes: true},
		"the lead without force":        {holder: "bob", lease: "1h", lead: "ada"},
		"force by the owner":            {holder: "bob", lease: "1h", force: true, lead: "cy", owner: true, passes: true},
		"the owner without force":       {holder: "bob", lease: "1h", owner: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fields := "status: in_progress\nsince: 2030-01-01T00:00:00Z\nowner: " + c.holder
			if c.lease != "" {
				fields += "\nlease: " + c.lease
			}
			v := viewOf(t, files{"a": fields})
			v.Caller = access.Caller{Owner: c.owner, Scopes: access.Read}
			v.Presence.Agents = map[string]live.Agent{c.holder: {Heard: noon.Add(-c.silent)}}
			if c.lead != "" {
				v.Presence.Claims = []live.Claim{{Path: repopath.Lead, Owner: c.lead, Expires: noon.Add(time.Minute)}}
			}
			err := v.GuardHold(entry(t, v, "a"), c.force)
			if (err == nil) != c.passes || err != nil && answer.AsError(err).Code != answer.Held {
				t.Errorf("got %v, want to pass: %v", err, c.passes)
			}
		})
	}
}
