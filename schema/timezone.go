package schema

import (
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files
)

// LoadZone returns the time zone with an IANA name such as Europe/Berlin, or a *ZoneError.
func LoadZone(name string) (*time.Location, error) {
	// To package time, "" is UTC and "Local" is whichever machine reads the file.
	if s := strings.TrimSpace(name); s != "" && !strings.EqualFold(s, "local") && len(s) < 64 {
		for _, spelling := range []string{s, capitalised(s), strings.ToUpper(s)} {
			if loc, err := time.LoadLocation(spelling); err == nil {
				return loc, nil
			}
		}
	}
	return nil, &ZoneError{name, fmt.Sprintf("unknown time zone %s; use an IANA name such as Europe/Berlin or UTC", excerpt(name))}
}

// capitalised turns "america/new york" into "America/New_York".
func capitalised(name string) string {
	b := []byte(strings.ReplaceAll(strings.ToLower(name), " ", "_"))
	for i, c := range b {
		if 'a' <= c && c <= 'z' && (i == 0 || strings.IndexByte("/_-", b[i-1]) >= 0) {
			b[i] -= 'a' - 'A'
		}
	}
	return string(b)
}

func orUTC(loc *time.Location) *time.Location {
	if loc == nil {
		return time.UTC
	}
	return loc
}

// instants returns, earliest first, the instants at which clocks in loc show
// the reading that clock carries in UTC: none or two around a change of offset.
func instants(clock time.Time, loc *time.Location) []time.Time {
	var found []time.Time
	for _, probe := range []time.Duration{-24 * time.Hour, 0, 24 * time.Hour} {
		_, offset := clock.Add(probe).In(loc).Zone()
		at := clock.Add(-time.Duration(offset) * time.Second).In(loc)
		if _, actual := at.Zone(); actual == offset && !slices.ContainsFunc(found, at.Equal) {
			found = append(found, at)
		}
	}
	return found
}

// firstInstant returns when clocks in loc first reach, or jump past, a reading.
func firstInstant(clock time.Time, loc *time.Location) time.Time {
	if found := instants(clock, loc); len(found) > 0 {
		return found[0]
	}
	_, before := clock.Add(-24 * time.Hour).In(loc).Zone()
	jump, _ := clock.Add(-time.Duration(before) * time.Second).In(loc).ZoneBounds()
	return jump
}

// onlyInstant returns when clocks in loc show a reading, if that is exactly once.
func onlyInstant(clock time.Time, loc *time.Location) (time.Time, error) {
	found := instants(clock, loc)
	if len(found) == 1 {
		return found[0], nil
	}
	reading := clock.Format("2006-01-02 15:04")
	cause := fmt.Sprintf("%s does not exist in %s, where the clocks skip it; give another time, or an offset", reading, loc)
	if len(found) > 1 {
		cause = fmt.Sprintf("%s happens twice in %s, where the clocks go back; write %s or %s",
			reading, loc, found[0].Format(time.RFC3339), found[1].Format(time.RFC3339))
	}
	return time.Time{}, &ZoneError{loc.String(), cause}
}
