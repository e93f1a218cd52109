package schema

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

var leasePart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d+(?:\.\d+)?) *(?:(w)(?:eeks?|ks?)?|(d)(?:ays?)?|(h)(?:ours?|rs?)?|(m)(?:inutes?|ins?)?|(s)(?:econds?|ecs?)?) *`)
})

// ParseDuration reads a length of time: 1h30m, 90 minutes, 2d, 1w.
func ParseDuration(text string) (time.Duration, error) {
	rest := strings.ToLower(strings.TrimSpace(text))
	if d, err := time.ParseDuration(rest); err == nil && d >= 0 {
		return d, nil
	}
	units := map[string]time.Duration{"w": 7 * 24 * time.Hour, "d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second}
	var total float64
	for m := leasePart().FindStringSubmatch(rest); m != nil && len(text) <= 100; m = leasePart().FindStringSubmatch(rest) {
		n, _ := strconv.ParseFloat(m[1], 64) // out of range gives +Inf, refused below
		total += n * float64(units[strings.Join(m[2:], "")])
		if rest = rest[len(m[0]):]; rest == "" && total < math.MaxInt64 {
			return time.Duration(total), nil
		}
	}
	return 0, fmt.Errorf("%s is not a length of time; write it like 30m, 1h or 2d", excerpt(text))
}

// formatLease writes 1h where Duration.String writes 1h0m0s.
func formatLease(d time.Duration) string {
	if d == 0 {
		return ""
	}
	s := d.String()
	if strings.HasSuffix(s, "m0s") {
		s = strings.TrimSuffix(s, "0s")
	}
	if strings.HasSuffix(s, "h0m") {
		s = strings.TrimSuffix(s, "0m")
	}
	return s
}
