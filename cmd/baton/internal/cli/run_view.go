package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"baton/cmd/baton/internal/run"
	"baton/cmd/baton/internal/terminal"
	"baton/schema/phrase"
)

// runView shows a run as it goes. A pipe gets a line for each event. A terminal gets one for each that will still
// matter later, and below those a live line for each worker.
type runView struct {
	a *app
	w *terminal.Writer

	mu      sync.Mutex
	live    *terminal.Live // nil in a pipe
	workers map[int]step
	counts  map[run.Kind]int
	ticks   *time.Timer
}

// step is what a worker is doing, and since when.
type step struct {
	run.Event
	since time.Time
}

func (a *app) newRunView() *runView {
	v := &runView{a: a, w: a.out, workers: map[int]step{}, counts: map[run.Kind]int{}}
	if a.json {
		v.w = a.err
	}
	if v.live = v.w.Live(); v.live != nil {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.ticks = time.AfterFunc(time.Second, func() {
			v.mu.Lock()
			defer v.mu.Unlock()
			v.draw()
		})
	}
	return v
}

func (v *runView) tell(e run.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	passing := slices.Contains([]run.Kind{run.SettingUp, run.Started, run.Checking}, e.Kind)
	if passing {
		v.workers[e.Worker] = step{e, v.a.now()}
	} else if e.Kind.IsLast() {
		delete(v.workers, e.Worker)
		v.counts[e.Kind]++
	}
	if v.live != nil {
		v.live.Draw()
	}
	switch {
	case e.Kind == run.Warning && e.ID != "":
		v.a.warn(e.ID + ": " + e.Text)
	case e.Kind == run.Warning:
		v.a.warn(e.Text)
	case e.Kind == run.Remark:
		v.w.Printf("%s\n", terminal.Dim.Of(e.Text))
	case !passing || v.live == nil:
		style := map[run.Kind]terminal.Style{run.Gathered: terminal.Green, run.Failed: terminal.Red, run.Waiting: terminal.Yellow, run.Retrying: terminal.Yellow}[e.Kind]
		v.w.Printf("%s %s  %s\n", style.Of(fmt.Sprintf("%-11s", e.Kind)), terminal.Cyan.Of(e.ID), describeEvent(e))
	}
	v.draw()
}

func describeEvent(e run.Event) string {
	if e.Text == "" {
		return phrase.Clip(e.Title, 60)
	}
	return phrase.Clip(e.Title, 60) + ": " + phrase.Clip(e.Text, 300)
}

func (v *runView) draw() {
	if v.live == nil {
		return
	}
	const mostLines = 16
	var lines []terminal.Span
	for _, worker := range slices.Sorted(maps.Keys(v.workers))[:min(len(v.workers), mostLines)] {
		s := v.workers[worker]
		lines = append(lines, terminal.Plain.Of(fmt.Sprintf("%2d  %-14s %6s  %s  %s", worker, cmp.Or(s.Text, string(s.Kind)), v.a.now().Sub(s.since).Round(time.Second), s.ID, s.Title)))
	}
	count := fmt.Sprintf("%d gathered, %d at work, %d left for you", v.counts[run.Gathered], len(v.workers), v.counts[run.Waiting]+v.counts[run.Failed])
	v.live.Draw(append(lines, terminal.Bold.Of(count))...)
	v.ticks.Reset(time.Second)
}

func (v *runView) close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.live != nil {
		v.live.Draw()
		v.live = nil
	}
}
