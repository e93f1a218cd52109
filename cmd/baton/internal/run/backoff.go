package run

import (
	"cmp"
	"errors"
	"time"
)

// backoff is the wait after agents that could do nothing, as at a usage limit.
type backoff struct {
	hasWorked bool // some agent of this run has done something
	// last is why the latest could not, since is when the first could not, and until is when the next may start.
	last         error
	since, until time.Time
	length       time.Duration
}

// extend returns the wait after an idle attempt, which is twice the last. It is 0 for an attempt that had begun
// before that last wait did. It fails once the waits have gone on for too long.
func (b *backoff) extend(now time.Time, rep report) (time.Duration, error) {
	const first, longest, patience = time.Second, 30 * time.Minute, 6 * time.Hour
	b.last, b.since = rep.err, cmp.Or(b.since, now)
	left := patience - now.Sub(b.since)
	switch {
	case left <= 0:
		return 0, errors.New("for six hours no agent could do anything")
	case rep.began.Before(b.until):
		return 0, nil
	}
	b.length = min(max(2*b.length, first), longest, left)
	b.until = now.Add(b.length)
	return b.length, nil
}
