package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

func command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	return cmd
}

func output(cmd *exec.Cmd) string {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		panic(fmt.Errorf("%s: %w\n%s", cmd, err, &stderr))
	}
	return string(out)
}

func run(dir, program string, args ...string) string { return output(command(dir, program, args...)) }

// action is one thing to time. i counts its runs.
type action func(i int)

// medians times the actions in turn, so that all meet the same machine, after
// two rounds that warm the caches. The results are in milliseconds.
func (b *bench) medians(actions ...action) []float64 {
	const warmUp = 2
	times := make([][]float64, len(actions))
	for i := range warmUp + b.runs {
		for a, act := range actions {
			ms := millis(func() { act(i) })
			if i >= warmUp {
				times[a] = append(times[a], ms)
			}
		}
	}
	medians := make([]float64, len(actions))
	for a := range actions {
		medians[a] = median(times[a])
	}
	return medians
}

func millis(do func()) float64 {
	began := time.Now()
	do()
	return time.Since(began).Seconds() * 1000
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// syncDisks keeps the next thing measured from paying for what was written before, where there is a program for that.
func syncDisks() { _ = command("", "sync").Run() }

func table(title string) {
	fmt.Printf("\n### %s\n\n| | Baton | Compared with | Ratio | Target |\n|---|--:|--:|--:|---|\n", title)
}

// row prints a time beside another. A target of 0 is none.
func row(what string, ms float64, other string, otherMS, atMost float64) {
	target := ""
	if atMost > 0 {
		target = verdict(fmt.Sprintf("≤ %.3g", atMost), ms/otherMS <= atMost)
	}
	fmt.Printf("| %s | %.1f ms | %s %.1f ms | %.3g | %s |\n", what, ms, other, otherMS, ms/otherMS, target)
}

func verdict(target string, met bool) string {
	if met {
		return target
	}
	return target + ", **missed**"
}
