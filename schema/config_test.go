package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestOnlyBranchesThatAreNamedLikeReleasesAreLongLivedByDefault(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "release release/1.2 release/next releases/v3 release-2.x release-v1.2.0-rc1 stable stable-5 stable/yoga maint maint-2.39 maintenance/1.x",
		false: "main maintenance-typo maint/fix-typo maint-404-page release-notes release-2fa released stable-diffusion fix/release",
	} {
		for name := range strings.FieldsSeq(names) {
			if (Config{}).IsLongLived(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

func TestABadLineSpoilsOnlyItsOwnSetting(t *testing.T) {
	const sound = "format: 2\n%s\nremote: origin\nlease: 30m\n"
	for bad, want := range map[string]string{
		"checks:\n  unit: go test\n  lint: grep -q name: README": "checks:4",
		"lint: grep -q name: README":                             "",
		"timezone: \"Europe/Berlin":                              "timezone:2",
		"timezone:Europe/Berlin":                                 "timezone:2",
		"checks:\n  unit: go test\n  todo: ! grep -rq TODO src":  "checks:4",
		"checks: [! grep -q x y]":                                "checks:2",
		"checks:\nunit: go test":                                 "checks:3",
		"timezone: Mars":                                         "timezone:2",
		"projects: [web":                                         "projects:2",
		"signoff: true\n commit_prefix: chore":                   "commit_prefix:3 signoff:3",
		"signoff: true\nsignoff: false":                          "signoff:3",
		"signoff: true\nsignoff: true":                           "",
	} {
		c, err := ParseConfig(fmt.Appendf(nil, sound, bad))
		var spoilt []string
		for _, key := range slices.Sorted(maps.Keys(c.Unreadable)) {
			spoilt = append(spoilt, fmt.Sprint(key, ":", c.Unreadable[key].Line))
		}
		if got := strings.Join(spoilt, " "); err != nil || got != want || len(c.Unclear) != 1 || c.Remote != "origin" || c.Lease != 30*time.Minute {
			t.Errorf("%q spoils %q, want %q: %+v, %v", bad, got, want, c, err)
		}
	}
	if _, err := ParseConfig([]byte("<<<<<<< ours\nremote: a\n=======\n>>>>>>> theirs\n")); err == nil {
		t.Error("one side of a conflict was believed")
	}
}
