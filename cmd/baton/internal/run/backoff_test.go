package run

import (
	"slices"
	"testing"
	"time"
)

func TestWaitsDoubleAndEndAfterSixHours(t *testing.T) {
	var b backoff
	began := time.Date(2026, 1, 1, 22, 0, 0, 0, time.UTC)
	now := began
	var waits []time.Duration
	for len(waits) < 100 {
		wait, err := b.extend(now, report{began: now})
		if err != nil {
			break
		}
		if again, _ := b.extend(now, report{began: now}); again != 0 {
			t.Fatalf("a second worker that met the same limit has added %s", again)
		}
		waits, now = append(waits, wait), now.Add(wait)
	}
	if !slices.Equal(waits[:3], []time.Duration{time.Second, 2 * time.Second, 4 * time.Second}) || slices.Max(waits) != 30*time.Minute || now.Sub(began) != 6*time.Hour {
		t.Errorf("it gave up after %s, with the waits %v", now.Sub(began), waits)
	}
}
